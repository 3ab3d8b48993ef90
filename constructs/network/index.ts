export { Peer } from "./peer";
export type { AllowOptions, PeerLike, PodOwner, Pods } from "./pods";
export type { Port, Protocol } from "./port";
