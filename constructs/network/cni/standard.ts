import type { NetworkPolicyV1Config } from "@cdktf/provider-kubernetes/lib/network-policy-v1";
import { KubernetesObject } from "../../cluster/kubernetes-object";
import type { NetworkProfile } from "../../cluster/network-profile";
import { InputError } from "../../terraform/errors";
import { unlessEmpty } from "../../terraform/plain-data";
import { mergeRules, type Direction, type Policy, type Rule, type StandardTarget, type Target } from "../model";
import { apiServerTargets } from "../profile-targets";
import { NAMESPACE_NAME, selectsAll, type LabelSelector } from "../selector";
import type { Cni } from "./cni";

/** Plain `networking.k8s.io` NetworkPolicy. */
export const standard: Cni = (policy, { scope, profile, props }) => {
  const { namespace, name, pods, closes } = policy;
  const rules = (direction: Direction) => mergeRules(standardRules(policy, direction, profile));
  const spec = {
    podSelector: labelSelector(pods),
    policyTypes: closes.map((direction) => (direction === "ingress" ? "Ingress" : "Egress")),
    ingress: unlessEmpty(rules("ingress").map((rule) => ({ from: peersOf(rule), ports: portsOf(rule) }))),
    egress: unlessEmpty(rules("egress").map((rule) => ({ to: peersOf(rule), ports: portsOf(rule) }))),
  };
  const identity = { kind: "NetworkPolicy", namespace, name };
  return [KubernetesObject.typed<NetworkPolicyV1Config>(scope, identity, props, () => ({ spec }))];
};

export function standardRules(policy: Policy, direction: Direction, profile: NetworkProfile): Rule<StandardTarget>[] {
  function lower(target: Target): StandardTarget[] {
    if (target.kind === "api-server") return apiServerTargets(profile, direction);
    if (target.kind === "host") {
      throw new InputError(
        `A rule names the host "${target.host}", but "${profile.cni}" cannot filter by name. ` +
          "Use Peer.cidr() with its addresses, or Peer.internet() if any public address may be reached.",
      );
    }
    if (target.kind === "cni-proxy") {
      throw new InputError(
        `Traffic comes from "cilium", but the CNI is "${profile.cni}". Name the proxies in \`from\`.`,
      );
    }
    return [target];
  }
  return policy[direction].map((rule) => ({ ...rule, targets: rule.targets.flatMap(lower) }));
}

export function labelSelector({ labels, expressions = [] }: LabelSelector) {
  return {
    matchLabels: unlessEmpty(labels),
    matchExpressions: unlessEmpty(
      expressions.map(({ key, operator, values }) => ({ key, operator, values: values && [...values] })),
    ),
  };
}

/** An empty block is easily lost on its way through Terraform, and the peer would then mean one namespace. */
const EVERY_NAMESPACE: LabelSelector = { expressions: [{ key: NAMESPACE_NAME, operator: "Exists" }] };

function peersOf({ targets }: Rule<StandardTarget>) {
  const peers = targets.map((target) => {
    if (target.kind === "anywhere") return undefined;
    if (target.kind === "cidr") return { ipBlock: { cidr: target.cidr, except: unlessEmpty([...target.except]) } };
    // Both selectors in one peer. As two peers they would admit the whole namespace.
    return {
      namespaceSelector: labelSelector(selectsAll(target.namespaces) ? EVERY_NAMESPACE : target.namespaces),
      podSelector: selectsAll(target.pods) ? undefined : labelSelector(target.pods),
    };
  });
  return peers.every((peer) => peer !== undefined) ? peers : undefined;
}

function portsOf({ ports }: Rule) {
  return ports === "all" ? undefined : ports.map(({ port, ...rest }) => ({ port: String(port), ...rest }));
}
