import { CloudwatchLogGroup } from "@cdktf/provider-aws/lib/cloudwatch-log-group";
import { EksCluster as AwsEksCluster } from "@cdktf/provider-aws/lib/eks-cluster";
import { KmsAlias } from "@cdktf/provider-aws/lib/kms-alias";
import { KmsKey } from "@cdktf/provider-aws/lib/kms-key";
import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import type { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { declare } from "../terraform/declare";
import { checked, hasToken, InputError } from "../terraform/errors";
import { arnOf, AwsStack } from "./account";
import { actionsOf, policyDocument, trustService } from "./identity/policy";
import { declareRole } from "./identity/role";
import { checkCidrs, overlaps, parseNetwork } from "./network/address-plan";
import { subnetIds, type VpcLayout } from "./network/layout";
import { declareRule } from "./network/security-groups";

export interface ControlPlaneProps {
  /** The Kubernetes version, such as `1.34`. Raise it one minor version at a time. */
  readonly version: string;
  /** A `Vpc` or an `ExistingVpc`. It also decides between IPv4 and IPv6. */
  readonly vpc: VpcLayout;
  /** Who may reach the API server from the internet. @default nobody: there is no public endpoint */
  readonly publicAccessCidrs?: readonly string[];
  /** Who else may reach the private endpoint, such as a VPN or a peered VPC. @default only the VPC's main range */
  readonly privateAccessCidrs?: readonly string[];
  /** The range of Service addresses, on IPv4. Changing it replaces the cluster. @default "172.20.0.0/16" */
  readonly serviceCidr?: string;
  /** Encrypts the API's data and the logs. Its policy must let CloudWatch Logs use it. @default a new, rotated key */
  readonly kmsKeyArn?: string;
  /** How long API, audit and authenticator logs are kept: one of CloudWatch's periods. @default 365 */
  readonly logRetentionDays?: number;
  /** AWS refuses to delete the cluster, whoever asks, until a deploy has turned this off. @default true */
  readonly deletionProtection?: boolean;
}

export interface ControlPlane {
  readonly resource: AwsEksCluster;
  readonly securityGroupId: string;
  readonly kmsKeyArn: string;
  readonly serviceCidr: string;
}

const RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

function checkProps(props: ControlPlaneProps, serviceCidr: string): void {
  checkCidrs("publicAccessCidrs", props.publicAccessCidrs);
  checkCidrs("privateAccessCidrs", props.privateAccessCidrs);
  if (props.logRetentionDays !== undefined && !RETENTION_DAYS.includes(props.logRetentionDays)) {
    throw new InputError(`logRetentionDays is ${props.logRetentionDays}. Use one of ${RETENTION_DAYS.join(", ")}.`);
  }
  if (props.vpc.ipFamily === "ipv6") {
    if (props.serviceCidr !== undefined) throw new InputError("serviceCidr is chosen by EKS on IPv6. Remove it.");
    return;
  }
  parseNetwork("serviceCidr", serviceCidr, 12, 24);
  const clash = props.vpc.ipv4Cidrs.find((cidr) => !hasToken(cidr) && overlaps(cidr, serviceCidr));
  if (clash !== undefined) {
    throw new InputError(`serviceCidr "${serviceCidr}" overlaps the VPC's ${clash}. Use one such as "10.100.0.0/16".`);
  }
}

/** The policy names the account, never the caller, so that it is the same whoever plans. */
function declareKey(scope: Construct, name: string, logGroupName: string): KmsKey {
  const { account } = AwsStack.of(scope);
  const key = declare(scope, KmsKey, [name], {
    description: `EKS cluster ${name}`,
    enableKeyRotation: true,
    policy: policyDocument([
      { principal: { AWS: arnOf(account, "iam", "root") }, actions: ["kms:*"], resources: ["*"] },
      {
        principal: { Service: `logs.${account.region}.amazonaws.com` },
        actions: actionsOf("kms", "Encrypt", "Decrypt", "ReEncrypt*", "GenerateDataKey*", "DescribeKey"),
        resources: ["*"],
        conditions: {
          ArnEquals: { "kms:EncryptionContext:aws:logs:arn": arnOf(account, "logs", `log-group:${logGroupName}`) },
        },
      },
    ]),
  });
  declare(scope, KmsAlias, [name], { name: `alias/eks/${name}`, targetKeyId: key.keyId });
  return key;
}

function declareSecurityGroup(scope: Construct, name: string, { vpc, privateAccessCidrs }: ControlPlaneProps): string {
  const { id } = declare(scope, SecurityGroup, [name, "control-plane"], {
    namePrefix: `${name}-control-plane-`,
    description: `API server of ${name}`,
    vpcId: vpc.vpcId,
    tags: { Name: `${name}-control-plane` },
  });
  const [main] = vpc.ipv4Cidrs;
  for (const cidr of new Set([...(main === undefined ? [] : [main]), ...(privateAccessCidrs ?? [])])) {
    declareRule(scope, "ingress", [name, "control-plane", cidr === main ? "vpc" : cidr], id, { cidr }, { port: 443 });
  }
  return id;
}

export function declareControlPlane(scope: Construct, name: string, props: ControlPlaneProps): ControlPlane {
  const { vpc, publicAccessCidrs, serviceCidr = "172.20.0.0/16" } = props;
  checked(scope, () => checkProps(props, serviceCidr));
  const ipv6 = vpc.ipFamily === "ipv6";
  const data: TerraformResource[] = [];

  const logGroupName = `/aws/eks/${name}/cluster`;
  let { kmsKeyArn } = props;
  if (kmsKeyArn === undefined) {
    const key = declareKey(scope, name, logGroupName);
    data.push(key);
    kmsKeyArn = key.arn;
  }
  // If EKS gets there first, it makes a group that is unencrypted and never expires.
  const logs = declare(scope, CloudwatchLogGroup, [name], {
    name: logGroupName,
    retentionInDays: props.logRetentionDays ?? 365,
    kmsKeyId: kmsKeyArn,
  });
  const role = declareRole(scope, `${name}-control-plane`, [trustService("eks")], {
    // The second gives pods their own interfaces.
    managedPolicies: ["AmazonEKSClusterPolicy", "AmazonEKSVPCResourceController"],
    statements: [
      { actions: actionsOf("kms", "Encrypt", "Decrypt", "ListGrants", "DescribeKey"), resources: [kmsKeyArn] },
    ],
  });
  const securityGroupId = declareSecurityGroup(scope, name, props);

  const resource = declare(scope, AwsEksCluster, [name], {
    name,
    version: props.version,
    roleArn: role.arn,
    vpcConfig: {
      subnetIds: subnetIds(vpc, "control-plane"),
      securityGroupIds: [securityGroupId],
      endpointPrivateAccess: true,
      endpointPublicAccess: publicAccessCidrs !== undefined,
      publicAccessCidrs: publicAccessCidrs && [...publicAccessCidrs],
    },
    kubernetesNetworkConfig: { ipFamily: vpc.ipFamily, serviceIpv4Cidr: ipv6 ? undefined : serviceCidr },
    accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: false },
    // The built-in CNI would run, with policies off, until the managed one replaced it.
    bootstrapSelfManagedAddons: false,
    encryptionConfig: { resources: ["secrets"], provider: { keyArn: kmsKeyArn } },
    enabledClusterLogTypes: ["api", "audit", "authenticator"],
    // Otherwise EKS upgrades the cluster itself when standard support ends.
    upgradePolicy: { supportType: "EXTENDED" },
    deletionProtection: props.deletionProtection ?? true,
    dependsOn: [logs, ...role.resources],
  });
  AwsStack.of(scope).dataGuard.guard(`EksCluster/${name}`, [resource, logs, ...data]);
  return {
    resource,
    securityGroupId,
    kmsKeyArn,
    serviceCidr: ipv6 ? resource.kubernetesNetworkConfig.serviceIpv6Cidr : serviceCidr,
  };
}
