import type { CronJobV1Config } from "@cdktf/provider-kubernetes/lib/cron-job-v1";
import type { Construct } from "constructs";
import { hasToken, InputError } from "../terraform/errors";
import { type ExistingPodsProps, ExistingWorkload } from "./existing-workload";
import { type RunProps, runSpecOf } from "./job";
import { Workload, type WorkloadOverrides } from "./workload";

export interface CronJobProps extends RunProps {
  /** Five cron fields, such as `"0 3 * * *"`, or a word such as `"@daily"`. */
  readonly schedule: string;
  /** Such as `"Europe/Oslo"`. @default the control plane's */
  readonly timeZone?: string;
  /** What happens when a run is due while the last one is still going. @default "Forbid" */
  readonly concurrencyPolicy?: "Allow" | "Forbid" | "Replace";
  /** Skips a run that cannot start within this time. @default no limit */
  readonly startingDeadlineSeconds?: number;
  /** @default false */
  readonly suspend?: boolean;
  /** @default 3 */
  readonly successfulJobsHistoryLimit?: number;
  /** @default 1 */
  readonly failedJobsHistoryLimit?: number;
  /** Any other field of the provider's resource. Maps are merged, and lists replace. @default none */
  readonly overrides?: WorkloadOverrides<CronJobV1Config>;
}

function scheduleOf({ schedule }: CronJobProps): string {
  if (hasToken(schedule) || /^(@\w+( \S+)?|[\w*?,/-]+(\s+[\w*?,/-]+){4})$/.test(schedule)) return schedule;
  throw new InputError(`schedule is "${schedule}". Use five fields, such as "0 3 * * *", and timeZone for a zone.`);
}

/** A Job on a schedule. */
export class CronJob extends Workload {
  /** Refers to a CronJob without owning it. */
  static existing(scope: Construct, name: string, props?: ExistingPodsProps): ExistingWorkload {
    return new ExistingWorkload(scope, "CronJob", name, props);
  }

  constructor(scope: Construct, id: string, props: CronJobProps) {
    super(scope, id, "CronJob", props);
    const { overrides, restartPolicy = "Never" } = props;
    this.declareWorkload<CronJobV1Config>({ overrides, restartPolicy }, (template) => ({
      spec: {
        schedule: scheduleOf(props),
        timezone: props.timeZone,
        concurrencyPolicy: props.concurrencyPolicy ?? "Forbid",
        startingDeadlineSeconds: props.startingDeadlineSeconds,
        suspend: props.suspend,
        successfulJobsHistoryLimit: props.successfulJobsHistoryLimit,
        failedJobsHistoryLimit: props.failedJobsHistoryLimit,
        jobTemplate: { metadata: {}, spec: runSpecOf(props, template) },
      },
    }));
    // The provider reads a missing number as 0, and would replace the CronJob to write its own default.
    if (props.adopt && props.completions === undefined)
      this.resource.ignoreChanges("spec[0].job_template[0].spec[0].completions");
  }
}
