export { type AwsAccount, AwsStack, type AwsStackProps } from "./account";
export type { AddonProps, Addons } from "./addons/managed-addons";
export type { VpcCniLogLevel, VpcCniSettings } from "./addons/vpc-cni";
export { AwsBootstrap, type AwsBootstrapProps, type GitHubTrust, type TerraformCloudTrust } from "./bootstrap";
export { EksCluster, type EksClusterProps } from "./cluster";
export type { FargateProfileProps } from "./compute/fargate";
export type { NodeGroupProps, NodeOs, NodeTaint } from "./compute/node-group-props";
export { eksAuth } from "./connection";
export type { ControlPlaneProps } from "./control-plane";
export type { AccessEntry } from "./identity/access-entries";
export type { PolicyConditions, PolicyStatement } from "./identity/policy";
export type { Permissions } from "./identity/role";
export { WorkloadIdentity, type WorkloadIdentityProps } from "./identity/workload-identity";
export type { IpFamily, SubnetTier } from "./network/address-plan";
export { ExistingVpc, type ExistingVpcProps, type SubnetIds } from "./network/existing-vpc";
export type { VpcLayout, VpcSubnet } from "./network/layout";
export {
  NodeSecurityGroup,
  type NodeSecurityGroupProps,
  type SecurityGroupPeer,
  type SecurityGroupTraffic,
} from "./network/security-groups";
export { Vpc, type VpcProps } from "./network/vpc";
export type { PlatformChart, PlatformChartName } from "./platform/charts";
export { EksPlatform, type EksPlatformProps } from "./platform/platform";
