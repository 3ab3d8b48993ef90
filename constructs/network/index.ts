export type { Peers } from "./connect";
export { type EgressRule, type IngressRule, NetworkPolicy, type NetworkPolicyProps } from "./network-policy";
export { Peer, type PeerLike, type PodSelector } from "./peer";
export type { AllowOptions, PodOwner, Pods } from "./pods";
export type { Port, Ports, Protocol } from "./port";
export type { LabelExpression, LabelSelector } from "./selector";
