import type { Construct } from "constructs";
import type { ServiceFront } from "../network/peer";
import { reportError, requireInteger } from "../terraform/errors";
import { Service, type ServiceOptions, type ServicePort } from "./service";
import { Workload, type WorkloadProps } from "./workload";

export interface LongRunningProps extends WorkloadProps {
  /** @default a ClusterIP Service of the workload's name, if its containers declare ports */
  readonly service?: ServiceOptions | false;
  /** How long a new pod must be ready before the rollout goes on. @default 0 */
  readonly minReadySeconds?: number;
  /** How long a deploy waits for the rollout. Of a DaemonSet's pods the provider awaits only the scheduling. @default 600 */
  readonly timeoutSeconds?: number;
}

export interface RollingUpdate {
  /** A number of pods, or a share such as `"25%"`. @default Kubernetes' own for the kind */
  readonly maxSurge?: number | `${number}%`;
  /** @default Kubernetes' own for the kind */
  readonly maxUnavailable?: number | `${number}%`;
}

export function rollingUpdateOf({ maxSurge, maxUnavailable }: RollingUpdate) {
  return {
    type: "RollingUpdate",
    rollingUpdate: { maxSurge: maxSurge?.toString(), maxUnavailable: maxUnavailable?.toString() },
  };
}

export function timeoutsOf(timeoutSeconds: number | undefined) {
  requireInteger("timeoutSeconds", timeoutSeconds, 1);
  return timeoutSeconds === undefined ? undefined : { create: `${timeoutSeconds}s`, update: `${timeoutSeconds}s` };
}

/** A workload whose pods keep running, and that can have a Service. */
export abstract class LongRunningWorkload extends Workload {
  /** Its Service, if it has one. */
  readonly service?: Service;

  protected constructor(scope: Construct, id: string, kind: string, props: LongRunningProps) {
    super(scope, id, kind, props);
    if (props.service ?? this.ports.length > 0) {
      const options = { name: this.name, adopt: props.adopt, labels: props.labels, ...props.service };
      this.service = new Service(this, "service", { ...options, workload: this });
    }
  }

  /** The ports that a Service for it gets, unless it is given others. */
  get servicePorts(): ServicePort[] {
    return this.ports.map(({ port, servicePort = port, protocol, name }) => ({
      port: servicePort,
      targetPort: port,
      protocol,
      name,
    }));
  }

  /** @internal */
  protected override get serviceFront(): ServiceFront | undefined {
    return this.service?.front;
  }

  /** The DNS name of its Service. */
  get host(): string {
    if (!this.service) reportError(this, "host was used, but it has no Service. Declare a container's port.");
    return this.service?.host ?? "";
  }

  /** Without this, the plan after `kubectl rollout restart` would restart the pods again. @internal */
  protected allowRestarts(): void {
    this.resource.ignoreChanges('spec[0].template[0].metadata[0].annotations["kubectl.kubernetes.io/restartedAt"]');
  }
}
