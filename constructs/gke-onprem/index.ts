export type { AddressPool, VirtualAddresses } from "./addresses";
export {
  BareMetalCluster,
  type BareMetalClusterProps,
  type BareMetalManualLb,
  type BareMetalMetalLb,
  type BgpLb,
  type BgpPeer,
  type LocalVolumes,
} from "./bare-metal-cluster";
export { type BareMetalNode, BareMetalNodePool, type BareMetalNodePoolProps } from "./bare-metal-node-pool";
export { connectGateway, type ConnectGatewayProps, type GatewayOptions } from "./connect-gateway";
export { type GoogleProject, GoogleStack, type GoogleStackProps } from "./google-stack";
export type { ClusterId } from "./names";
export type { NodePool, NodePoolProps, NodeTaint } from "./node-pool";
export type { GkeResource, GkeResourceProps } from "./resource";
export type { UserCluster, UserClusterProps } from "./user-cluster";
export {
  type IpBlock,
  type MetalLb,
  type VcenterSettings,
  type VmSize,
  VmwareCluster,
  type VmwareClusterProps,
  type VmwareControlPlane,
  type VmwareManualLb,
} from "./vmware-cluster";
export {
  type VmwareImageType,
  VmwareNodePool,
  type VmwareNodePoolProps,
  type VsphereSettings,
} from "./vmware-node-pool";
