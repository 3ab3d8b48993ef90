import { LaunchTemplate, type LaunchTemplateConfig } from "@cdktf/provider-aws/lib/launch-template";
import type { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { stableName } from "../../terraform/address";
import { declare } from "../../terraform/declare";
import { expression } from "../../terraform/literal";
import { AwsStack } from "../account";
import type { VpcLayout } from "../network/layout";
import type { NodeGroupSpec } from "./node-group-spec";
import { type JoinSettings, userData } from "./user-data";

/** What every kind of node needs from its cluster. */
export interface NodeEnvironment {
  readonly clusterName: string;
  readonly vpc: VpcLayout;
  readonly securityGroupId: string;
  /** What a node cannot become ready without. */
  readonly prerequisites: readonly TerraformResource[];
}

/** `selfManaged` holds what EKS would otherwise supply. */
export function declareLaunchTemplate(
  scope: Construct,
  group: NodeGroupSpec,
  { clusterName, securityGroupId }: NodeEnvironment,
  selfManaged?: { join: JoinSettings } & Pick<LaunchTemplateConfig, "imageId" | "iamInstanceProfile">,
): LaunchTemplate {
  const stack = AwsStack.of(scope);
  const address = [clusterName, group.name];
  const text = userData(group, selfManaged?.join);
  // Through a local, because cdktf's functions do not keep their arguments as text.
  const local = stableName([...address, "user-data"]);
  if (text !== undefined) stack.addBlock(["locals", local], text);

  // Bottlerocket keeps the system on a small first disk, and everything else on a second.
  const disks: [string, number][] =
    group.image.os === "bottlerocket"
      ? [
          ["/dev/xvda", 4],
          ["/dev/xvdb", group.diskSizeGib],
        ]
      : [["/dev/xvda", group.diskSizeGib]];
  return declare(scope, LaunchTemplate, address, {
    namePrefix: `${clusterName}-${group.name}-`,
    updateDefaultVersion: true,
    imageId: selfManaged?.imageId,
    iamInstanceProfile: selfManaged?.iamInstanceProfile,
    userData: text === undefined ? undefined : expression(`base64encode(local.${local})`),
    vpcSecurityGroupIds: [securityGroupId],
    // One hop keeps the node's credentials from every pod that is not on the host's network.
    metadataOptions: { httpEndpoint: "enabled", httpTokens: "required", httpPutResponseHopLimit: 1 },
    blockDeviceMappings: disks.map(([deviceName, volumeSize]) => ({
      deviceName,
      ebs: { volumeSize, volumeType: "gp3", encrypted: "true", deleteOnTermination: "true" },
    })),
    // The provider's default tags stop at the template.
    tagSpecifications: ["instance", "volume"].map((resourceType) => ({
      resourceType,
      tags: { ...stack.tags, Name: `${clusterName}-${group.name}` },
    })),
  });
}
