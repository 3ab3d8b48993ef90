import type { NetworkProfile } from "../../cluster/network-profile";
import { unlessEmpty } from "../../terraform/plain-data";
import { customObject } from "../custom-object";
import { DIRECTIONS, mergeRules, type Direction, type Policy, type Rule, type Target } from "../model";
import type { CheckedPort } from "../port";
import { DNS_PORTS, dnsTargets, webhookCallers } from "../profile-targets";
import { NAMESPACE_NAME } from "../selector";
import { requireEnabled, type Cni } from "./cni";
import { labelSelector, standard } from "./standard";

const ENTITIES: Partial<Record<Target["kind"], string>> = { "api-server": "kube-apiserver", "cni-proxy": "ingress" };
const PORTS_PER_LIST = 40;

const needsCilium = ({ kind }: Target) => kind === "host" || kind in ENTITIES;

/**
 * A standard policy for all that it can say, because that plans without a cluster, and beside it a
 * CiliumNetworkPolicy of the same name for host names and entities. Cilium adds the two up.
 */
export const cilium: Cni = (policy, context) => {
  const { scope, profile, props } = context;
  requireEnabled(policy, profile, "sctp");
  const part = (direction: Direction, keep: (target: Target) => Target[]) =>
    mergeRules(policy[direction].map((rule) => ({ ...rule, targets: rule.targets.flatMap(keep) })));
  const ordinary = (target: Target) => (needsCilium(target) ? [] : [target]);
  const special = (target: Target) => (needsCilium(target) ? [target] : []);

  const plain: Policy = {
    ...policy,
    ingress: part("ingress", (target) => (target.kind === "api-server" ? webhookCallers(profile) : ordinary(target))),
    egress: part("egress", ordinary),
  };
  const own = { ingress: part("ingress", special), egress: part("egress", special) };
  const egress = own.egress.flatMap((rule) => rulesOf(rule, "to"));
  if (egress.some((rule) => "toFQDNs" in rule)) egress.push(...watchedDns(profile));
  else if (reachesNodeResolver(policy, profile)) egress.push({ toEntities: ["host"], toPorts: portsOf(DNS_PORTS) });
  const ingress = own.ingress.flatMap((rule) => rulesOf(rule, "from"));
  if (ingress.length + egress.length === 0) return standard(plain, context);

  const { namespace, name, description, pods } = policy;
  const identity = { apiVersion: "cilium.io/v2", kind: "CiliumNetworkPolicy", namespace, name };
  const needsStandard = DIRECTIONS.some(
    (way) => plain[way].length > 0 || (policy.closes.includes(way) && own[way].length === 0),
  );
  const object = customObject(scope, identity, { ...props, adopt: props.adopt && !needsStandard }, () => ({
    description,
    endpointSelector: labelSelector(pods),
    ingress: unlessEmpty(ingress),
    egress: unlessEmpty(egress),
  }));
  return [...(needsStandard ? standard(plain, context) : []), object];
};

/** Cilium takes one sort of peer in a rule. */
function rulesOf({ targets, ports }: Rule, side: "from" | "to"): object[] {
  const toPorts = ports === "all" ? undefined : portsOf(ports);
  const entities = targets.flatMap(({ kind }) => ENTITIES[kind] ?? []);
  const toFQDNs = targets.flatMap((target) =>
    target.kind === "host" ? [{ [target.host.includes("*") ? "matchPattern" : "matchName"]: target.host }] : [],
  );
  return [
    ...(entities.length > 0 ? [{ [`${side}Entities`]: entities, toPorts }] : []),
    ...(toFQDNs.length > 0 ? [{ toFQDNs, toPorts }] : []),
  ];
}

function portsOf(ports: readonly CheckedPort[]) {
  const all = ports.map(({ port, ...rest }) => ({ port: String(port), ...rest }));
  return Array.from({ length: Math.ceil(all.length / PORTS_PER_LIST) }, (_, index) => ({
    ports: all.slice(index * PORTS_PER_LIST, (index + 1) * PORTS_PER_LIST),
  }));
}

/** Cilium learns the addresses of a name only from lookups that pass through its proxy, which these rules arrange. */
function watchedDns(profile: NetworkProfile): object[] {
  const toPorts = portsOf(DNS_PORTS).map((list) => ({ ...list, rules: { dns: [{ matchPattern: "*" }] } }));
  const rules = dnsTargets(profile).map((target): object => {
    if (target.kind === "cidr") return { toCIDR: [target.cidr], toPorts };
    const namespace = { "k8s:io.kubernetes.pod.namespace": target.namespaces.labels?.[NAMESPACE_NAME] };
    return { toEndpoints: [{ matchLabels: { ...namespace, ...target.pods.labels } }], toPorts };
  });
  return profile.dns?.addresses?.length ? [...rules, { toEntities: ["host"], toPorts }] : rules;
}

/** To Cilium, an address on the pod's own node is the entity `host`, which no CIDR matches. */
function reachesNodeResolver(policy: Policy, profile: NetworkProfile): boolean {
  const resolvers = dnsTargets(profile).flatMap((target) => (target.kind === "cidr" ? target.cidr : []));
  return policy.egress.some(({ targets }) =>
    targets.some((each) => each.kind === "cidr" && resolvers.includes(each.cidr)),
  );
}
