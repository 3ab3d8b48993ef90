import { call, type Code, code, library } from "../code";
import { type Fields, some } from "../fields";
import { type Candidate, labelKey, type Labels } from "./candidate";

export type Direction = "ingress" | "egress";

export interface PolicyPort {
  readonly port: number | string;
  readonly endPort?: number;
  readonly protocol?: string;
}

/** One peer of one rule. */
export interface Allow {
  readonly peer: Code;
  /** The `labelKey` of the peer, if that is pods of the policy's own namespace, chosen by labels alone. */
  readonly local?: string;
  readonly ports: readonly PolicyPort[] | "all";
}

export interface PolicyDraft {
  readonly candidate: Candidate;
  readonly pods: Selector | undefined;
  /** The directions that it closes, each with what it allows. */
  readonly rules: Partial<Record<Direction, readonly Allow[]>>;
}

interface Selector {
  readonly labels?: Labels;
  readonly expressions?: readonly object[];
}

const NAMESPACE_NAME = "kubernetes.io/metadata.name";
const PEER = library("Peer");

/** Undefined for one that selects everything. */
function selectorOf(selector: Fields): Selector | undefined {
  const expressions = selector.list("matchExpressions").map((each) => each.pick("key", "operator", "values"));
  return some({ labels: selector.get<Labels>("matchLabels"), expressions: some(expressions) });
}

function peerOf(peer: Fields, home: string | undefined): Omit<Allow, "ports"> {
  const block = peer.child("ipBlock");
  if (block) return { peer: call(code`${PEER}.cidr`, block.raw("cidr"), some(block.pick("except"))) };
  const namespaces = peer.child("namespaceSelector");
  if (!namespaces && !peer.child("podSelector")) peer.refuse();
  const selector = namespaces && selectorOf(namespaces);
  const named =
    !selector?.expressions && Object.keys(selector?.labels ?? {}).length === 1
      ? selector?.labels?.[NAMESPACE_NAME]
      : undefined;
  const namespace = namespaces ? (named ?? selector ?? "*") : home;
  const pods = selectorOf(peer.at("podSelector"));
  if (!pods) return { peer: code`${PEER}.namespace(${namespace})` };
  if (namespace !== home) return { peer: code`${PEER}.pods(${{ namespace, ...pods }})` };
  return { peer: code`${PEER}.pods(${pods})`, local: pods.expressions ? undefined : labelKey(pods.labels) };
}

function allowsOf(rule: Fields, direction: Direction, home: string | undefined): Allow[] {
  const ports = rule.list("ports").map((entry): PolicyPort => {
    const port = entry.get<number | string>("port");
    // A protocol alone means all of its ports.
    return {
      ...(port === undefined ? { port: 1, endPort: 65535 } : { port, ...entry.pick("endPort") }),
      ...entry.pick("protocol"),
    };
  });
  const peers = rule.list(direction === "ingress" ? "from" : "to");
  if (
    direction === "egress" &&
    peers.some((peer) => peer.child("ipBlock")) &&
    ports.some(({ port }) => typeof port === "string")
  ) {
    rule.refuse("ports");
  }
  const resolved = peers.length > 0 ? peers.map((peer) => peerOf(peer, home)) : [{ peer: code`${PEER}.anywhere()` }];
  return resolved.map((peer) => ({ ...peer, ports: some(ports) ?? "all" }));
}

export function draftPolicy(candidate: Candidate): PolicyDraft | undefined {
  const { spec, name, object } = candidate;
  // The library takes a policy of this name as its own, and would add to it.
  if (name === "all-pods") return undefined;
  const types = some(spec.raw<string[]>("policyTypes")) ?? [
    "Ingress",
    ...(spec.list("egress").length > 0 ? ["Egress"] : []),
  ];
  const rules: PolicyDraft["rules"] = {};
  for (const [direction, type] of [
    ["ingress", "Ingress"],
    ["egress", "Egress"],
  ] as const) {
    if (types.includes(type))
      rules[direction] = spec.list(direction).flatMap((rule) => allowsOf(rule, direction, object.metadata.namespace));
  }
  const pods = selectorOf(spec.at("podSelector"));
  return candidate.isExpressed() ? { candidate, pods, rules } : undefined;
}

/** What a policy says besides its rules. Keelson would add DNS to egress rules, which the original may not allow. */
export function policyDetails({ candidate, rules }: PolicyDraft): object {
  return { ...candidate.metadata, dns: rules.egress?.length ? false : undefined };
}

/** The props of a policy that stands alone. Its peers are selectors, so it writes no other end. */
export function policyProps(policy: PolicyDraft): object {
  const rules = (direction: Direction, key: string) => {
    const allows = policy.rules[direction];
    return allows && (some(allows.map(({ peer, ports }) => ({ [key]: peer, ports }))) ?? "none");
  };
  return {
    ...policyDetails(policy),
    pods: policy.pods ?? "all",
    ingress: rules("ingress", "from"),
    egress: rules("egress", "to"),
  };
}
