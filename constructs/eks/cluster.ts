import { IamOpenidConnectProvider } from "@cdktf/provider-aws/lib/iam-openid-connect-provider";
import { Fn, TerraformOutput, type TerraformResource } from "cdktf";
import { Construct } from "constructs";
import type { Cluster } from "../cluster/cluster";
import { checkName } from "../cluster/names";
import { declare } from "../terraform/declare";
import { checked, InputError, reportError } from "../terraform/errors";
import { perApp } from "../terraform/per-app";
import { arnOf, type AwsAccount, AwsStack } from "./account";
import { type Addons, ManagedAddons } from "./addons/managed-addons";
import { vpcCniProblems, type VpcCniSettings, vpcCniValues } from "./addons/vpc-cni";
import { declareFargateProfiles, type FargateProfileProps } from "./compute/fargate";
import type { NodeGroupProps } from "./compute/node-group-props";
import { isGeneral, type NodeGroupSpec, nodeGroupSpec } from "./compute/node-group-spec";
import { declareNodeGroups } from "./compute/node-groups";
import { eksAuth } from "./connection";
import { type ControlPlane, type ControlPlaneProps, declareControlPlane } from "./control-plane";
import { type AccessEntry, declareAccess } from "./identity/access-entries";
import { LiveCluster } from "./live-cluster";
import { subnetsOf, type VpcLayout } from "./network/layout";
import { NodeSecurityGroup } from "./network/security-groups";
import { declareRegistry } from "./registry";
import { minorOf } from "./versions";

export interface EksClusterProps extends ControlPlaneProps {
  /** At most 32 characters. Its IAM roles are named after it. Changing it replaces the cluster. @default the construct's id */
  readonly name?: string;
  /** ARNs of the roles or users with full access, among them whoever deploys to it. Its creator gets none otherwise. */
  readonly admins: readonly string[];
  /** Lesser access for others. @default none */
  readonly access?: readonly AccessEntry[];
  /** By name. At least one must have no taint and a minimum above zero, for CoreDNS and the controllers. */
  readonly nodeGroups: Readonly<Record<string, NodeGroupProps>>;
  /** By name. @default none */
  readonly fargateProfiles?: Readonly<Record<string, FargateProfileProps>>;
  /** @default policies enforced, and otherwise the add-on's defaults */
  readonly vpcCni?: VpcCniSettings;
  /**
   * Moves the add-ons that have no `version` to EKS's defaults for this Kubernetes version. Raise it in a deploy
   * after the one that raises `version`.
   * @default they stay at the versions that they were installed with
   */
  readonly addonsVersion?: string;
  /** Settings of the built-in add-ons, and further add-ons. @default VPC CNI, kube-proxy, CoreDNS, EBS CSI, Pod Identity */
  readonly addons?: Addons;
  /** ECR repositories, each made as `<cluster>/<name>`, for the images that the stacks build. @default none */
  readonly repositories?: readonly string[];
  /** What images are built for. @default that of the node groups with no taint, if they agree */
  readonly architecture?: "amd64" | "arm64";
}

const clustersOf = perApp(() => new Map<string, EksCluster>());

/** An EKS cluster with its nodes and add-ons. Give it to a `KubernetesStack` as its `cluster`. */
export class EksCluster extends Construct {
  /** Its name in EKS. */
  readonly name: string;
  /** Its ARN. */
  readonly arn: string;
  /** Its Kubernetes version. */
  readonly version: string;
  /** The account and region that it is in. */
  readonly account: AwsAccount;
  /** Its network. */
  readonly vpc: VpcLayout;
  /** The security group of its nodes and pods, to which you can add rules. */
  readonly nodeSecurityGroup: NodeSecurityGroup;
  /** The connection and profile, as plain data. */
  readonly cluster: Cluster;
  /** @internal */
  readonly nodeGroups: readonly NodeGroupSpec[];
  /** @internal */
  readonly fargateProfiles: readonly FargateProfileProps[];
  /** @internal */
  readonly controlPlane: ControlPlane;
  private oidc?: { readonly providerArn: string; readonly issuer: string };

  constructor(scope: Construct, id: string, props: EksClusterProps) {
    super(scope, id);
    const { name = id, version, vpc } = props;
    this.name = name;
    this.version = version;
    this.vpc = vpc;
    this.account = AwsStack.of(this).account;
    this.arn = arnOf(this.account, "eks", `cluster/${name}`);
    this.fargateProfiles = Object.values(props.fargateProfiles ?? {});
    checked(this, () => this.claimName());
    checked(this, () => minorOf("version", version));

    this.controlPlane = declareControlPlane(this, name, props);
    const { resource, serviceCidr } = this.controlPlane;
    declareAccess(this, { name, id: resource.name }, props.admins, props.access ?? []);
    this.nodeSecurityGroup = new NodeSecurityGroup(this, "node-security-group", {
      clusterName: name,
      vpcId: vpc.vpcId,
      ipFamily: vpc.ipFamily,
      controlPlaneSecurityGroupId: this.controlPlane.securityGroupId,
    });
    this.nodeGroups = this.specsOf(props);
    this.declareCompute(props);

    const registry = declareRegistry(this, name, props.repositories ?? [], this.controlPlane.kmsKeyArn);
    const ipv6 = vpc.ipFamily === "ipv6";
    // The policy agent sees a packet before its Service address is translated.
    const kubernetesService = ipv6 ? `${Fn.cidrhost(serviceCidr, 1)}/128` : firstHost(serviceCidr);
    const interfaces = subnetsOf(vpc, "control-plane").map(({ cidr }) => cidr);
    this.cluster = {
      name,
      connection: {
        auth: eksAuth(this.account, name),
        endpoint: resource.endpoint,
        caBundle: Fn.base64decode(resource.certificateAuthority.get(0).data),
      },
      network: {
        ...(props.vpcCni?.enforcePolicies === false
          ? { cni: "none", acceptUnenforcedPolicies: true }
          : { cni: "aws-vpc-cni" }),
        apiServer: { addresses: [kubernetesService, ...interfaces], ports: [443], callers: { addresses: interfaces } },
      },
      registry,
      architecture: props.architecture ?? checked(this, () => this.commonArchitecture()),
    };
    declare(this, TerraformOutput, [name, "kubeconfig-command"], {
      value: `aws eks update-kubeconfig --region ${this.account.region} --name ${name}`,
    });
  }

  /** The cluster as an IAM identity provider, for IRSA. It is made on first use. @internal */
  get oidcProvider(): { readonly providerArn: string; readonly issuer: string } {
    if (this.oidc) return this.oidc;
    const url = this.controlPlane.resource.identity.get(0).oidc.get(0).issuer;
    const provider = declare(this, IamOpenidConnectProvider, [this.name], { url, clientIdList: ["sts.amazonaws.com"] });
    return (this.oidc = { providerArn: provider.arn, issuer: Fn.trimprefix(url, "https://") });
  }

  private claimName(): void {
    checkName("name", this.name, "label", 32);
    const first = clustersOf(this).get(this.name);
    if (first)
      throw new InputError(`[${first.node.path}] is also called "${this.name}". Give each cluster its own name.`);
    clustersOf(this).set(this.name, this);
  }

  private specsOf({ nodeGroups, vpcCni }: EksClusterProps): NodeGroupSpec[] {
    const context = {
      version: this.version,
      zones: subnetsOf(this.vpc, "private").map(({ zone }) => zone),
      prefixDelegation: this.vpc.ipFamily === "ipv6" || vpcCni?.prefixDelegation === true,
      podSubnets: subnetsOf(this.vpc, "pods").length > 0,
    };
    const specs = Object.entries(nodeGroups).map(([name, group]) =>
      checked(new Construct(this, `nodeGroups.${name}`), () => nodeGroupSpec(name, group, context)),
    );
    if (specs.every((spec) => spec !== undefined && !(isGeneral(spec) && spec.min > 0))) {
      reportError(this, "CoreDNS would have nowhere to run. Add a node group with no taint and at least one node.");
    }
    return specs.filter((spec) => spec !== undefined);
  }

  private declareCompute(props: EksClusterProps): void {
    const { name: clusterName, version, vpc } = this;
    const { resource, serviceCidr } = this.controlPlane;
    const { securityGroupId, rules } = this.nodeSecurityGroup;
    const ipv6 = vpc.ipFamily === "ipv6";
    const cni = {
      ipv6,
      region: this.account.region,
      podSubnetIds: Object.fromEntries(subnetsOf(vpc, "pods").map(({ zone, id }) => [zone, id])),
      nodeSecurityGroupId: securityGroupId,
    };
    for (const problem of vpcCniProblems(props.vpcCni ?? {}, cni)) reportError(this, problem);

    const live = new LiveCluster(this, clusterName);
    const addons = new ManagedAddons(this, props.addons ?? {}, {
      clusterName,
      version,
      addonsVersion: props.addonsVersion,
      oldestNodes: this.nodeGroups.map((group) => group.version).toSorted()[0] ?? version,
      ipv6,
      vpcCniValues: vpcCniValues(props.vpcCni ?? {}, cni),
      live,
    });
    // A VPC in another stack is complete before this one starts.
    const routes = vpc.routes.filter((route) => route.cdktfStack === resource.cdktfStack);
    const prerequisites: TerraformResource[] = [...addons.beforeNodes(resource), ...rules, ...routes];
    const environment = { clusterName, vpc, securityGroupId, prerequisites };
    const join = {
      name: resource.name,
      endpoint: resource.endpoint,
      certificateAuthority: resource.certificateAuthority.get(0).data,
      serviceCidr,
      dnsAddress: Fn.cidrhost(serviceCidr, 10),
    };
    addons.afterNodes(declareNodeGroups(this, this.nodeGroups, environment, join, live));
    declareFargateProfiles(this, props.fargateProfiles ?? {}, environment, resource.vpcConfig.clusterSecurityGroupId);
  }

  private commonArchitecture(): "amd64" | "arm64" | undefined {
    const [first, ...others] = new Set(this.nodeGroups.filter(isGeneral).map(({ image }) => image.architecture));
    if (others.length === 0) return first;
    throw new InputError(
      "Node groups with no taint mix x86 and Arm, so an image for one may land on the other. " +
        "Taint one kind, or set architecture and place your pods with node selectors.",
    );
  }
}

/** A range of /24 or more starts at a last octet of 0. */
function firstHost(cidr: string): string {
  return cidr.replace(/\.0\/\d+$/, ".1/32");
}
