import type { IConstruct } from "constructs";
import { KubernetesStack } from "../cluster/kubernetes-stack";
import { checkName } from "../cluster/names";
import type { NetworkProfile } from "../cluster/network-profile";
import { InputError } from "../terraform/errors";
import { checkHost, cidrTarget, INTERNET } from "./address";
import { parseEndpoint } from "./endpoint";
import type { Direction, PodsTarget, Target } from "./model";
import { Peer, type PeerData, type PeerLike, type PodSelection } from "./peer";
import type { Port } from "./port";
import { apiServerPorts, DNS_PORTS, dnsTargets, sourceTargets } from "./profile-targets";
import { namespaceNamed, narrowSelector, normalSelector, type LabelSelector } from "./selector";

export interface ResolvedPeer {
  readonly targets: readonly Target[];
  /** Its ports as a destination, unless the rule names some. */
  readonly ports?: readonly Port[];
  /** The text that gave it a port, so that the rule must not. */
  readonly portFixedBy?: string;
  /** Set for pods that a construct stands for. */
  readonly selection?: PodSelection;
}

export function peerData(peer: PeerLike): PeerData {
  if (typeof peer === "string") return { kind: "endpoint", text: peer };
  if (peer instanceof Peer) return peer.data;
  if (typeof peer?.pods === "function") return peer.pods().data;
  throw new InputError(`A peer is ${String(peer)}. Use a workload, a Service, a namespace, a Peer or an endpoint.`);
}

export function targetOf(selection: PodSelection): PodsTarget {
  return { kind: "pods", namespaces: namespaceNamed(selection.namespace), pods: normalSelector(selection) };
}

export function checkSameCluster(here: IConstruct, other: IConstruct): void {
  const [own, theirs] = [KubernetesStack.of(here).clusterName, KubernetesStack.of(other).clusterName];
  if (own !== theirs) {
    throw new InputError(
      `[${other.node.path}] is in the cluster "${theirs}", not in "${own}", and selectors do not reach across ` +
        "clusters. Use the address at which it is reached.",
    );
  }
}

function namespacesOf(namespace: string | LabelSelector): LabelSelector {
  if (namespace === "*") return {};
  if (typeof namespace === "string") return namespaceNamed(checkName("The namespace", namespace, "label"));
  return narrowSelector(namespace ?? {}, 'say "*" for all namespaces');
}

function hostTarget(given: string, direction: Direction, { dns }: NetworkProfile): Target {
  const host = checkHost(given);
  if (direction === "ingress") {
    throw new InputError(`"${host}" is a host name, and callers are not known by name. Use Peer.cidr().`);
  }
  if (!host.includes(".") || host.endsWith(".svc") || host.endsWith(`.${dns?.domain ?? "cluster.local"}`)) {
    throw new InputError(
      `"${host}" is a name inside the cluster, where rules by name have no effect. ` +
        "Pass the workload or Service to allowTo, or use Peer.pods() or Peer.apiServer().",
    );
  }
  return { kind: "host", host };
}

/** Checks the peer of `subject`'s traffic in one direction. */
export function resolvePeer(data: PeerData, subject: PodSelection, direction: Direction): ResolvedPeer {
  const profile = KubernetesStack.of(subject.scope).cluster.network;
  switch (data.kind) {
    case "pods":
      checkSameCluster(subject.scope, data.selection.scope);
      return { targets: [targetOf(data.selection)], ports: data.selection.ports, selection: data.selection };
    case "selector": {
      const pods = narrowSelector(data.selector, "use Peer.namespace()");
      return {
        targets: [{ kind: "pods", namespaces: namespacesOf(data.selector.namespace ?? subject.namespace), pods }],
      };
    }
    case "namespace":
      if (data.scope) checkSameCluster(subject.scope, data.scope);
      return { targets: [{ kind: "pods", namespaces: namespacesOf(data.namespace), pods: normalSelector({}) }] };
    case "cidr":
      return { targets: [cidrTarget(data.cidr, data.except)] };
    case "host":
      return { targets: [hostTarget(data.host, direction, profile)] };
    case "endpoint": {
      const { host, isAddress, port } = parseEndpoint(data.text);
      const targets = [isAddress ? cidrTarget(host) : hostTarget(host, direction, profile)];
      return port ? { targets, ports: [port], portFixedBy: data.text } : { targets };
    }
    case "source":
      return { targets: data.source === "cilium" ? [{ kind: "cni-proxy" }] : sourceTargets("from", data.source) };
    case "internet":
      return { targets: INTERNET };
    case "anywhere":
      return { targets: [{ kind: "anywhere" }] };
    case "dns":
      if (direction === "ingress") throw new InputError("Peer.dns() is a destination. Use it with allowTo.");
      return { targets: dnsTargets(profile), ports: DNS_PORTS };
    case "api-server":
      return { targets: [{ kind: "api-server" }], ports: apiServerPorts(profile) };
  }
}
