import { append } from "../shared/collections";
import { ALL_ADDRESSES, type Addresses } from "./addresses";
import { difference, intersection, union, unite } from "./intervals";
import { admits, isOpen, portsOf, type BoundRule, type Network, type Pod, type Side } from "./network";
import type { Direction } from "./policy";
import { ALL_PORTS, NO_PORTS, type Ports } from "./ports";

function allowedBy(side: Side, peer: Pod, destination: Pod): Ports {
  if (isOpen(side)) return ALL_PORTS;
  let ports = NO_PORTS;
  for (const rule of side.rules) if (admits(rule, peer)) ports = union(ports, portsOf(rule, destination));
  return ports;
}

/** A connection needs the consent of both ends. */
export function portsBetween(source: Pod, destination: Pod): Ports {
  const leaving = allowedBy(source.egress, destination, destination);
  return leaving.length === 0 ? leaving : intersection(leaving, allowedBy(destination.ingress, source, destination));
}

/**
 * Returns a function that gives the pods that a source might reach: those that its own rules name, or those whose
 * rules name it, whichever are fewer. That keeps the work in step with the rules, not with all pairs of pods.
 */
export function candidateFinder(network: Network): (source: Pod) => Set<Pod> {
  const pods = [...network.workloads.values()].flat();
  const open = new Set(pods.filter((pod) => isOpen(pod.ingress)));
  const rulesByPeers = new Map<ReadonlySet<Pod>, BoundRule[]>();
  for (const rule of network.ingressRules) for (const peers of rule.peers) append(rulesByPeers, peers, rule);
  const admittedTo = new Map<Pod, ReadonlySet<Pod>[]>();
  for (const [peers, rules] of rulesByPeers) {
    const subjects = mergeSets(rules.map((rule) => rule.subjects));
    for (const pod of peers) append(admittedTo, pod, subjects);
  }

  const size = (sets: readonly ReadonlySet<Pod>[]) => sets.reduce((sum, set) => sum + set.size, 0);
  return (source) => {
    const admitting = [open, ...(admittedTo.get(source) ?? [])];
    const named = source.egress.rules.flatMap((rule) => rule.peers);
    return mergeSets(isOpen(source.egress) || size(admitting) < size(named) ? admitting : named);
  };
}

function mergeSets<T>(sets: readonly ReadonlySet<T>[]): Set<T> {
  const merged = new Set<T>();
  for (const set of new Set(sets)) for (const item of set) merged.add(item);
  return merged;
}

export interface AddressGrant {
  readonly addresses: Addresses;
  readonly ports: Ports;
}

/** The outside addresses that any of these pods can talk with, in groups that do not overlap and differ in ports. */
export function addressGrants(pods: readonly Pod[], direction: Direction): AddressGrant[] {
  if (pods.some((pod) => isOpen(pod[direction]))) return [{ addresses: ALL_ADDRESSES, ports: ALL_PORTS }];
  const given = pods.flatMap((pod) =>
    pod[direction].rules.map((rule) => ({
      addresses: rule.addresses,
      ports: portsOf(rule, direction === "ingress" ? pod : undefined),
    })),
  );
  let groups: AddressGrant[] = [{ addresses: ALL_ADDRESSES, ports: NO_PORTS }];
  for (const grant of mergeByPorts(given)) {
    groups = groups.flatMap((group) => {
      const inside = intersection(group.addresses, grant.addresses);
      if (inside.length === 0) return [group];
      return [
        { addresses: difference(group.addresses, inside), ports: group.ports },
        { addresses: inside, ports: union(group.ports, grant.ports) },
      ].filter((part) => part.addresses.length > 0);
    });
  }
  return mergeByPorts(groups);
}

function mergeByPorts(grants: readonly AddressGrant[]): AddressGrant[] {
  const byPorts = new Map<string, AddressGrant[]>();
  for (const grant of grants) {
    if (grant.ports.length > 0 && grant.addresses.length > 0) append(byPorts, grant.ports.join(), grant);
  }
  return [...byPorts.values()].map((same) => ({
    addresses: unite(same.flatMap((grant) => grant.addresses)),
    ports: same[0]?.ports ?? NO_PORTS,
  }));
}
