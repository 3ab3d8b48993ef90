import { DefaultSecurityGroup } from "@cdktf/provider-aws/lib/default-security-group";
import { EgressOnlyInternetGateway } from "@cdktf/provider-aws/lib/egress-only-internet-gateway";
import { Eip } from "@cdktf/provider-aws/lib/eip";
import { InternetGateway } from "@cdktf/provider-aws/lib/internet-gateway";
import { NatGateway } from "@cdktf/provider-aws/lib/nat-gateway";
import { Route, type RouteConfig } from "@cdktf/provider-aws/lib/route";
import { RouteTable } from "@cdktf/provider-aws/lib/route-table";
import { RouteTableAssociation } from "@cdktf/provider-aws/lib/route-table-association";
import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { Subnet } from "@cdktf/provider-aws/lib/subnet";
import { Vpc as AwsVpc } from "@cdktf/provider-aws/lib/vpc";
import { VpcEndpoint } from "@cdktf/provider-aws/lib/vpc-endpoint";
import { VpcIpv4CidrBlockAssociation } from "@cdktf/provider-aws/lib/vpc-ipv4-cidr-block-association";
import { Fn, type TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { checkName } from "../../cluster/names";
import { declare } from "../../terraform/declare";
import { checked } from "../../terraform/errors";
import { AwsStack } from "../account";
import { type IpFamily, type PlannedSubnet, planSubnets, type SubnetTier } from "./address-plan";
import { subnetsOf, type VpcLayout, type VpcSubnet } from "./layout";
import { declareRule } from "./security-groups";

export interface VpcProps {
  /** Part of its resources' addresses: changing it replaces them. @default the construct's id */
  readonly name?: string;
  /** Two or more, such as `eu-west-1a`. A cluster's control plane stays in the zones that it was made in. */
  readonly zones: readonly string[];
  /** From /16 to /20. Changing it replaces the VPC. @default "10.0.0.0/16" */
  readonly cidr?: string;
  /** With `ipv6`, pods and Services have only IPv6, and reach IPv4 hosts through NAT64. @default "ipv4" */
  readonly ipFamily?: IpFamily;
  /** A second range, such as `100.64.0.0/16`, that pods take their addresses from. @default pods share the nodes' */
  readonly podCidr?: string;
  /** `single` costs less, but all zones lose the internet when the first one fails. @default "per-zone" */
  readonly natGateways?: "per-zone" | "single";
}

/** The load balancer controller finds subnets by these. */
const TIER_TAGS: Partial<Record<SubnetTier, Record<string, string>>> = {
  public: { "kubernetes.io/role/elb": "1" },
  private: { "kubernetes.io/role/internal-elb": "1" },
};

/** A VPC for a cluster. Each zone has subnets for nodes, for load balancers and for the control plane. */
export class Vpc extends Construct implements VpcLayout {
  /** The name that its resources are named after. */
  readonly name: string;
  readonly vpcId: string;
  readonly ipFamily: IpFamily;
  readonly ipv4Cidrs: readonly string[];
  readonly subnets: readonly VpcSubnet[];
  readonly routes: TerraformResource[] = [];
  /** The addresses that the outside world sees traffic come from. */
  readonly natAddresses: string[] = [];
  /** What this makes is paid for by the hour, so it waits until something needs it. */
  private readonly stsEndpoint: () => readonly string[];
  private stsRanges?: readonly string[];

  constructor(scope: Construct, id: string, props: VpcProps) {
    super(scope, id);
    const { region } = AwsStack.of(this).account;
    const { name = id, cidr = "10.0.0.0/16", ipFamily = "ipv4", podCidr } = props;
    this.name = name;
    this.ipFamily = ipFamily;
    checked(this, () => checkName("name", name, "label"));
    const plan = checked(this, () => planSubnets(region, props.zones, cidr, podCidr)) ?? [];
    this.ipv4Cidrs = plan.length === 0 ? [] : [cidr, ...(podCidr === undefined ? [] : [podCidr])];

    const vpc = declare(this, AwsVpc, [name], {
      cidrBlock: cidr,
      assignGeneratedIpv6CidrBlock: ipFamily === "ipv6",
      // The private endpoint's name resolves only with these.
      enableDnsHostnames: true,
      enableDnsSupport: true,
      tags: { Name: name },
    });
    this.vpcId = vpc.id;
    // With no rules, whatever is started without a security group reaches nothing.
    declare(this, DefaultSecurityGroup, [name], { vpcId: vpc.id });
    const podRange =
      podCidr === undefined
        ? undefined
        : declare(this, VpcIpv4CidrBlockAssociation, [name, "pods"], { vpcId: vpc.id, cidrBlock: podCidr });
    const forEndpoints = plan.filter(({ tier }) => tier === "endpoints");
    this.subnets = plan.filter((s) => !forEndpoints.includes(s)).map((s) => this.declareSubnet(s, vpc, podRange));
    this.stsEndpoint = () =>
      this.declareStsEndpoint(
        region,
        forEndpoints.map((s) => this.declareSubnet(s, vpc)),
      );

    const tables = this.routePrivateSubnets(this.routePublicSubnets(), props.natGateways === "single");
    // Image layers come from S3. This keeps them off the NAT gateways, which charge by the byte.
    declare(this, VpcEndpoint, [name, "s3"], {
      ...this.named("s3"),
      serviceName: `com.amazonaws.${region}.s3`,
      routeTableIds: tables,
    });
  }

  stsCidrs(): readonly string[] | undefined {
    return this.ipFamily === "ipv4" ? (this.stsRanges ??= this.stsEndpoint()) : undefined;
  }

  /** The CNI cannot filter by host name. In subnets of its own, STS has addresses that a policy can name. */
  private declareStsEndpoint(region: string, subnets: readonly VpcSubnet[]): string[] {
    const address = [this.name, "sts"];
    const group = {
      ...this.named("sts"),
      namePrefix: `${this.name}-sts-`,
      description: `STS endpoint of ${this.name}`,
    };
    const { id } = declare(this, SecurityGroup, address, group);
    for (const cidr of this.ipv4Cidrs) declareRule(this, "ingress", [...address, cidr], id, { cidr }, { port: 443 });
    declare(this, VpcEndpoint, address, {
      ...this.named("sts"),
      serviceName: `${region.startsWith("cn-") ? "cn." : ""}com.amazonaws.${region}.sts`,
      vpcEndpointType: "Interface",
      privateDnsEnabled: true,
      subnetIds: subnets.map((subnet) => subnet.id),
      securityGroupIds: [id],
    });
    return subnets.map(({ cidr }) => cidr);
  }

  private named(...parts: string[]): { vpcId: string; tags: Record<string, string> } {
    return { vpcId: this.vpcId, tags: { Name: [this.name, ...parts].join("-") } };
  }

  private declareSubnet(planned: PlannedSubnet, vpc: AwsVpc, podRange?: TerraformResource): VpcSubnet {
    const { tier, zone, cidr } = planned;
    const ipv6Cidr = this.ipFamily === "ipv6" ? Fn.cidrsubnet(vpc.ipv6CidrBlock, 8, planned.ipv6Index) : undefined;
    const subnet = declare(this, Subnet, [this.name, tier, zone], {
      vpcId: vpc.id,
      availabilityZone: zone,
      cidrBlock: cidr,
      ...(ipv6Cidr && { ipv6CidrBlock: ipv6Cidr, assignIpv6AddressOnCreation: true, enableDns64: tier === "private" }),
      tags: { ...this.named(tier, zone).tags, ...TIER_TAGS[tier] },
      dependsOn: tier === "pods" && podRange ? [podRange] : undefined,
    });
    return { tier, zone, id: subnet.id, cidr: ipv6Cidr ?? cidr };
  }

  private routePublicSubnets(): TerraformResource {
    const gateway = declare(this, InternetGateway, [this.name], this.named());
    this.declareTable(["public"], subnetsOf(this, "public"), {
      ipv4: { destinationCidrBlock: "0.0.0.0/0", gatewayId: gateway.id },
      ...(this.ipFamily === "ipv6" && { ipv6: { destinationIpv6CidrBlock: "::/0", gatewayId: gateway.id } }),
    });
    return gateway;
  }

  private routePrivateSubnets(internetGateway: TerraformResource, singleNat: boolean): string[] {
    const egressOnly =
      this.ipFamily === "ipv6" ? declare(this, EgressOnlyInternetGateway, [this.name], this.named()) : undefined;
    let shared: string | undefined;
    return subnetsOf(this, "public").map((publicSubnet) => {
      const { zone } = publicSubnet;
      const natGatewayId = shared ?? this.declareNat(publicSubnet, internetGateway);
      if (singleNat) shared = natGatewayId;
      const behindNat = [...subnetsOf(this, "private"), ...subnetsOf(this, "pods")].filter((s) => s.zone === zone);
      return this.declareTable(["private", zone], behindNat, {
        ipv4: { destinationCidrBlock: "0.0.0.0/0", natGatewayId },
        ...(egressOnly && {
          ipv6: { destinationIpv6CidrBlock: "::/0", egressOnlyGatewayId: egressOnly.id },
          nat64: { destinationIpv6CidrBlock: "64:ff9b::/96", natGatewayId },
        }),
      });
    });
  }

  private declareNat({ zone, id }: VpcSubnet, internetGateway: TerraformResource): string {
    const common = { tags: this.named(zone).tags, dependsOn: [internetGateway] };
    const address = declare(this, Eip, [this.name, zone], { domain: "vpc", ...common });
    this.natAddresses.push(address.publicIp);
    return declare(this, NatGateway, [this.name, zone], { subnetId: id, allocationId: address.id, ...common }).id;
  }

  private declareTable(
    parts: string[],
    subnets: readonly VpcSubnet[],
    routes: Record<string, Omit<RouteConfig, "routeTableId">>,
  ): string {
    const routeTableId = declare(this, RouteTable, [this.name, ...parts], this.named(...parts)).id;
    for (const [kind, route] of Object.entries(routes)) {
      this.routes.push(declare(this, Route, [this.name, ...parts, kind], { routeTableId, ...route }));
    }
    for (const { tier, zone, id } of subnets) {
      this.routes.push(declare(this, RouteTableAssociation, [this.name, tier, zone], { routeTableId, subnetId: id }));
    }
    return routeTableId;
  }
}
