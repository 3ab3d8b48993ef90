import { groupBy } from "../shared/collections";
import { union, unite } from "./intervals";
import { takeInventory, type ClusterObjects, type Inventory, type Unevaluated } from "./inventory";
import { DIRECTIONS, type Direction, type PodSelection, type Policy, type Rule } from "./policy";
import { portRange, type Ports } from "./ports";
import { LabelIndex, type Labels, NAMESPACE_LABEL } from "./selectors";
import { selectedPods, type PodShape, type Workload } from "./workloads";

/** What governs one direction of a pod's traffic. */
export interface Side {
  /** The policies that isolate the pod. With none, everything is allowed. */
  readonly isolatedBy: string[];
  readonly rules: BoundRule[];
}

/** One shape of a workload's pods, with the policies that select it. */
export interface Pod extends PodShape, Record<Direction, Side> {
  readonly workload: Workload;
}

export interface BoundRule extends Rule {
  /** The pods that the rule's policy selects. */
  readonly subjects: ReadonlySet<Pod>;
  /** The pods that each of the rule's selections matches. Equal selections share one set. */
  readonly peers: readonly ReadonlySet<Pod>[];
}

/** One cluster's pods and policies, with every selector resolved. */
export class Network {
  readonly cluster: string;
  /** Sorted by name. */
  readonly workloads: ReadonlyMap<Workload, readonly Pod[]>;
  readonly ingressRules: BoundRule[] = [];
  readonly unevaluated: readonly Unevaluated[];
  readonly warnings: string[];

  constructor(source: ClusterObjects) {
    const inventory = takeInventory(source);
    this.cluster = source.cluster;
    this.unevaluated = inventory.unevaluated;
    this.warnings = inventory.warnings;

    const workloads = [...inventory.workloads, ...(source.partial ? undescribedPods(inventory) : [])];
    const order = ({ id, kind }: Workload) => `${id} ${kind}`;
    workloads.sort((a, b) => (order(a) < order(b) ? -1 : 1));
    this.workloads = new Map(workloads.map((workload) => [workload, podsOf(workload)]));

    const pods = [...this.workloads.values()].flat();
    const select = selectorOver(pods, inventory.namespaceLabels);
    for (const policy of inventory.policies) {
      const subjects = select(policy.subject);
      for (const direction of DIRECTIONS) {
        const rules = policy[direction].map((rule) => ({ ...rule, subjects, peers: rule.pods.map(select) }));
        for (const pod of subjects) {
          if (policy.isolates.includes(direction)) pod[direction].isolatedBy.push(policy.name);
          for (const rule of rules) pod[direction].rules.push(rule);
        }
        if (direction === "ingress") for (const rule of rules) this.ingressRules.push(rule);
      }
    }

    this.warnAbout(
      pods.filter((pod) => pod.hostNetwork && DIRECTIONS.some((direction) => !isOpen(pod[direction]))),
      "These use their node's network, where most CNIs apply no policy, but are shown as if policies applied",
    );
    this.warnAbout(
      pods.filter(({ egress }) => egress.rules.some((rule) => rule.hosts?.length) && !resolvesHosts(egress)),
      "Rules with host names allow nothing for these, because no Cilium rule watches their DNS lookups",
    );
  }

  private warnAbout(pods: readonly Pod[], problem: string): void {
    const names = new Set(pods.map((pod) => pod.workload.id));
    if (names.size > 0) this.warnings.push(`${problem}: ${[...names].join(", ")}.`);
  }
}

export const isOpen = (side: Side): boolean => side.isolatedBy.length === 0;

export const resolvesHosts = (egress: Side): boolean => egress.rules.some((rule) => rule.watchesDns);

export const admits = (rule: BoundRule, peer: Pod): boolean => rule.peers.some((pods) => pods.has(peer));

/** The ports of a rule. A name counts only where the destination is a pod that declares it. */
export function portsOf(rule: Rule, destination: Pod | undefined): Ports {
  if (rule.namedPorts.length === 0 || destination === undefined) return rule.ports;
  const named = rule.namedPorts.flatMap(({ name, protocol }) => {
    const port = destination.namedPorts.get(`${protocol}/${name}`);
    return port === undefined ? [] : [portRange(protocol, port, port)];
  });
  return union(rule.ports, unite(named));
}

function podsOf(workload: Workload): Pod[] {
  const side = (): Side => ({ isolatedBy: [], rules: [] });
  return workload.shapes.map((shape) => ({ ...shape, workload, ingress: side(), egress: side() }));
}

function selectorOver(
  pods: readonly Pod[],
  namespaceLabels: ReadonlyMap<string, Labels>,
): (selection: PodSelection) => ReadonlySet<Pod> {
  const byNamespace = groupBy(pods, (pod) => pod.workload.namespace);
  const namespaces = new LabelIndex(
    [...byNamespace].map(([name, members]) => ({
      // The API server gives every namespace this label, whatever its manifest says.
      labels: new Map(namespaceLabels.get(name)).set(NAMESPACE_LABEL, name),
      pods: new LabelIndex(members),
    })),
  );
  const known = new Map<string, ReadonlySet<Pod>>();
  return (selection) => {
    const key = JSON.stringify(selection);
    let found = known.get(key);
    if (found === undefined) {
      found = new Set(namespaces.select(selection.namespaces).flatMap((each) => each.pods.select(selection.pods)));
      known.set(key, found);
    }
    return found;
  };
}

/** Stand-ins for the selections that match none of the known workloads. */
function undescribedPods({ workloads, policies, namespaceLabels }: Inventory): Workload[] {
  const select = selectorOver(workloads.flatMap(podsOf), namespaceLabels);
  const found = new Map<string, { standIn: Workload; shapes: Map<string, PodShape> }>();
  const peersOf = (policy: Policy) => [...policy.ingress, ...policy.egress].flatMap((rule) => rule.pods);
  const acrossNamespaces = new Set(
    policies
      .flatMap(peersOf)
      .filter((peer) => selectedPods(peer) === undefined && select(peer).size > 0)
      .map((peer) => JSON.stringify(peer.pods)),
  );
  for (const policy of policies) {
    const { subject } = policy;
    // A policy for a whole namespace does not say that anything runs there, nor does one that each namespace has for
    // a selector that spans them.
    const speculative = subject.pods.length === 0 || acrossNamespaces.has(JSON.stringify(subject.pods));
    for (const selection of speculative ? peersOf(policy) : [subject, ...peersOf(policy)]) {
      const standIn = select(selection).size === 0 ? selectedPods(selection) : undefined;
      if (standIn === undefined) continue;
      const entry = found.get(standIn.id) ?? { standIn, shapes: new Map() };
      for (const shape of standIn.shapes) entry.shapes.set(JSON.stringify([...shape.labels]), shape);
      found.set(standIn.id, entry);
    }
  }
  return [...found.values()].map(({ standIn, shapes }) => ({ ...standIn, shapes: [...shapes.values()] }));
}
