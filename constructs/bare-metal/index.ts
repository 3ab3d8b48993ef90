export type * from "./host-settings";
export { K0sCluster } from "./k0s-cluster";
export type * from "./props";
