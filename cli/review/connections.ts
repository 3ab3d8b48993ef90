import { type Addresses, describeAddresses, parseCidr } from "../network/addresses";
import { type Connection, EXTERNAL, listConnections } from "../network/analysis";
import { groupOf, type NetworkObject } from "../network/field";
import { difference, intersection, union, unite } from "../network/intervals";
import { isPolicyKind, nameOf } from "../network/inventory";
import { Network } from "../network/network";
import { DIRECTIONS } from "../network/policy";
import { ALL_PORTS, formatPorts, NO_PORTS, parsePorts, type Ports } from "../network/ports";
import { cached, groupBy } from "../shared/collections";
import { UserError } from "../shared/errors";
import { code, text } from "../shared/markdown";
import { isSame } from "./field-diff";
import type { ConnectionChange, Evidence } from "./model";

/** A stack's namespaces, workloads and policies. */
export interface StackObjects {
  readonly stack: string;
  /** The objects of a stack that is not changed are read only if they are needed. */
  readonly isChanged: boolean;
  readonly before: readonly NetworkObject[];
  readonly after: readonly NetworkObject[];
}

export type ConnectionReport = Pick<Evidence, "connections" | "caveats">;

/** All that the analysis reads of a workload or a namespace is its labels, ports and host network. */
function networkFace(value: unknown, key = ""): unknown {
  if (typeof value !== "object" || value === null || key === "labels" || key === "ports") return value;
  const parts = Object.entries(value).filter(([name, part]) => typeof part === "object" || name === "hostNetwork");
  const faces = parts.map(([name, part]) => [name, networkFace(part, name)]).filter(([, face]) => face !== undefined);
  return faces.length > 0 ? Object.fromEntries(faces) : undefined;
}

/** For each object that changes in a way that could matter, the stack that changes it. */
function changedObjects(stacks: readonly StackObjects[]): Map<string, string> {
  const changed = new Map<string, string>();
  for (const { stack, before, after } of stacks.filter(({ isChanged }) => isChanged)) {
    const [old, current] = [before, after].map((objects) => new Map(objects.map((each) => [nameOf(each), each])));
    for (const [name, object] of new Map([...(old ?? []), ...(current ?? [])])) {
      const [a, b] = [old?.get(name), current?.get(name)];
      const face = isPolicyKind(groupOf(object), object.kind) ? (value: unknown) => value : networkFace;
      if (!a || !b || (!isSame(a, b) && !isSame(face(a), face(b)))) changed.set(name, stack);
    }
  }
  return changed;
}

/** The connections of one cluster that a change allows or ends. */
export function diffConnections(cluster: string, stacks: readonly StackObjects[]): ConnectionReport {
  const changed = changedObjects(stacks);
  if (changed.size === 0) return { connections: [], caveats: [] };
  try {
    const analyse = (side: "before" | "after") =>
      new Network({ cluster, objects: stacks.flatMap((stack) => stack[side]), partial: true });
    const [before, after] = [analyse("before"), analyse("after")];
    const causes = causesByEnd([before, after], changed);
    // A changed namespace label or peer's label shows at the other end too, so one end is enough to look at.
    const focus = ({ id, kind }: { id: string; kind: string }) =>
      DIRECTIONS.some((direction) => causes.has(`${direction} ${kind} ${id}`));
    const [old, current] = [listConnections(before, { focus }), listConnections(after, { focus })];
    const describe = (change: ConnectionChange["change"]) => (connection: Connection) => {
      const { from, fromKind, to, toKind } = connection;
      const ends = [`egress ${fromKind} ${from}`, `ingress ${toKind} ${to}`];
      return { ...connection, change, stacks: [...new Set(ends.flatMap((end) => causes.get(end) ?? []))].sort() };
    };
    const unevaluated = [...before.unevaluated, ...after.unevaluated]
      .map(({ kind, namespace, name, reason }) => ({ name: nameOf({ kind, metadata: { namespace, name } }), reason }))
      .filter(({ name }) => changed.has(name))
      .map(({ name, reason }) => `${code(name)} changes, and the connections may miss that: ${text(reason)}.`);
    return {
      connections: [
        ...subtract(current, old).filter(isNews(before)).map(describe("allowed")),
        ...subtract(old, current).filter(isNews(after)).map(describe("lost")),
      ],
      caveats: [...new Set(unevaluated)],
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { connections: [], caveats: [`Connections in ${code(cluster)} were not compared: ${code(error.message)}`] };
  }
}

/** For each direction of each workload, the stacks that change the workload, its namespace or a policy on it. */
function causesByEnd(networks: readonly Network[], changed: ReadonlyMap<string, string>): Map<string, string[]> {
  const causes = new Map<string, string[]>();
  for (const [{ id, kind, namespace }, pods] of networks.flatMap((network) => [...network.workloads])) {
    for (const direction of DIRECTIONS) {
      const policies = pods.flatMap((pod) => pod[direction].isolatedBy);
      const stacks = [`${kind} ${id}`, `Namespace ${namespace}`, ...policies].flatMap(
        (name) => changed.get(name) ?? [],
      );
      if (stacks.length > 0) cached(causes, `${direction} ${kind} ${id}`, () => []).push(...stacks);
    }
  }
  return causes;
}

/** That a workload gets DNS when it comes, and loses it when it goes, is not worth a line. */
function isNews(other: Network): (connection: Connection) => boolean {
  const existing = new Set([...other.workloads.keys()].map(({ id, kind }) => `${kind} ${id}`));
  return ({ from, fromKind, ports }) =>
    fromKind === EXTERNAL || existing.has(`${fromKind} ${from}`) || !ports.every((port) => port.endsWith("/53"));
}

function portsOf({ ports }: Connection): Ports {
  return ports[0] === "all" ? ALL_PORTS : unite(ports.flatMap((port) => parsePorts(port) ?? []));
}

/** What `connections` allow and `others` do not. Addresses are compared as sets: their CIDRs may be cut differently. */
function subtract(connections: readonly Connection[], others: readonly Connection[]): Connection[] {
  const end = (id: string, kind: string) => (kind === EXTERNAL ? "" : `${kind} ${id}`);
  const group = (list: readonly Connection[]) =>
    groupBy(list, (each) => `${end(each.from, each.fromKind)}>${end(each.to, each.toKind)}`);
  const known = group(others);
  return [...group(connections)].flatMap(([key, members]) => {
    const [first] = members;
    const old = known.get(key) ?? [];
    if (first === undefined || isSame(members, old)) return [];
    if (first.fromKind === EXTERNAL) return subtractOutside(members, old, "from");
    if (first.toKind === EXTERNAL) return subtractOutside(members, old, "to");
    const ports = difference(portsOf(first), old[0] === undefined ? NO_PORTS : portsOf(old[0]));
    return ports.length === 0 ? [] : [{ ...first, ports: formatPorts(ports) }];
  });
}

function subtractOutside(members: readonly Connection[], old: readonly Connection[], end: "from" | "to"): Connection[] {
  const rangeOf = (connection: Connection): Addresses => [parseCidr(connection[end]) ?? [0n, 0n]];
  const earlier = old.map((connection) => ({ range: rangeOf(connection), ports: portsOf(connection) }));
  const byPorts = new Map<string, { sample: Connection; addresses: Addresses }>();
  const add = (member: Connection, addresses: Addresses, ports: Ports) => {
    if (addresses.length === 0 || ports.length === 0) return;
    const sample = { ...member, ports: formatPorts(ports) };
    const entry = cached(byPorts, sample.ports.join(), () => ({ sample, addresses: [] }));
    entry.addresses = union(entry.addresses, addresses);
  };
  for (const member of members) {
    let rest = rangeOf(member);
    const ports = portsOf(member);
    for (const other of earlier) {
      add(member, intersection(rest, other.range), difference(ports, other.ports));
      rest = difference(rest, other.range);
    }
    add(member, rest, ports);
  }
  return [...byPorts.values()].flatMap(({ sample, addresses }) =>
    describeAddresses(addresses).map((range) => ({ ...sample, [end]: range })),
  );
}
