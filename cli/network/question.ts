import { UserError } from "../shared/errors";
import { IPV4, parseCidr, toCidrs, type Addresses } from "./addresses";
import { connection, ENTITY_ENDS, EXTERNAL, type Connection, type End } from "./analysis";
import { difference, intersection, union } from "./intervals";
import { admits, isOpen, portsOf, resolvesHosts, type BoundRule, type Network, type Pod } from "./network";
import type { Direction } from "./policy";
import { ALL_PORTS, formatPorts, NO_PORTS, type Ports } from "./ports";
import { addressGrants, portsBetween } from "./reach";

/** What one end's policies say. */
export interface Verdict {
  /** `open` means that no policy isolates the workload in this direction. */
  readonly status: "open" | "allowed" | "denied";
  readonly ports: readonly string[];
  /** Those that allow it, or else those that isolate the workload. */
  readonly policies: readonly string[];
}

export interface Answer extends Connection {
  readonly allowed: boolean;
  /** Absent for an end that is not a workload. */
  readonly egress?: Verdict;
  readonly ingress?: Verdict;
  readonly note?: string;
}

export interface Party extends End {
  readonly pods?: readonly Pod[];
  readonly addresses?: Addresses;
}

const HOST_NAME = /^(?=.*[a-z])[\w*-]+(\.[\w*-]+)+\.?$/i;

/** Reads `namespace/name`, `namespace/name[Kind]`, a name that only one workload has, an address or a host name. */
export function findParty(network: Network, text: string): Party | undefined {
  const range = parseCidr(text);
  if (range !== undefined) return { id: toCidrs([range]).join(), kind: EXTERNAL, addresses: [range] };
  const [, name = text, kind] = /^(.*)\[(\w+)\]$/.exec(text) ?? [];
  const found = [...network.workloads].filter(
    ([workload]) =>
      (workload.id === name || workload.id === `${workload.namespace}/${name}`) &&
      (kind === undefined || kind.toLowerCase() === workload.kind.toLowerCase()),
  );
  if (found.length > 1) {
    const choices = found.map(([workload]) => `${workload.id}[${workload.kind}]`).join(", ");
    throw new UserError(`"${text}" names several workloads in ${network.cluster}. Use one of: ${choices}.`);
  }
  const [workload, pods] = found[0] ?? [];
  if (workload !== undefined) return { id: workload.id, kind: workload.kind, pods };
  const entity = Object.values(ENTITY_ENDS).find((end) => end.id === text);
  return entity ?? (HOST_NAME.test(text) ? { id: text.toLowerCase().replace(/\.$/, ""), kind: "Host" } : undefined);
}

export function unknownParty(networks: readonly Network[], text: string): UserError {
  const ids = [...new Set(networks.flatMap((network) => [...network.workloads.keys()].map(({ id }) => id)))];
  const alike = ids.filter((id) => text.split("/").some((part) => part !== "" && id.includes(part.slice(0, 4))));
  const examples = (alike.length > 0 ? alike : ids).slice(0, 8).join(", ");
  return new UserError(
    `"${text}" is not a workload, an address, a CIDR or a host name. ` +
      (examples ? `Workloads are named like: ${examples}.` : "There are no workloads here."),
  );
}

/** As in Cilium, `*` stays within one label and `**.` spans any number. */
function matchesHost(pattern: string, host: string): boolean {
  if (pattern === "*" || pattern === host) return true;
  const labels = host.split(".");
  const deep = pattern.startsWith("**.");
  const wanted = pattern.split(".");
  if (deep ? labels.length < wanted.length : labels.length !== wanted.length) return false;
  return wanted.every((label, index) => {
    const source = label.replace(/[^\w*-]/g, "").replace(/\*+/g, ".*");
    return new RegExp(`^${source}$`).test(labels[labels.length - wanted.length + index] ?? "");
  });
}

function covers(rule: BoundRule, pod: Pod, other: Party): boolean {
  if (other.pods) return other.pods.some((peer) => admits(rule, peer));
  if (other.addresses) return intersection(rule.addresses, other.addresses).length > 0;
  if (rule.everything || rule.entities?.some((entity) => ENTITY_ENDS[entity].id === other.id)) return true;
  if (other.kind !== "Host") return false;
  if (difference(IPV4, rule.addresses).length === 0) return true;
  return resolvesHosts(pod.egress) && (rule.hosts ?? []).some((pattern) => matchesHost(pattern, other.id));
}

interface Judgement {
  readonly verdict: Verdict;
  readonly ports: Ports;
}

/** `relevant` keeps rules for other ports from being named as the reason. */
function judge(own: Party, direction: Direction, other: Party, relevant: Ports): Judgement | undefined {
  if (own.pods === undefined) return undefined;
  if (own.pods.some((pod) => isOpen(pod[direction]))) {
    return { verdict: { status: "open", ports: formatPorts(ALL_PORTS), policies: [] }, ports: ALL_PORTS };
  }
  let ports = NO_PORTS;
  const allowing = new Set<string>();
  for (const pod of own.pods) {
    for (const rule of pod[direction].rules.filter((each) => covers(each, pod, other))) {
      for (const destination of direction === "ingress" ? [pod] : (other.pods ?? [undefined])) {
        const given = intersection(portsOf(rule, destination), relevant);
        if (given.length > 0) allowing.add(rule.policy);
        ports = union(ports, given);
      }
    }
  }
  const policies = allowing.size > 0 ? allowing : new Set(own.pods.flatMap((pod) => pod[direction].isolatedBy));
  const status = allowing.size > 0 ? "allowed" : "denied";
  return { verdict: { status, ports: formatPorts(ports), policies: [...policies].sort() }, ports };
}

/** Whether `from` can open a connection to `to` on any of the wanted ports, and which policies decide that. */
export function answer(network: Network, from: Party, to: Party, wanted: Ports = ALL_PORTS): Answer {
  const [own, direction, other] = from.pods ? [from, "egress" as const, to] : [to, "ingress" as const, from];
  if (own.pods === undefined) throw new UserError(`Neither ${from.id} nor ${to.id} is a workload. Name at least one.`);
  const targets = from.pods && to.pods;
  const possible = targets
    ? own.pods.flatMap((source) => targets.map((target) => portsBetween(source, target))).reduce(union, NO_PORTS)
    : (judge(own, direction, other, wanted)?.ports ?? NO_PORTS);
  const ports = intersection(possible, wanted);
  const allowed = ports.length > 0;
  const egress = judge(from, "egress", to, allowed ? ports : wanted)?.verdict;
  const ingress = judge(to, "ingress", from, allowed ? ports : wanted)?.verdict;

  let note: string | undefined;
  const grants = targets ? [] : addressGrants(own.pods, direction);
  if (other.addresses && allowed) {
    const complete = grants.filter((grant) => difference(ports, grant.ports).length === 0);
    if (complete.reduce((rest, grant) => difference(rest, grant.addresses), other.addresses).length > 0) {
      note = `This holds for only a part of ${other.id}. Ask about a single address.`;
    }
  } else if (!allowed && !other.addresses && grants.some((grant) => intersection(grant.ports, wanted).length > 0)) {
    note = `No rule names ${other.id}, but rules by address may cover it. Ask about its address.`;
  } else if (!allowed && egress?.status === "allowed" && ingress?.status === "allowed") {
    note = "The two ends allow different ports.";
  }
  return { allowed, ...connection(network.cluster, from, to, formatPorts(ports)), egress, ingress, note };
}
