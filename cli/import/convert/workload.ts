import { type Fields, some } from "../fields";
import { type Candidate, type Labels, sameLabels, usersOwn } from "./candidate";
import type { DeclaredPort } from "./container";
import { reshape, ROLLOUT_OVERRIDES, RUN_OVERRIDES } from "./passthrough";
import { declaredPorts, type PodContext, podProps } from "./pod";

/** A workload whose props are still being added to, by the Service, autoscaler, budget and policy that go with it. */
export interface WorkloadDraft {
  readonly candidate: Candidate;
  readonly selector: Labels | undefined;
  readonly ports: readonly DeclaredPort[];
  readonly hostNetwork: boolean;
  readonly props: Record<string, unknown>;
  /** Printed after `props`. */
  readonly pod: object;
  /** The ports of its own Service. */
  servicePorts?: readonly unknown[];
}

function rollingUpdateOf(strategy: Fields, defaults: Readonly<Record<string, unknown>>) {
  const type = strategy.raw<string>("type") ?? "RollingUpdate";
  if (type !== "RollingUpdate") return type;
  const update = strategy.at("rollingUpdate");
  const entries = Object.entries(defaults).map(([key, implied]) => [
    key,
    update.raw(key) === implied ? undefined : update.raw(key),
  ]);
  return some(Object.fromEntries(entries) as object);
}

function runProps(run: Fields) {
  const restartPolicy = run.at("template").at("spec").raw("restartPolicy");
  return {
    ...run.pick("backoffLimit", "activeDeadlineSeconds", "completions", "parallelism"),
    restartPolicy: restartPolicy === "Never" ? undefined : restartPolicy,
  };
}

const overriding = (spec: object | undefined) => some({ spec });

function longRunningProps(spec: Fields) {
  return { ...spec.pick("minReadySeconds"), overrides: overriding(reshape(spec, ROLLOUT_OVERRIDES)) };
}

const PROPS_BY_KIND: Readonly<Record<string, (spec: Fields) => object>> = {
  Deployment: (spec) => ({
    ...spec.pick("replicas"),
    strategy: rollingUpdateOf(spec.at("strategy"), { maxSurge: "25%", maxUnavailable: "25%" }),
    ...longRunningProps(spec),
  }),
  DaemonSet: (spec) => ({
    strategy: rollingUpdateOf(spec.at("updateStrategy"), { maxSurge: 0, maxUnavailable: 1 }),
    ...longRunningProps(spec),
  }),
  StatefulSet: (spec) => {
    // It says nothing unless it deletes claims, and the construct never does.
    spec.at("persistentVolumeClaimRetentionPolicy");
    return {
      ...spec.pick("replicas", "podManagementPolicy"),
      serviceName: spec.get("serviceName") ?? spec.refuse("serviceName"),
      strategy: rollingUpdateOf(spec.at("updateStrategy"), { partition: 0 }),
      ...longRunningProps(spec),
    };
  },
  Job: (spec) => {
    // The server makes the selector.
    spec.raw("selector");
    return { ...runProps(spec), overrides: overriding(reshape(spec, RUN_OVERRIDES)) };
  },
  CronJob: (spec) => {
    const job = spec.at("jobTemplate");
    const concurrencyPolicy = spec.raw("concurrencyPolicy") ?? "Allow";
    const metadata = some(job.at("metadata").pick("name", "labels", "annotations"));
    return {
      ...spec.pick(
        "schedule",
        "timeZone",
        "startingDeadlineSeconds",
        "suspend",
        "successfulJobsHistoryLimit",
        "failedJobsHistoryLimit",
      ),
      concurrencyPolicy: concurrencyPolicy === "Forbid" ? undefined : concurrencyPolicy,
      ...runProps(job.at("spec")),
      overrides: overriding(some({ jobTemplate: some({ metadata, spec: reshape(job.at("spec"), RUN_OVERRIDES) }) })),
    };
  },
};

export const isWorkload = ({ kind, object }: Candidate): boolean =>
  Object.hasOwn(PROPS_BY_KIND, kind) && /^(apps|batch)\/v1$/.test(object.apiVersion);

export function draftWorkload(candidate: Candidate, context: PodContext): WorkloadDraft | undefined {
  const { kind, spec } = candidate;
  const runs = kind.endsWith("Job");
  const template = (kind === "CronJob" ? spec.at("jobTemplate").at("spec") : spec).at("template");
  const labels = usersOwn(template.at("metadata").get("labels"));
  // A Job has no selector of the user's. Its pods' labels serve as one, so that they get no new label.
  const selector = runs ? labels : (spec.at("selector").get<Labels>("matchLabels") ?? spec.refuse("selector"));
  const podLabels = some(
    Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => selector?.[key] === undefined)),
  );
  const metadata = candidate.metadata;
  const props = {
    defaults: false,
    ...metadata,
    // The server gives a Job with no labels those of its pods.
    ...(kind === "Job" && sameLabels(metadata.labels, {}) && { labels }),
    selector,
    podLabels,
    ...PROPS_BY_KIND[kind]?.(spec),
  };
  const pod = podProps(candidate, template, context);
  if (!candidate.isExpressed()) return undefined;
  const podSpec = template.at("spec");
  return {
    candidate,
    selector,
    ports: declaredPorts(podSpec),
    hostNetwork: podSpec.get("hostNetwork") === true,
    props,
    pod,
  };
}
