import type { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { trustService } from "../identity/policy";
import { declareRole, type Role } from "../identity/role";
import type { LiveCluster } from "../live-cluster";
import type { NodeEnvironment } from "./launch-template";
import { declareManagedNodeGroup } from "./managed-node-group";
import type { NodeGroupSpec } from "./node-group-spec";
import { type Admission, declareAdmission, declareSelfManagedNodeGroup } from "./self-managed-node-group";
import type { JoinSettings } from "./user-data";

export function declareNodeGroups(
  scope: Construct,
  groups: readonly NodeGroupSpec[],
  environment: NodeEnvironment,
  join: JoinSettings,
  live: LiveCluster,
): TerraformResource[] {
  const { clusterName } = environment;
  // The CNI has a role of its own, so a node can only join, pull images and pass on its pods' identities.
  const nodeRole = (name: string) =>
    declareRole(scope, `${clusterName}-${name}`, [trustService("ec2")], {
      managedPolicies: ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly"],
    });
  // The two kinds share no role: EKS makes and deletes the access entry of a managed group's.
  let role: Role | undefined;
  let admission: Admission | undefined;
  return groups.map((group) => {
    if (!group.selfManaged)
      return declareManagedNodeGroup(scope, group, environment, (role ??= nodeRole("nodes")), live);
    admission ??= declareAdmission(scope, clusterName, join, nodeRole("self-managed-nodes"));
    return declareSelfManagedNodeGroup(scope, group, environment, admission);
  });
}
