import type { ApiResource, LiveObject } from "../../shared/kubernetes-api";
import { deployCommand } from "../findings";
import type { Context, Target } from "./context";
import { kubectlCommand } from "./remedies";
import { claimsOn } from "./writers";

interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string;
}

type Counts = Readonly<Partial<Record<string, number>>>;

interface Workload extends LiveObject {
  readonly spec: {
    readonly replicas?: number;
    readonly paused?: boolean;
    readonly suspend?: boolean;
    readonly progressDeadlineSeconds?: number;
    readonly selector?: { readonly matchLabels?: Readonly<Record<string, string>> };
    readonly updateStrategy?: { readonly type?: string; readonly rollingUpdate?: { readonly partition?: number } };
  };
  readonly status?: Counts & { readonly conditions?: readonly Condition[] };
}

interface ContainerStatus {
  readonly name: string;
  readonly state?: { readonly waiting?: { readonly reason?: string } };
}

interface Pod extends LiveObject {
  readonly status?: {
    readonly conditions?: readonly Condition[];
    readonly containerStatuses?: readonly ContainerStatus[];
    readonly initContainerStatuses?: readonly ContainerStatus[];
  };
}

const PODS: ApiResource = { apiVersion: "v1", kind: "Pod", plural: "pods", namespaced: true };
const STUCK = /BackOff$|^Err|^InvalidImageName$|^(Create|Run)Container\w*Error$/;
/** Kubernetes' own default for a Deployment. The other kinds have no deadline. */
const DEADLINE_SECONDS = 600;

export function hasRollout({ apiVersion, kind }: ApiResource): boolean {
  return apiVersion === "apps/v1"
    ? /^(Deployment|StatefulSet|DaemonSet)$/.test(kind)
    : apiVersion === "batch/v1" && kind === "Job";
}

export async function checkHealth(context: Context, target: Target, live: LiveObject): Promise<void> {
  const workload = live as Workload;
  const unfinished = progressOf(workload);
  if (unfinished === undefined) return;
  const pods = await context.cluster.inventory.list(PODS, live.metadata.namespace);
  const problem = problemOf(workload, [...pods.values()], Date.now());
  const { kind, namespace, name } = target.subject;
  if (problem === undefined) return context.found.note(`${kind} ${namespace}/${name} is in progress: ${unfinished}.`);
  context.found.add({
    type: "unhealthy",
    ...target.subject,
    changedBy: [],
    detail: kind === "Job" ? problem : `${problem} (${unfinished})`,
    remedy: {
      summary: "Find the cause. Then mend it in the code, or go back to the last version that worked, and deploy.",
      commands: [kubectlCommand(context, "describe", target), deployCommand(context.stack)],
    },
  });
}

const conditionOf = (conditions: readonly Condition[] | undefined, type: string, status: string) =>
  conditions?.find((each) => each.type === type && each.status === status);

/** How far a rollout has come, or undefined when it is complete or is held on purpose. */
export function progressOf({ kind, metadata, spec, status = {} }: Workload): string | undefined {
  if (spec.paused || spec.suspend) return undefined;
  if (kind === "Job") return conditionOf(status.conditions, "Complete", "True") ? undefined : "not complete";
  if ((status["observedGeneration"] ?? 0) < (metadata.generation ?? 0)) return "its controller has not seen the change";
  const [wanted = 0, updated = 0, ready = 0] =
    kind === "DaemonSet"
      ? [status["desiredNumberScheduled"], status["updatedNumberScheduled"], status["numberAvailable"]]
      : [spec.replicas, status["updatedReplicas"], status["availableReplicas"]];
  const { type, rollingUpdate } = spec.updateStrategy ?? {};
  const toUpdate = type === "OnDelete" ? 0 : wanted - (rollingUpdate?.partition ?? 0);
  // The old pods that still serve count as available, and would hide new ones that never start.
  const old = kind === "Deployment" ? (status["replicas"] ?? 0) - updated : 0;
  if (updated >= toUpdate && ready >= wanted && old <= 0) return undefined;
  return `${updated} of ${wanted} pods updated, ${ready} available`;
}

/** Why an unfinished rollout will not finish, or undefined while it still may. */
export function problemOf(workload: Workload, allPods: readonly Pod[], now: number): string | undefined {
  const { kind, spec, status, metadata } = workload;
  const selector = Object.entries(spec.selector?.matchLabels ?? {});
  const pods = allPods.filter(
    ({ metadata: { labels, deletionTimestamp } }) =>
      !deletionTimestamp && selector.length > 0 && selector.every(([key, value]) => labels?.[key] === value),
  );
  for (const pod of pods) {
    for (const { name, state } of [
      ...(pod.status?.initContainerStatuses ?? []),
      ...(pod.status?.containerStatuses ?? []),
    ]) {
      const reason = state?.waiting?.reason ?? "";
      if (STUCK.test(reason)) return `${reason} in container ${name} of pod ${pod.metadata.name}`;
    }
  }
  const failure =
    conditionOf(status?.conditions, "ReplicaFailure", "True") ??
    conditionOf(status?.conditions, "Failed", "True") ??
    conditionOf(status?.conditions, "Progressing", "False");
  if (failure) return `${failure.reason}: ${failure.message}`;
  // A Job may run for as long as it likes, once it has started.
  if (kind === "Job" && pods.some((pod) => conditionOf(pod.status?.conditions, "Initialized", "True")))
    return undefined;

  const activity = [
    metadata.creationTimestamp,
    ...claimsOn(workload).map(({ entry }) => entry.time),
    ...pods.map((pod) => pod.metadata.creationTimestamp),
    ...pods.map((pod) => pod.status?.conditions?.find(({ type }) => type === "Ready")?.lastTransitionTime),
  ].reduce((latest, time) => Math.max(latest, time ? Date.parse(time) : 0), 0);
  if (now - activity <= (spec.progressDeadlineSeconds ?? DEADLINE_SECONDS) * 1000) return undefined;
  const unscheduled = pods.map((pod) => conditionOf(pod.status?.conditions, "PodScheduled", "False")).find(Boolean);
  return `No progress since ${new Date(activity).toISOString()}${unscheduled ? `: ${unscheduled.message}` : ""}`;
}
