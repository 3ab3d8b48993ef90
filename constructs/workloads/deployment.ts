import type { DeploymentV1Config } from "@cdktf/provider-kubernetes/lib/deployment-v1";
import type { Construct } from "constructs";
import { ClaimReference, isShareable } from "../storage/claim";
import { InputError } from "../terraform/errors";
import { type ExistingPodsProps, ExistingWorkload } from "./existing-workload";
import {
  type LongRunningProps,
  LongRunningWorkload,
  type RollingUpdate,
  rollingUpdateOf,
  timeoutsOf,
} from "./long-running";
import { mountedClaims } from "./pod/inline-claims";
import { addScaling, canBeSeveral, initialReplicas, type ScalingProps } from "./scaling";
import type { WorkloadOverrides } from "./workload";

export interface DeploymentProps extends LongRunningProps, ScalingProps {
  /** @default a rolling update of 25%, or "Recreate" if it mounts a claim that only one node can have */
  readonly strategy?: RollingUpdate | "Recreate";
  /** Any other field of the provider's resource. Maps are merged, and lists replace. @default none */
  readonly overrides?: WorkloadOverrides<DeploymentV1Config>;
}

function strategyOf(props: DeploymentProps) {
  const exclusive =
    props.defaults !== false &&
    mountedClaims(props).some(
      (claim) => (claim instanceof ClaimReference ? claim.shareable : isShareable(claim)) === false,
    );
  if (exclusive && canBeSeveral(props)) {
    throw new InputError(
      "Its replicas would share a claim that only one node can mount. Use a StatefulSet, or ReadWriteMany.",
    );
  }
  // Always written: left out, the provider would keep whatever the Deployment had before.
  const { strategy = exclusive ? "Recreate" : {} } = props;
  return strategy === "Recreate"
    ? { type: strategy }
    : rollingUpdateOf({ maxSurge: "25%", maxUnavailable: "25%", ...strategy });
}

/** The provider stops waiting at Kubernetes' progress deadline of 600 seconds, whatever its own timeout. */
function progressDeadlineOf({ timeoutSeconds = 0 }: DeploymentProps): number | undefined {
  return timeoutSeconds > 600 ? timeoutSeconds : undefined;
}

/** Interchangeable pods. */
export class Deployment extends LongRunningWorkload {
  /** Refers to a Deployment without owning it. */
  static existing(scope: Construct, name: string, props?: ExistingPodsProps): ExistingWorkload {
    return new ExistingWorkload(scope, "Deployment", name, props);
  }

  constructor(scope: Construct, id: string, props: DeploymentProps) {
    super(scope, id, "Deployment", props);
    this.declareWorkload<DeploymentV1Config>(props, (template) => ({
      spec: {
        replicas: initialReplicas(props),
        selector: { matchLabels: this.selector },
        strategy: strategyOf(props),
        minReadySeconds: props.minReadySeconds,
        progressDeadlineSeconds: progressDeadlineOf(props),
        template,
      },
      waitForRollout: this.stack.waitForReady,
      timeouts: timeoutsOf(props.timeoutSeconds),
    }));
    this.allowRestarts();
    addScaling(this, props);
  }
}
