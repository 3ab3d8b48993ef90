import type { IConstruct } from "constructs";
import type { Port } from "./port";

/** Pods of one namespace, by their labels. */
export interface PodSelection {
  /** The construct under which their policy is written. */
  readonly scope: IConstruct;
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
  /** The name of their policy. It is stored data. */
  readonly policyName: string;
  /** The container ports that they declare. */
  readonly ports: readonly Port[];
}

export type PeerData =
  | { readonly kind: "pods"; readonly selection: PodSelection }
  | { readonly kind: "cidr"; readonly cidr: string }
  | { readonly kind: "anywhere" };

/** The other end of a connection. */
export class Peer {
  /** @internal */
  constructor(readonly data: PeerData) {}

  static cidr(cidr: string): Peer {
    return new Peer({ kind: "cidr", cidr });
  }

  static anywhere(): Peer {
    return new Peer({ kind: "anywhere" });
  }
}
