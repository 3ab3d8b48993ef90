import type { TerraformResource } from "cdktf";
import type { Construct, IConstruct } from "constructs";
import type { KubernetesObject, ObjectProps } from "../cluster/kubernetes-object";
import { KubernetesStack } from "../cluster/kubernetes-stack";
import { perCluster } from "../cluster/per-cluster";
import { beforeSynth } from "../terraform/before-synth";
import { checked, InputError } from "../terraform/errors";
import { hashOf } from "../terraform/plain-data";
import { writePolicy } from "./cni";
import { DIRECTIONS, type Direction, type PodsTarget, type Rule } from "./model";
import type { PodSelection } from "./peer";
import { DNS_PORTS, dnsTargets } from "./profile-targets";
import { NAMESPACE_NAME, normalSelector, selects, selectsAll, type Labels, type LabelSelector } from "./selector";

// The rules of a cluster are gathered here, and become policies when the program has declared everything.

/** Names of policies are stored data. */
const DEFAULT_DENY = "default-deny";
const ALL_PODS = "all-pods";

/** Kubernetes' own namespaces are open unless the program says otherwise. */
const SYSTEM_NAMESPACE = /^(default$|kube-)/;

/**
 * A rule that the user states `closes` its direction to all else. One that Keelson adds on the side `opens` a way
 * through: it is left out where nothing is closed, as it would cut off all other traffic.
 */
export type RuleMode = "closes" | "opens";

export interface PolicyDetails extends Omit<ObjectProps, "name"> {
  /** What it is for. It becomes the annotation `keelson/description`. @default none */
  readonly description?: string;
  /** Whether egress rules also allow DNS, in a namespace that Keelson has not closed. @default true */
  readonly dns?: boolean;
}

interface Draft {
  readonly pods: PodSelection;
  readonly closes: Set<Direction>;
  readonly rules: Record<Direction, Rule[]>;
  details?: PolicyDetails;
  objects?: readonly KubernetesObject[];
}

interface NamespaceFacts {
  readonly name: string;
  readonly drafts: Map<string, Draft>;
  scope?: Construct;
  labels?: Labels;
  /** Undefined when something else owns the namespace and the program does not say. */
  isolated?: boolean;
  /** Whether the program decided about DNS for the whole namespace. */
  dnsDecided?: boolean;
  /** Pods ran in it before the program took it over. */
  adopted?: boolean;
}

interface FarEnd {
  readonly target: PodsTarget;
  readonly direction: Direction;
  readonly rule: Rule;
}

interface Ledger {
  readonly namespaces: Map<string, NamespaceFacts>;
  readonly farEnds: FarEnd[];
}

const ledgerOf = perCluster((firstStack): Ledger => {
  const ledger: Ledger = { namespaces: new Map(), farEnds: [] };
  beforeSynth(firstStack, () => writePolicies(ledger), "policies");
  return ledger;
});

function factsOf(scope: IConstruct, name: string): NamespaceFacts {
  const { namespaces } = ledgerOf(scope);
  const facts = namespaces.get(name) ?? { name, drafts: new Map() };
  namespaces.set(name, facts);
  return facts;
}

function draftOf(pods: PodSelection): Draft {
  const { drafts } = factsOf(pods.scope, pods.namespace);
  const draft = drafts.get(pods.policyName) ?? { pods, closes: new Set(), rules: { ingress: [], egress: [] } };
  drafts.set(pods.policyName, draft);
  const describe = (selection: PodSelection) => JSON.stringify(normalSelector(selection));
  if (draft.pods.labels !== pods.labels && describe(draft.pods) !== describe(pods)) {
    throw new InputError(
      `The policy ${pods.namespace}/${pods.policyName} is also used by [${draft.pods.scope.node.path}], ` +
        "for other pods. Give one of them another name.",
    );
  }
  return draft;
}

export function addRule(pods: PodSelection, direction: Direction, rule: Rule, mode: RuleMode = "closes"): void {
  const draft = draftOf(pods);
  draft.rules[direction].push(rule);
  if (mode === "closes") draft.closes.add(direction);
}

/** Pods that are known only by a selector get their half of a rule in the namespaces that the program says are closed. */
export function addRuleWhereClosed(scope: IConstruct, target: PodsTarget, direction: Direction, rule: Rule): void {
  ledgerOf(scope).farEnds.push({ target, direction, rule });
}

/** Starts a policy that the user named, and closes some directions whether or not they get a rule. */
export function declarePolicy(pods: PodSelection, closes: readonly Direction[], details: PolicyDetails): void {
  const draft = draftOf(pods);
  if (draft.pods !== pods) {
    throw new InputError(
      `The policy "${pods.policyName}" is also declared by [${draft.pods.scope.node.path}]. Rename it.`,
    );
  }
  draft.details = details;
  for (const direction of closes) draft.closes.add(direction);
}

/** Every pod of a namespace, as the subject of rules. */
export function allPodsOf(scope: Construct, namespace: string): PodSelection {
  return { scope, namespace, labels: {}, policyName: ALL_PODS, ports: [], shared: true };
}

/** Records what a construct knows of a namespace. The construct that owns it has the last word. */
export function describeNamespace(
  scope: Construct,
  name: string,
  known: { readonly owned: boolean; readonly isolated?: boolean; readonly labels?: Labels; readonly adopted?: boolean },
): void {
  const facts = factsOf(scope, name);
  if (known.owned || facts.scope === undefined) facts.scope = scope;
  if (known.owned) Object.assign(facts, { labels: known.labels, adopted: known.adopted });
  if (known.isolated !== undefined) facts.isolated ||= known.isolated;
}

/** Denies all traffic of a namespace that no rule allows. */
export function isolate(scope: Construct, namespace: string, { dns = true }: { readonly dns?: boolean } = {}): void {
  const draft = draftOf({ ...allPodsOf(scope, namespace), policyName: DEFAULT_DENY, shared: false });
  for (const direction of DIRECTIONS) draft.closes.add(direction);
  draft.rules.egress = dns ? [dnsRule(scope)] : [];
  Object.assign(factsOf(scope, namespace), { isolated: true, dnsDecided: true });
}

function dnsRule(scope: IConstruct): Rule {
  return { targets: dnsTargets(KubernetesStack.of(scope).cluster.network), ports: DNS_PORTS };
}

/** The policies that must exist before these pods start. Call it while a resource's config is rendered. */
export function policiesOf(scope: IConstruct, pods: PodSelection): TerraformResource[] {
  const drafts = factsOf(scope, pods.namespace).drafts;
  return [DEFAULT_DENY, ALL_PODS, pods.policyName].flatMap((name) => drafts.get(name)?.objects ?? []);
}

/** Pods that no construct owns. Their policy is named after the selector. */
export function selectedPods(scope: Construct, namespace: string, selector: LabelSelector): PodSelection {
  const pods = normalSelector(selector);
  return { ...allPodsOf(scope, namespace), ...pods, policyName: nameFor(pods) };
}

function nameFor(pods: LabelSelector): string {
  if (selectsAll(pods)) return ALL_PODS;
  const words =
    Object.values(pods.labels ?? {})
      .join("-")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return ["pods", ...words.slice(0, 3), hashOf(pods, 8)].join("-");
}

/** Whether all pods of the namespace are denied what no rule allows. */
function isClosed(facts: NamespaceFacts, direction: Direction): boolean {
  return facts.isolated === true || facts.drafts.get(ALL_PODS)?.closes.has(direction) === true;
}

function writeFarEnds({ namespaces, farEnds }: Ledger): void {
  for (const { target, direction, rule } of farEnds) {
    const named = target.namespaces.labels?.[NAMESPACE_NAME];
    for (const facts of named === undefined ? namespaces.values() : [namespaces.get(named)]) {
      if (!facts?.scope || !isClosed(facts, direction)) continue;
      if (!selects(target.namespaces, { ...facts.labels, [NAMESPACE_NAME]: facts.name })) continue;
      const pods = selectedPods(facts.scope, facts.name, target.pods);
      checked(facts.scope, () => addRule(pods, direction, rule, "opens"));
    }
  }
}

function writePolicies(ledger: Ledger): void {
  writeFarEnds(ledger);
  for (const facts of ledger.namespaces.values()) {
    // If the program does not say, another project probably closed it, and a missing rule would block traffic.
    const presumedClosed = facts.isolated === undefined && !SYSTEM_NAMESPACE.test(facts.name);
    for (const draft of facts.drafts.values()) {
      const { namespace, policyName: name } = draft.pods;
      const closes = DIRECTIONS.filter(
        (way) => draft.closes.has(way) || (draft.rules[way].length > 0 && (presumedClosed || isClosed(facts, way))),
      );
      if (closes.length === 0) continue;
      const scope = (draft.pods.shared && facts.scope) || draft.pods.scope;
      draft.objects = checked(scope, () => {
        const rules = (way: Direction) => (closes.includes(way) ? draft.rules[way] : []);
        const { description, dns: withDns = true, ...props } = draft.details ?? {};
        // Without this, the first rule for a pod's egress would take its DNS away.
        const dns = rules("egress").length > 0 && !facts.dnsDecided && withDns ? [dnsRule(scope)] : [];
        const policy = { namespace, name, pods: normalSelector(draft.pods), closes, ingress: rules("ingress") };
        return writePolicy(scope, { ...policy, description, egress: [...rules("egress"), ...dns] }, props);
      });
    }
    if (facts.adopted) denyLast(facts);
  }
}

/** Where pods already run, the deny must not arrive before the rules that keep them working. */
function denyLast({ drafts }: NamespaceFacts): void {
  const allows = [...drafts].flatMap(([name, { objects = [] }]) => (name === DEFAULT_DENY ? [] : objects));
  for (const deny of drafts.get(DEFAULT_DENY)?.objects ?? []) deny.after(...allows);
}
