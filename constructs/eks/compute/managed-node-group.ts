import { EksNodeGroup } from "@cdktf/provider-aws/lib/eks-node-group";
import { type TerraformResource, Token } from "cdktf";
import type { Construct } from "constructs";
import { resourceAddress } from "../../terraform/address";
import { declare } from "../../terraform/declare";
import { expression } from "../../terraform/literal";
import type { Role } from "../identity/role";
import type { LiveCluster } from "../live-cluster";
import { subnetIds } from "../network/layout";
import { declareLaunchTemplate, type NodeEnvironment } from "./launch-template";
import type { NodeGroupSpec } from "./node-group-spec";
import { amiTypeOf } from "./node-image";

const EFFECTS = { NoSchedule: "NO_SCHEDULE", PreferNoSchedule: "PREFER_NO_SCHEDULE", NoExecute: "NO_EXECUTE" };

export function declareManagedNodeGroup(
  scope: Construct,
  group: NodeGroupSpec,
  environment: NodeEnvironment,
  role: Role,
  live: LiveCluster,
): TerraformResource {
  const { name, min, max } = group;
  const template = declareLaunchTemplate(scope, group, environment);
  const templateVersion = `${resourceAddress(template)}.latest_version`;
  const desiredSize = group.autoscaled ? Token.asNumber(live.sizeWithin(name, min, max)) : min;
  return declare(scope, EksNodeGroup, [environment.clusterName, name], {
    clusterName: environment.clusterName,
    // A replacement needs a name of its own, to be ready before the old group drains.
    nodeGroupNamePrefix: `${name}-`,
    nodeRoleArn: role.arn,
    subnetIds: subnetIds(environment.vpc, "private", group.zones),
    version: group.version,
    releaseVersion: group.release,
    amiType: amiTypeOf(group.image),
    instanceTypes: [...group.instanceTypes],
    capacityType: group.spot ? "SPOT" : "ON_DEMAND",
    launchTemplate: { id: template.id, version: expression(templateVersion) },
    scalingConfig: { minSize: min, maxSize: max, desiredSize },
    updateConfig: { maxUnavailablePercentage: 25 },
    labels: group.labels,
    taint: group.taints.map(({ key, value, effect }) => ({ key, value: value || undefined, effect: EFFECTS[effect] })),
    dependsOn: [...environment.prerequisites, ...role.resources],
    lifecycle: {
      createBeforeDestroy: true,
      // The provider rolls out a new template without naming a version, which EKS takes as "the newest".
      replaceTriggeredBy: group.pinned ? [templateVersion] : undefined,
    },
  });
}
