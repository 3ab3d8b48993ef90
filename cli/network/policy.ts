import { UNKNOWN } from "../shared/terraform-values";
import { parseCidr, type Addresses } from "./addresses";
import type { Field } from "./field";
import { difference, unite, type Interval } from "./intervals";
import type { Ports, Protocol } from "./ports";
import type { Selector } from "./selectors";

// What the analysis knows of a policy. The library has a model of its own: they share nothing, so that each checks
// the other.

export const DIRECTIONS = ["ingress", "egress"] as const;
export type Direction = (typeof DIRECTIONS)[number];

export interface PodSelection {
  readonly namespaces: Selector;
  readonly pods: Selector;
}

export const ALL_PODS: PodSelection = { namespaces: [], pods: [] };

/** What Cilium knows by name and not by address. */
export type Entity = "kube-apiserver" | "host" | "remote-node" | "ingress";

export interface Peers {
  /** The rule names no peer, so it also covers every host name and entity. */
  readonly everything?: boolean;
  readonly pods: readonly PodSelection[];
  readonly addresses: Addresses;
  readonly hosts?: readonly string[];
  readonly entities?: readonly Entity[];
}

export interface Rule extends Peers {
  /** Like `NetworkPolicy shop/web`. */
  readonly policy: string;
  readonly ports: Ports;
  /** They mean what the destination pod says that they mean. */
  readonly namedPorts: readonly { readonly name: string; readonly protocol: Protocol }[];
  /** Cilium sees the lookups that this rule allows, which is how it learns the addresses of host names. */
  readonly watchesDns?: boolean;
}

export interface Policy {
  readonly name: string;
  readonly subject: PodSelection;
  /** The directions in which the subject is denied whatever no rule allows. */
  readonly isolates: readonly Direction[];
  readonly ingress: readonly Rule[];
  readonly egress: readonly Rule[];
}

export function readBlock(cidr: Field, except: readonly Field[] = []): Addresses {
  if ([cidr, ...except].some((field) => field.value === UNKNOWN)) return [];
  const read = (field: Field): Interval<bigint> => parseCidr(field.text()) ?? field.expected("a CIDR, like 10.0.0.0/8");
  return difference([read(cidr)], unite(except.map(read)));
}
