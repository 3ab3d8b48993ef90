import type { NetworkPolicyV1Config } from "@cdktf/provider-kubernetes/lib/network-policy-v1";
import type { TerraformResource } from "cdktf";
import type { Construct, IConstruct } from "constructs";
import { findObject, KubernetesObject } from "../cluster/kubernetes-object";
import { KubernetesStack } from "../cluster/kubernetes-stack";
import { oncePer } from "../terraform/per-app";
import { unlessEmpty } from "../terraform/plain-data";
import type { PeerData, PodSelection } from "./peer";
import type { Port } from "./port";

interface Rule {
  readonly peer: PeerData;
  readonly ports: readonly Port[];
}

const DEFAULT_DENY = "default-deny";
const rulesOf = oncePer((_policy: KubernetesObject) => ({ ingress: [] as Rule[], egress: [] as Rule[] }));

function peersOf(peer: PeerData) {
  if (peer.kind === "anywhere") return undefined;
  if (peer.kind === "cidr") return [{ ipBlock: { cidr: peer.cidr } }];
  const { namespace, labels } = peer.selection;
  return [
    {
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
      podSelector: { matchLabels: labels },
    },
  ];
}

function portsOf(ports: readonly Port[]) {
  return ports.map(({ port, endPort, protocol = "TCP" }) => ({ port: String(port), endPort, protocol }));
}

export function addRule(pods: PodSelection, direction: "ingress" | "egress", rule: Rule): void {
  const identity = { kind: "NetworkPolicy", namespace: pods.namespace, name: pods.policyName };
  const policy: KubernetesObject =
    findObject(pods.scope, identity) ??
    KubernetesObject.typed<NetworkPolicyV1Config>(pods.scope, identity, {}, () => {
      const { ingress, egress } = rulesOf(policy);
      return {
        spec: {
          podSelector: { matchLabels: unlessEmpty(pods.labels) },
          policyTypes:
            pods.policyName === DEFAULT_DENY
              ? ["Ingress", "Egress"]
              : [...(ingress.length > 0 ? ["Ingress"] : []), ...(egress.length > 0 ? ["Egress"] : [])],
          ingress: unlessEmpty(ingress.map(({ peer, ports }) => ({ from: peersOf(peer), ports: portsOf(ports) }))),
          egress: unlessEmpty(egress.map(({ peer, ports }) => ({ to: peersOf(peer), ports: portsOf(ports) }))),
        },
      };
    });
  rulesOf(policy)[direction].push(rule);
}

/** Denies all traffic of a namespace but DNS. */
export function isolate(scope: Construct, namespace: string): void {
  const { dns } = KubernetesStack.of(scope).cluster.network;
  const everyPod = { scope, namespace, labels: {}, policyName: DEFAULT_DENY, ports: [] };
  const resolvers = {
    ...everyPod,
    namespace: dns?.namespace ?? "kube-system",
    labels: dns?.podLabels ?? { "k8s-app": "kube-dns" },
  };
  addRule(everyPod, "egress", {
    peer: { kind: "pods", selection: resolvers },
    ports: [{ port: 53, protocol: "UDP" }, { port: 53 }],
  });
}

/** The policies that must exist before these pods start. Call it while a resource's config is rendered. */
export function policiesOf(scope: IConstruct, pods: PodSelection): (TerraformResource | undefined)[] {
  return [DEFAULT_DENY, pods.policyName].map((name) =>
    findObject(scope, { kind: "NetworkPolicy", namespace: pods.namespace, name }),
  );
}
