export { CephCluster, type CephClusterProps, type CephResources } from "./cluster";
export type { CephDevice, CephDeviceSet, CephStorage } from "./disks";
export { type RookChartSettings, RookOperator, type RookOperatorProps } from "./operator";
export type { CephPlacement } from "./placement";
export type { FailureDomain, Replication } from "./redundancy";
export {
  CephBlockStorage,
  type CephBlockStorageProps,
  CephFileStorage,
  type CephFileStorageProps,
  type CephStorageClassProps,
} from "./storage-classes";
