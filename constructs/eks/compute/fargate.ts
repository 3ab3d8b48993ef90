import { EksFargateProfile } from "@cdktf/provider-aws/lib/eks-fargate-profile";
import type { Construct } from "constructs";
import { checkLabels, checkName } from "../../cluster/names";
import { declare } from "../../terraform/declare";
import { checked, InputError } from "../../terraform/errors";
import { arnOf, AwsStack } from "../account";
import { trustService } from "../identity/policy";
import { declareRole } from "../identity/role";
import { subnetIds } from "../network/layout";
import { declareRule } from "../network/security-groups";
import type { NodeEnvironment } from "./launch-template";

export interface FargateProfileProps {
  /** One to five. Changing them replaces the profile, and stops its pods. */
  readonly namespaces: readonly string[];
  /** Only pods with all of these labels run on Fargate. @default all pods of the namespaces */
  readonly labels?: Readonly<Record<string, string>>;
  /** Fargate ignores NetworkPolicy: these pods accept traffic from the whole cluster and can call anything. */
  readonly withoutNetworkPolicy: true;
}

function checkProfile(name: string, { namespaces, labels, withoutNetworkPolicy }: FargateProfileProps): void {
  const prop = `fargateProfiles.${name}`;
  checkName("A Fargate profile's name", name, "label");
  if (withoutNetworkPolicy !== true) {
    throw new InputError(`${prop}: Fargate ignores NetworkPolicy. Set withoutNetworkPolicy: true, or use nodes.`);
  }
  if (namespaces.length < 1 || namespaces.length > 5) {
    throw new InputError(`${prop}.namespaces has ${namespaces.length} entries. Give one to five.`);
  }
  for (const namespace of namespaces) checkName(`${prop}.namespaces`, namespace, "label");
  if (namespaces.includes("kube-system")) {
    throw new InputError(`${prop}.namespaces has kube-system, whose controllers need Pod Identity and so nodes.`);
  }
  checkLabels(`${prop}.labels`, labels);
}

/** Fargate pods are in the security group that EKS makes for the cluster: `podSecurityGroupId`. */
export function declareFargateProfiles(
  scope: Construct,
  profiles: Readonly<Record<string, FargateProfileProps>>,
  { clusterName, vpc, securityGroupId, prerequisites }: NodeEnvironment,
  podSecurityGroupId: string,
): void {
  if (Object.keys(profiles).length === 0) return;
  const source = arnOf(AwsStack.of(scope).account, "eks", `fargateprofile/${clusterName}/*`);
  const trust = trustService("eks-fargate-pods", { ArnLike: { "aws:SourceArn": source } });
  const role = declareRole(scope, `${clusterName}-fargate`, [trust], {
    managedPolicies: ["AmazonEKSFargatePodExecutionRolePolicy"],
  });
  const pods = { securityGroupId: podSecurityGroupId };
  declareRule(scope, "ingress", [clusterName, "nodes-from-fargate"], securityGroupId, pods, "all");
  declareRule(scope, "ingress", [clusterName, "fargate-from-nodes"], podSecurityGroupId, { securityGroupId }, "all");

  for (const [name, profile] of Object.entries(profiles)) {
    checked(scope, () => checkProfile(name, profile));
    declare(scope, EksFargateProfile, [clusterName, name], {
      clusterName,
      fargateProfileName: name,
      podExecutionRoleArn: role.arn,
      subnetIds: subnetIds(vpc, "private"),
      selector: profile.namespaces.map((namespace) => ({ namespace, labels: profile.labels })),
      dependsOn: [...prerequisites, ...role.resources],
    });
  }
}
