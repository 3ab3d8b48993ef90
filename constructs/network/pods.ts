import { NamespacedObject } from "../cluster/object-construct";
import { checked } from "../terraform/errors";
import { connect, type Peers } from "./connect";
import { expose, type ExposeOptions } from "./exposure/expose";
import { Peer, type PodSelection } from "./peer";
import type { Ports } from "./port";

export interface AllowOptions {
  /** Container ports of the destination, or `"all"`. @default the ports that it declares */
  readonly ports?: Ports;
}

/** Some pods: a peer that can also be given rules. */
export class Pods extends Peer {
  /** @internal */
  constructor(
    /** @internal */
    readonly selection: PodSelection,
  ) {
    super({ kind: "pods", selection });
  }

  /** Lets these pods connect to `peers`. It writes both ends. */
  allowTo(peers: Peers, options: AllowOptions = {}): void {
    checked(this.selection.scope, () => connect(this.selection, "egress", peers, options.ports));
  }

  /** Lets `peers` connect to these pods. It writes both ends. */
  allowFrom(peers: Peers, options: AllowOptions = {}): void {
    checked(this.selection.scope, () => connect(this.selection, "ingress", peers, options.ports));
  }

  /** Like `allowTo`, but where the pods are open it leaves them open. For what Keelson needs on the side. @internal */
  keepOpenTo(peers: Peers, options: AllowOptions = {}): void {
    checked(this.selection.scope, () => connect(this.selection, "egress", peers, options.ports, "opens"));
  }

  /** The counterpart of `keepOpenTo`. @internal */
  keepOpenFrom(peers: Peers, options: AllowOptions = {}): void {
    checked(this.selection.scope, () => connect(this.selection, "ingress", peers, options.ports, "opens"));
  }
}

/** An object that stands for pods: a workload or a Service. */
export abstract class PodOwner extends NamespacedObject {
  /** Its pods, as one end of a rule. */
  abstract pods(): Pods;

  /** Lets its pods connect to `peers`. It writes both ends. */
  allowTo(peers: Peers, options?: AllowOptions): void {
    this.pods().allowTo(peers, options);
  }

  /** Lets `peers` connect to its pods. It writes both ends. */
  allowFrom(peers: Peers, options?: AllowOptions): void {
    this.pods().allowFrom(peers, options);
  }

  /** Publishes its Service under a host name, through the cluster's gateway or ingress controller, and lets that in. */
  expose(options: ExposeOptions): void {
    checked(this, () => expose(this, options));
  }
}
