import { NamespacedObject } from "../cluster/object-construct";
import { reportError } from "../terraform/errors";
import { Peer, type PodSelection } from "./peer";
import { addRule } from "./policy";
import type { Port } from "./port";

export interface AllowOptions {
  /** Container ports of the destination. @default the ports that it declares */
  readonly ports?: readonly Port[];
}

export type PeerLike = Peer | PodOwner;

/** Some pods: a peer that can also be given rules. */
export class Pods extends Peer {
  /** @internal */
  constructor(readonly selection: PodSelection) {
    super({ kind: "pods", selection });
  }

  /** Lets these pods connect to `peer`. It writes both ends. */
  allowTo(peer: PeerLike, options: AllowOptions = {}): void {
    this.connect(this, peer instanceof Peer ? peer : peer.pods(), options);
  }

  /** Lets `peer` connect to these pods. It writes both ends. */
  allowFrom(peer: PeerLike, options: AllowOptions = {}): void {
    this.connect(peer instanceof Peer ? peer : peer.pods(), this, options);
  }

  private connect({ data: from }: Peer, { data: to }: Peer, options: AllowOptions): void {
    const ports = options.ports ?? (to.kind === "pods" ? to.selection.ports : []);
    if (ports.length === 0)
      return reportError(this.selection.scope, "The destination declares no ports. Give `ports`.");
    if (from.kind === "pods") addRule(from.selection, "egress", { peer: to, ports });
    if (to.kind === "pods") addRule(to.selection, "ingress", { peer: from, ports });
  }
}

/** An object that stands for pods: a workload or a Service. */
export abstract class PodOwner extends NamespacedObject {
  abstract pods(): Pods;

  /** Lets its pods connect to `peer`. It writes both ends. */
  allowTo(peer: PeerLike, options?: AllowOptions): void {
    this.pods().allowTo(peer, options);
  }

  /** Lets `peer` connect to its pods. It writes both ends. */
  allowFrom(peer: PeerLike, options?: AllowOptions): void {
    this.pods().allowFrom(peer, options);
  }
}
