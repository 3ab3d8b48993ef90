import type { DaemonSetV1Config } from "@cdktf/provider-kubernetes/lib/daemon-set-v1";
import type { Construct } from "constructs";
import { isShareable } from "../storage/claim";
import { InputError } from "../terraform/errors";
import { type ExistingPodsProps, ExistingWorkload } from "./existing-workload";
import {
  type LongRunningProps,
  LongRunningWorkload,
  type RollingUpdate,
  rollingUpdateOf,
  timeoutsOf,
} from "./long-running";
import type { WorkloadOverrides } from "./workload";

export interface DaemonSetProps extends LongRunningProps {
  /** @default a rolling update of one node at a time */
  readonly strategy?: RollingUpdate | "OnDelete";
  /** Any other field of the provider's resource. Maps are merged, and lists replace. @default none */
  readonly overrides?: WorkloadOverrides<DaemonSetV1Config>;
}

function strategyOf({ strategy = {} }: DaemonSetProps) {
  if (strategy === "OnDelete") return { type: strategy };
  // Kubernetes takes only one of the two above zero.
  return rollingUpdateOf({ maxSurge: 0, maxUnavailable: strategy.maxSurge ? 0 : 1, ...strategy });
}

/** One pod on each node. */
export class DaemonSet extends LongRunningWorkload {
  /** Refers to a DaemonSet without owning it. */
  static existing(scope: Construct, name: string, props?: ExistingPodsProps): ExistingWorkload {
    return new ExistingWorkload(scope, "DaemonSet", name, props);
  }

  constructor(scope: Construct, id: string, props: DaemonSetProps) {
    super(scope, id, "DaemonSet", props);
    this.declareWorkload<DaemonSetV1Config>(props, (template) => {
      if (![...this.inlineClaims.values()].every(isShareable)) {
        throw new InputError(
          "All nodes would share a claim that only one can mount. Use a hostPath, or ReadWriteMany.",
        );
      }
      return {
        spec: {
          selector: { matchLabels: this.selector },
          strategy: strategyOf(props),
          minReadySeconds: props.minReadySeconds,
          template,
        },
        waitForRollout: this.stack.waitForReady,
        timeouts: timeoutsOf(props.timeoutSeconds),
      };
    });
    this.allowRestarts();
  }
}
