import type { JobV1Config } from "@cdktf/provider-kubernetes/lib/job-v1";
import type { Construct } from "constructs";
import { stableName } from "../terraform/address";
import { hasToken, requireInteger } from "../terraform/errors";
import { hashOf } from "../terraform/plain-data";
import { timeoutsOf } from "./long-running";
import { type PodTemplate, Workload, type WorkloadOverrides, type WorkloadProps } from "./workload";

/** What a Job and each run of a CronJob take. */
export interface RunProps extends WorkloadProps {
  /** How often a failed pod is tried again. @default 6 */
  readonly backoffLimit?: number;
  /** Fails the run after this long. @default no limit */
  readonly activeDeadlineSeconds?: number;
  /** How many pods must succeed. @default 1 */
  readonly completions?: number;
  /** How many pods run at once. @default 1 */
  readonly parallelism?: number;
  /** `Never` keeps each failed pod and its log. @default "Never" */
  readonly restartPolicy?: "Never" | "OnFailure";
}

export interface JobProps extends RunProps {
  /** Change it to run the same Job again. @default 1 */
  readonly revision?: number | string;
  /** How long a deploy waits for it to complete. @default 600 */
  readonly timeoutSeconds?: number;
  /** Any other field of the provider's resource. Maps are merged, and lists replace. @default none */
  readonly overrides?: WorkloadOverrides<JobV1Config>;
}

export function runSpecOf(
  { backoffLimit, activeDeadlineSeconds, completions, parallelism }: RunProps,
  template: PodTemplate,
) {
  requireInteger("backoffLimit", backoffLimit, 0);
  for (const [prop, value] of Object.entries({ activeDeadlineSeconds, completions, parallelism }))
    requireInteger(prop, value, 1);
  return { backoffLimit, activeDeadlineSeconds, completions, parallelism, template };
}

/** Pods that run to an end: once, and once more each time that the Job or what it reads changes. */
export class Job extends Workload {
  constructor(scope: Construct, id: string, props: JobProps) {
    super(scope, id, "Job", props);
    const { overrides, restartPolicy = "Never", revision = 1, timeoutSeconds = 600 } = props;
    const trigger = stableName(["job", this.namespace, this.name]);
    this.declareWorkload<JobV1Config>({ overrides, restartPolicy }, (template) => {
      const spec = runSpecOf(props, template);
      // A Job's pods cannot change, and for some fields the provider would neither replace it nor say so.
      const run = { spec, overrides: overrides?.spec, revision };
      this.stack.addBlock(["resource", "terraform_data", trigger], {
        triggers_replace: hasToken(JSON.stringify(run)) ? run : hashOf(run),
      });
      return { spec, waitForCompletion: this.stack.waitForReady, timeouts: timeoutsOf(timeoutSeconds) };
    });
    this.resource.lifecycle = { replaceTriggeredBy: [`terraform_data.${trigger}`] };
    // The provider would replace an adopted Job over the defaults that it adds, and so run it again.
    if (props.adopt) this.resource.ignoreChanges("spec");
  }
}
