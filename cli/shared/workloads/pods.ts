import { UserError } from "../errors";
import type { KubernetesApi, LiveObject } from "../kubernetes-api";

interface ContainerState {
  readonly reason?: string;
  readonly exitCode?: number;
}

export interface ContainerStatus {
  readonly name: string;
  readonly ready: boolean;
  /** New for each restart, and absent until the first start. */
  readonly containerID?: string;
  readonly state?: Readonly<Partial<Record<"waiting" | "running" | "terminated", ContainerState>>>;
  readonly lastState?: { readonly terminated?: ContainerState };
}

export interface Pod extends LiveObject {
  readonly spec: {
    readonly containers: readonly [{ readonly name: string }, ...{ readonly name: string }[]];
    readonly initContainers?: readonly { readonly name: string }[];
  };
  readonly status: {
    readonly phase?: string;
    readonly containerStatuses?: readonly ContainerStatus[];
    readonly initContainerStatuses?: readonly ContainerStatus[];
  };
}

interface Selector {
  readonly matchLabels?: Readonly<Record<string, string>>;
  readonly matchExpressions?: readonly { key: string; operator: string; values?: readonly string[] }[];
}

const newestFirst = (a: LiveObject, b: LiveObject): number =>
  (b.metadata.creationTimestamp ?? "").localeCompare(a.metadata.creationTimestamp ?? "");

/** A workload's pods, newest first. For a CronJob, those of its latest run. `only` names one that must be there. */
export async function podsOf(api: KubernetesApi, workload: LiveObject, only?: string): Promise<Pod[]> {
  const { namespace, uid, name } = workload.metadata;
  let owners = [workload];
  if (workload.kind === "CronJob") {
    const jobs = await api.listKind("batch/v1", "Job", { namespace });
    owners = jobs.filter((job) => job.metadata.ownerReferences?.some((owner) => owner.uid === uid));
    if (only === undefined) owners = owners.toSorted(newestFirst).slice(0, 1);
  }
  const lists = owners.map(async (owner) => {
    const labelSelector = selectorText((owner["spec"] as { selector: Selector }).selector);
    return (await api.listKind<Pod>("v1", "Pod", { namespace, labelSelector })).filter((pod) => belongs(pod, owner));
  });
  const pods = (await Promise.all(lists)).flat().toSorted(newestFirst);
  if (only === undefined) return pods;
  const names = pods.map((pod) => pod.metadata.name);
  if (!names.includes(only))
    throw new UserError(`${name} has no pod "${only}". It has: ${names.join(", ") || "none"}.`);
  return pods.filter((pod) => pod.metadata.name === only);
}

/** A chart's or an adopted workload's selector may also match the pods of another, such as a migration's. */
function belongs({ metadata }: Pod, workload: LiveObject): boolean {
  const replicaSet = `${workload.metadata.name}-${metadata.labels?.["pod-template-hash"]}`;
  const [kind, name] =
    workload.kind === "Deployment" ? ["ReplicaSet", replicaSet] : [workload.kind, workload.metadata.name];
  return metadata.ownerReferences?.some((owner) => owner.kind === kind && owner.name === name) ?? false;
}

function selectorText({ matchLabels = {}, matchExpressions = [] }: Selector): string {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`),
    ...matchExpressions.map(({ key, operator, values = [] }) => {
      if (operator === "Exists") return key;
      return operator === "DoesNotExist" ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(",")})`;
    }),
  ].join(",");
}

export function statusesOf({ status }: Pod): ContainerStatus[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}

export function statusOf(pod: Pod, container: string): ContainerStatus | undefined {
  return statusesOf(pod).find(({ name }) => name === container);
}

export function checkContainer(pods: readonly Pod[], wanted: string): void {
  const containers = pods.flatMap(({ spec }) => [...spec.containers, ...(spec.initContainers ?? [])]);
  const names = new Set(containers.map(({ name }) => name));
  if (names.size > 0 && !names.has(wanted)) {
    throw new UserError(`There is no container "${wanted}". The containers are: ${[...names].join(", ")}.`);
  }
}

/** Such as `web-5d9-x2k: Pending (web: ImagePullBackOff)`. */
export function describePod(pod: Pod): string {
  const reasons = statusesOf(pod).flatMap(({ name, state }) => {
    const reason = (state?.waiting ?? state?.terminated)?.reason;
    return reason ? [`${name}: ${reason}`] : [];
  });
  return `${pod.metadata.name}: ${pod.status.phase}${reasons.length > 0 ? ` (${reasons.join(", ")})` : ""}`;
}
