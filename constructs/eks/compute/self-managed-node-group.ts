import { AutoscalingGroup } from "@cdktf/provider-aws/lib/autoscaling-group";
import { DataAwsSsmParameter } from "@cdktf/provider-aws/lib/data-aws-ssm-parameter";
import { EksAccessEntry } from "@cdktf/provider-aws/lib/eks-access-entry";
import { IamInstanceProfile } from "@cdktf/provider-aws/lib/iam-instance-profile";
import { type TerraformResource, Token } from "cdktf";
import type { Construct } from "constructs";
import { declare } from "../../terraform/declare";
import type { Role } from "../identity/role";
import { hold } from "../live-cluster";
import { subnetIds } from "../network/layout";
import { declareLaunchTemplate, type NodeEnvironment } from "./launch-template";
import type { NodeGroupSpec } from "./node-group-spec";
import { imageParameter } from "./node-image";
import type { JoinSettings } from "./user-data";

/** What lets a self-managed node into the cluster. */
export interface Admission {
  readonly join: JoinSettings;
  readonly instanceProfileArn: string;
  readonly accessEntry: TerraformResource;
}

export function declareAdmission(scope: Construct, clusterName: string, join: JoinSettings, role: Role): Admission {
  const address = [clusterName, "self-managed-nodes"];
  const dependsOn = role.resources;
  const profile = declare(scope, IamInstanceProfile, address, { name: role.name, role: role.name, dependsOn });
  const entry = { clusterName: join.name, principalArn: role.arn, type: "EC2_LINUX", dependsOn };
  return { join, instanceProfileArn: profile.arn, accessEntry: declare(scope, EksAccessEntry, address, entry) };
}

export function declareSelfManagedNodeGroup(
  scope: Construct,
  group: NodeGroupSpec,
  environment: NodeEnvironment,
  { join, instanceProfileArn, accessEntry }: Admission,
): TerraformResource {
  const { clusterName } = environment;
  const address = [clusterName, group.name];
  const parameter = imageParameter(group.image, group.version, group.release);
  const newest = declare(scope, DataAwsSsmParameter, address, { name: parameter }).insecureValue;
  const template = declareLaunchTemplate(scope, group, environment, {
    join,
    imageId: hold(scope, [...address, "image"], newest, parameter),
    iamInstanceProfile: { arn: instanceProfileArn },
  });
  return declare(scope, AutoscalingGroup, address, {
    namePrefix: `${clusterName}-${group.name}-`,
    minSize: group.min,
    maxSize: group.max,
    // Left out, it stays what the autoscaler made it, and AWS brings it within new bounds.
    desiredCapacity: group.autoscaled ? undefined : group.min,
    vpcZoneIdentifier: subnetIds(environment.vpc, "private", group.zones),
    // Rebalancing would end nodes that nothing has drained.
    suspendedProcesses: ["AZRebalance"],
    mixedInstancesPolicy: {
      launchTemplate: {
        launchTemplateSpecification: { launchTemplateId: template.id, version: Token.asString(template.latestVersion) },
        override: group.instanceTypes.map((instanceType) => ({ instanceType })),
      },
      instancesDistribution: {
        onDemandPercentageAboveBaseCapacity: group.spot ? 0 : 100,
        spotAllocationStrategy: "price-capacity-optimized",
      },
    },
    instanceRefresh: {
      strategy: "Rolling",
      preferences: { minHealthyPercentage: 100, maxHealthyPercentage: 110, instanceWarmup: "180" },
    },
    tag: Object.entries(groupTags(clusterName, group)).map(([key, value]) => ({
      key,
      value,
      propagateAtLaunch: key.startsWith("kubernetes.io/"),
    })),
    dependsOn: [...environment.prerequisites, accessEntry],
  });
}

function groupTags(clusterName: string, { autoscaled, labels, taints }: NodeGroupSpec): Record<string, string> {
  // The autoscaler finds the group by the first two, and learns from the rest what an empty group's nodes would be.
  const forAutoscaler = [
    ["enabled", "true"],
    [clusterName, "owned"],
    ...Object.entries(labels).map(([key, value]) => [`node-template/label/${key}`, value]),
    ...taints.map(({ key, value, effect }) => [`node-template/taint/${key}`, `${value}:${effect}`]),
  ].map(([key, value]) => [`k8s.io/cluster-autoscaler/${key}`, value]);
  return { [`kubernetes.io/cluster/${clusterName}`]: "owned", ...(autoscaled && Object.fromEntries(forAutoscaler)) };
}
