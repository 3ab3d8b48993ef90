import { UserError } from "../shared/errors";
import { describeAddresses, IPV4, IPV6, toCidrs, type Addresses } from "./addresses";
import { intersection, union } from "./intervals";
import type { ClusterObjects, Unevaluated } from "./inventory";
import { isOpen, Network, portsOf, resolvesHosts, type Pod } from "./network";
import type { Direction, Entity } from "./policy";
import { formatPorts, NO_PORTS, type Ports } from "./ports";
import { addressGrants, candidateFinder, portsBetween } from "./reach";
import { SELECTED_PODS, type Workload } from "./workloads";

export type { ClusterObjects, Unevaluated };

export interface Connection {
  readonly cluster: string;
  /** `namespace/name`, a CIDR or a host name. */
  readonly from: string;
  /** A workload's kind, or `Pods`, `External` (a CIDR), `Host`, `ApiServer`, `Node` or `Proxy`. */
  readonly fromKind: string;
  readonly to: string;
  readonly toKind: string;
  /** `["all"]`, or like `["TCP/80", "UDP/8000-9000"]`. */
  readonly ports: readonly string[];
}

export interface Analysis {
  /** In a fixed order, with at most one entry for two ends. */
  readonly connections: readonly Connection[];
  readonly unevaluated: readonly Unevaluated[];
  readonly warnings: readonly string[];
}

export interface AnalysisOptions {
  /** Writes addresses as `0.0.0.0/0 except 10.0.0.0/8` where that is shorter than one entry for each CIDR. */
  readonly forPeople?: boolean;
  /** Lists only the connections that have such a workload at one end. */
  readonly focus?: (workload: Workload, cluster: string) => boolean;
}

export interface End {
  readonly id: string;
  readonly kind: string;
}

export const EXTERNAL = "External";

export const ENTITY_ENDS: Readonly<Record<Entity, End>> = {
  "kube-apiserver": { id: "kubernetes.default.svc", kind: "ApiServer" },
  host: { id: "own-node", kind: "Node" },
  "remote-node": { id: "other-nodes", kind: "Node" },
  ingress: { id: "cilium-proxy", kind: "Proxy" },
};

const MOST_CONNECTIONS = 5_000_000;

/** Who can reach whom in each cluster. @throws UserError for an object that Kubernetes would refuse. */
export function analyseNetwork(clusters: readonly ClusterObjects[], options: AnalysisOptions = {}): Analysis {
  const networks = clusters.map((source) => new Network(source));
  return { connections: networks.flatMap((network) => listConnections(network, options)), ...caveatsOf(networks) };
}

export function caveatsOf(networks: readonly Network[]): Omit<Analysis, "connections"> {
  return {
    unevaluated: networks.flatMap((network) => network.unevaluated),
    warnings: [...new Set(networks.flatMap((network) => network.warnings))],
  };
}

export function connection(cluster: string, from: End, to: End, ports: readonly string[]): Connection {
  return { cluster, from: from.id, fromKind: from.kind, to: to.id, toKind: to.kind, ports };
}

export function listConnections(network: Network, options: AnalysisOptions): Connection[] {
  const connections: Connection[] = [];
  function add(from: End, to: End, ports: Ports): void {
    if (ports.length === 0) return;
    if (connections.push(connection(network.cluster, from, to, formatPorts(ports))) > MOST_CONNECTIONS) {
      throw new UserError(
        `Cluster ${network.cluster} allows more than ${MOST_CONNECTIONS} connections. ` +
          "List a part with --namespace, or ask about two ends with --from and --to.",
      );
    }
  }

  const wanted = (workload: Workload) => options.focus?.(workload, network.cluster) ?? true;
  const rank = new Map([...network.workloads.keys()].map((workload, index) => [workload, index]));
  const candidatesOf = candidateFinder(network);
  const outsideOf = outsideFinder(network, options.forPeople ? describeAddresses : toCidrs);
  for (const [workload, pods] of network.workloads) {
    if (wanted(workload)) for (const [end, ports] of outsideOf(pods, "ingress")) add(end, workload, ports);

    const reached = new Map<Workload, Ports>();
    for (const source of pods) {
      for (const target of candidatesOf(source)) {
        if (target.workload === workload || !(wanted(workload) || wanted(target.workload))) continue;
        if (!isKnown(source, target)) continue;
        reached.set(target.workload, union(reached.get(target.workload) ?? NO_PORTS, portsBetween(source, target)));
      }
    }
    const sorted = [...reached].sort(([a], [b]) => (rank.get(a) ?? 0) - (rank.get(b) ?? 0));
    for (const [target, ports] of sorted) add(workload, target, ports);

    if (wanted(workload)) for (const [end, ports] of outsideOf(pods, "egress")) add(workload, end, ports);
  }
  return connections;
}

/** Pods known only from a selector may have policies of their own elsewhere, so their openness proves nothing. */
const isUnknown = (pod: Pod, direction: Direction) => pod.workload.kind === SELECTED_PODS && isOpen(pod[direction]);

/** With such pods at one end, a connection is listed only if a rule at the other end picks them out. */
function isKnown(source: Pod, target: Pod): boolean {
  const picksOut = (pod: Pod, direction: Direction, peer: Pod) =>
    pod[direction].rules.some((rule) => !rule.everything && rule.peers.some((peers) => peers.has(peer)));
  return (
    (!isUnknown(source, "egress") || picksOut(target, "ingress", source)) &&
    (!isUnknown(target, "ingress") || picksOut(source, "egress", target))
  );
}

/** Returns a function that gives a workload's peers that are not pods: addresses, host names and entities. */
function outsideFinder(
  network: Network,
  format: (addresses: Addresses) => string[],
): (pods: readonly Pod[], direction: Direction) => [End, Ports][] {
  const dualStack = [...network.workloads.keys()].some(({ shapes }) => shapes.some((shape) => shape.hasIpv6));
  const formatted = new Map<string, End[]>();
  function endsOf(addresses: Addresses): End[] {
    const key = addresses.join();
    const ends = formatted.get(key) ?? format(addresses).map((id) => ({ id, kind: EXTERNAL }));
    formatted.set(key, ends);
    return ends;
  }

  return (all, direction) => {
    const pods = all.filter((pod) => !isUnknown(pod, direction));
    const named = new Map<string, [End, Ports]>();
    let showIpv6 = dualStack;
    for (const pod of pods.filter((each) => !isOpen(each[direction]))) {
      for (const rule of pod[direction].rules) {
        showIpv6 ||= !rule.everything && intersection(rule.addresses, IPV6).length > 0;
        const hosts = rule.hosts?.length && resolvesHosts(pod.egress) ? rule.hosts : [];
        const entities = (rule.entities ?? []).map((entity) => ENTITY_ENDS[entity]);
        for (const end of [...hosts.map((id) => ({ id, kind: "Host" })), ...entities]) {
          const ports = portsOf(rule, direction === "ingress" ? pod : undefined);
          named.set(end.id, [end, union(named.get(end.id)?.[1] ?? NO_PORTS, ports)]);
        }
      }
    }
    const ranges = addressGrants(pods, direction).flatMap(({ addresses, ports }) =>
      endsOf(showIpv6 ? addresses : intersection(addresses, IPV4)).map((end): [End, Ports] => [end, ports]),
    );
    return [...ranges, ...[...named.values()].sort(([a], [b]) => (a.id < b.id ? -1 : 1))];
  };
}
