import { InputError } from "../terraform/errors";
import type { Direction, Rule } from "./model";
import type { PeerLike, PodSelection } from "./peer";
import { addRule, addRuleWhereClosed, type RuleMode } from "./policy";
import { protocolOf, resolvePorts, type Ports } from "./port";
import { peerData, resolvePeer, targetOf, type ResolvedPeer } from "./resolve-peer";

export type Peers = PeerLike | readonly PeerLike[];

/** Allows `subject`'s traffic with `peers` in one direction, and writes the peers' half too. */
export function connect(
  subject: PodSelection,
  direction: Direction,
  peers: Peers,
  ports: Ports | undefined,
  mode: RuleMode = "closes",
): void {
  const list: readonly PeerLike[] = Array.isArray(peers) ? peers : [peers];
  if (list.length === 0) {
    throw new InputError(
      "The list of peers is empty, which Kubernetes would read as everything. Give a peer, or leave the rule out.",
    );
  }
  const opposite = direction === "ingress" ? "egress" : "ingress";
  for (const given of list) {
    const peer = resolvePeer(peerData(given), subject, direction);
    if (mode === "closes") [subject, peer.selection].forEach(checkPodNetwork);
    const shared = portsBetween(subject, direction, peer, ports);
    addRule(subject, direction, { ...shared, targets: peer.targets }, mode);

    const back: Rule = { ...shared, targets: [targetOf(subject)] };
    if (peer.selection) addRule(peer.selection, opposite, back, mode);
    else
      for (const target of peer.targets)
        if (target.kind === "pods") addRuleWhereClosed(subject.scope, target, opposite, back);
  }
}

function checkPodNetwork(pods: PodSelection | undefined): void {
  if (pods?.hostNetwork) {
    throw new InputError(
      `[${pods.scope.node.path}] uses its node's network, where no policy applies and no selector matches. ` +
        "Leave its own rules out, and give its peers the nodes' addresses with Peer.cidr().",
    );
  }
}

function portsBetween(
  subject: PodSelection,
  direction: Direction,
  peer: ResolvedPeer,
  given: Ports | undefined,
): Omit<Rule, "targets"> {
  if (given !== undefined && peer.portFixedBy !== undefined) {
    throw new InputError(`"${peer.portFixedBy}" has a port, and the rule has ports too. Give them in one place.`);
  }
  const destination = direction === "ingress" ? subject : peer.selection;
  const defaults = direction === "egress" || peer.portFixedBy !== undefined ? peer.ports : subject.ports;
  if (given === undefined && !defaults?.length) {
    throw new InputError(
      `${destination ? `[${destination.scope.node.path}]` : "The destination"} declares no ports. ` +
        'Give the rule some, as in { ports: [{ port: 443 }] }, or { ports: "all" }.',
    );
  }
  const toPods = direction === "ingress" || peer.targets.every(({ kind }) => kind === "pods" || kind === "anywhere");
  const service = destination?.service;
  const context = { declared: destination?.ports ?? [], service: service?.ports ?? [] };
  const ports = resolvePorts(given ?? defaults ?? [], toPods ? context : undefined);

  const changed = service?.ports.find((mapping) => {
    const target = context.declared.find(({ name }) => name === mapping.targetPort)?.port ?? mapping.targetPort;
    const used = ports !== "all" && ports.some((port) => port.port === target && port.protocol === protocolOf(mapping));
    return used && typeof target === "number" && target !== mapping.port;
  });
  const translation = changed && `${destination?.namespace}/${service?.name}: ${changed.port} to ${changed.targetPort}`;
  return { ports, portTranslation: translation };
}
