import type { CheckedPort } from "./port";
import type { LabelSelector } from "./selector";

// What rules compile to. It is checked, holds no construct, and knows no CNI.

export type Direction = "ingress" | "egress";
export const DIRECTIONS: readonly Direction[] = ["ingress", "egress"];

export interface PodsTarget {
  readonly kind: "pods";
  readonly namespaces: LabelSelector;
  readonly pods: LabelSelector;
}

export interface CidrTarget {
  readonly kind: "cidr";
  readonly cidr: string;
  readonly except: readonly string[];
}

/** What every CNI can select. */
export type StandardTarget = PodsTarget | CidrTarget | { readonly kind: "anywhere" };

export type Target =
  | StandardTarget
  | { readonly kind: "host"; readonly host: string }
  | { readonly kind: "api-server" }
  /** The proxy of a CNI that implements gateways itself. */
  | { readonly kind: "cni-proxy" };

export interface Rule<T extends Target = Target> {
  /** Never empty. */
  readonly targets: readonly T[];
  readonly ports: readonly CheckedPort[] | "all";
  /** Set when clients use a Service that changes the port, like `shop/web: 80 to 8080`. */
  readonly portTranslation?: string;
}

export interface Policy<T extends Target = Target> {
  readonly namespace: string;
  readonly name: string;
  readonly description?: string;
  readonly pods: LabelSelector;
  /** The directions in which the pods are denied all that no rule allows. Every direction with a rule is one. */
  readonly closes: readonly Direction[];
  readonly ingress: readonly Rule<T>[];
  readonly egress: readonly Rule<T>[];
}

/** One rule for each set of ports, in an order that does not depend on the order of the program. */
export function mergeRules<T extends Target>(rules: readonly Rule<T>[]): Rule<T>[] {
  const byPorts = new Map<string, { ports: Rule["ports"]; targets: Map<string, T> }>();
  for (const { ports, targets } of rules) {
    const key = JSON.stringify(ports);
    const group = byPorts.get(key) ?? { ports, targets: new Map<string, T>() };
    byPorts.set(key, group);
    for (const target of targets) group.targets.set(sortKey(target), target);
  }
  return sortedValues(byPorts).flatMap(({ ports, targets }) => {
    const all = sortedValues(targets);
    const anywhere = all.filter((target) => target.kind === "anywhere");
    return all.length === 0 ? [] : { ports, targets: anywhere.length > 0 ? anywhere : all };
  });
}

const sortKey = (target: Target): string => JSON.stringify(target);

/** A token's number depends on what else the program does, so entries that differ only in that keep their order. */
function sortedValues<T>(map: ReadonlyMap<string, T>): T[] {
  return [...map]
    .map(([key, value]) => [key.replace(/TfToken\[[^\]]*\]/g, ""), value] as const)
    .sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0))
    .map(([, value]) => value);
}
