import { checkName } from "../cluster/names";
import type { NetworkProfile, TrafficSource } from "../cluster/network-profile";
import { hasToken, InputError } from "../terraform/errors";
import { cidrTarget } from "./address";
import type { CidrTarget, Direction, PodsTarget } from "./model";
import type { CheckedPort } from "./port";
import { namespaceNamed, narrowSelector } from "./selector";

export const DNS_PORTS: readonly CheckedPort[] = [
  { port: 53, protocol: "TCP" },
  { port: 53, protocol: "UDP" },
];

/** On GKE and k0s the API server reaches pods through these. */
const KONNECTIVITY = { namespace: "kube-system", labels: { "k8s-app": "konnectivity-agent" } };

export function sourceTargets(prop: string, source: TrafficSource | undefined): (PodsTarget | CidrTarget)[] {
  const { addresses = [], pods = [] } = source ?? {};
  if (addresses.length + pods.length === 0) {
    throw new InputError(`${prop} has no addresses and no pods, which Kubernetes would read as everything. Give some.`);
  }
  if (addresses.some((address) => address.startsWith("#{")) && hasToken(addresses)) {
    throw new InputError(`${prop} has a list of addresses that is known only during a deploy. Give each on its own.`);
  }
  return [
    ...pods.map(({ namespace, labels }): PodsTarget => ({
      kind: "pods",
      namespaces: namespaceNamed(checkName(`The namespace in ${prop}`, namespace, "label")),
      pods: narrowSelector({ labels }, `take these pods out of ${prop}`),
    })),
    ...addresses.map((address) => cidrTarget(address)),
  ];
}

export function dnsTargets({ dns }: NetworkProfile): (PodsTarget | CidrTarget)[] {
  const pods = [{ namespace: dns?.namespace ?? "kube-system", labels: dns?.podLabels ?? { "k8s-app": "kube-dns" } }];
  return sourceTargets("network.dns", { pods, addresses: dns?.addresses });
}

export function apiServerPorts({ apiServer }: NetworkProfile): CheckedPort[] {
  return (apiServer?.ports ?? [443, 6443]).map((port) => ({ port, protocol: "TCP" }));
}

/** Who calls webhooks, besides the API server's own addresses. */
export function webhookCallers({ apiServer }: NetworkProfile): (PodsTarget | CidrTarget)[] {
  return sourceTargets("network.apiServer.callers", apiServer?.callers ?? { pods: [KONNECTIVITY] });
}

/** The API server, for a CNI that knows it only by address. */
export function apiServerTargets(profile: NetworkProfile, direction: Direction): (PodsTarget | CidrTarget)[] {
  const { apiServer } = profile;
  if (direction === "ingress" && apiServer?.callers) return webhookCallers(profile);
  if (!apiServer?.addresses?.length) {
    throw new InputError(
      "A rule names the API server, but the cluster's profile does not say where that is. Set " +
        "network.apiServer.addresses to what `kubectl get endpointslice kubernetes -n default` shows, as CIDRs.",
    );
  }
  const own = sourceTargets("network.apiServer", { addresses: apiServer.addresses });
  return direction === "ingress" ? [...own, ...webhookCallers(profile)] : own;
}
