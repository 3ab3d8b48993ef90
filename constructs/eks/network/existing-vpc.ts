import { DataAwsSubnet } from "@cdktf/provider-aws/lib/data-aws-subnet";
import { DataAwsVpc } from "@cdktf/provider-aws/lib/data-aws-vpc";
import { Construct } from "constructs";
import { declare } from "../../terraform/declare";
import { checked, reportError } from "../../terraform/errors";
import { sortedEntries } from "../../terraform/plain-data";
import { checkCidrs, type IpFamily, type SubnetTier } from "./address-plan";
import type { VpcLayout, VpcSubnet } from "./layout";

/** Subnet ids by zone: `{ "eu-west-1a": "subnet-0abc" }`. */
export type SubnetIds = Readonly<Record<string, string>>;

export interface ExistingVpcProps {
  /** Such as `vpc-0123456789abcdef0`. */
  readonly vpcId: string;
  /** For nodes, in two or more zones. They need a way to the internet, or VPC endpoints, and NAT64 on IPv6. */
  readonly privateSubnets: SubnetIds;
  /** For internet-facing load balancers, in two or more zones. @default none */
  readonly publicSubnets?: SubnetIds;
  /** For the API server's interfaces. @default the private subnets */
  readonly controlPlaneSubnets?: SubnetIds;
  /** For pods, in every zone that has a private subnet. @default pods share the nodes' */
  readonly podSubnets?: SubnetIds;
  /** The addresses of the VPC's STS endpoint. IRSA identities get egress to them. @default none */
  readonly stsEndpointCidrs?: readonly string[];
  /** @default "ipv4" */
  readonly ipFamily?: IpFamily;
}

/** A VPC that something else manages. Nothing in it is changed. A subnet of another VPC or zone stops the plan. */
export class ExistingVpc extends Construct implements VpcLayout {
  readonly vpcId: string;
  readonly ipFamily: IpFamily;
  readonly ipv4Cidrs: readonly string[];
  readonly subnets: readonly VpcSubnet[];
  readonly routes = [];
  private readonly stsEndpointCidrs?: readonly string[];

  constructor(scope: Construct, id: string, props: ExistingVpcProps) {
    super(scope, id);
    const { vpcId, ipFamily = "ipv4", privateSubnets, podSubnets } = props;
    this.vpcId = vpcId;
    this.stsEndpointCidrs = props.stsEndpointCidrs;
    checked(this, () => checkCidrs("stsEndpointCidrs", props.stsEndpointCidrs));
    this.ipFamily = ipFamily;
    this.ipv4Cidrs = [declare(this, DataAwsVpc, [id], { id: vpcId }).cidrBlock];

    const lookUp = (prop: keyof ExistingVpcProps & `${string}Subnets`, tier: SubnetTier) => {
      const given = props[prop];
      if (given !== undefined && Object.keys(given).length < 2) {
        reportError(this, `${prop} is ${JSON.stringify(given)}. Give subnets in two or more zones.`);
      }
      return sortedEntries(given ?? {}).map(([zone, subnetId]): VpcSubnet => {
        const found = declare(this, DataAwsSubnet, [id, tier, zone], { id: subnetId, vpcId, availabilityZone: zone });
        return { tier, zone, id: subnetId, cidr: ipFamily === "ipv6" ? found.ipv6CidrBlock : found.cidrBlock };
      });
    };
    this.subnets = [
      ...lookUp("privateSubnets", "private"),
      ...lookUp("publicSubnets", "public"),
      ...lookUp("controlPlaneSubnets", "control-plane"),
      ...lookUp("podSubnets", "pods"),
    ];
    for (const zone of Object.keys(privateSubnets).filter((name) => podSubnets && !(name in podSubnets))) {
      reportError(this, `podSubnets has none in ${zone}, so pods there would get no address. Add one.`);
    }
  }

  stsCidrs(): readonly string[] | undefined {
    return this.stsEndpointCidrs;
  }
}
