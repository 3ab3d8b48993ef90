import type { TerraformResource } from "cdktf";
import type { IpFamily, SubnetTier } from "./address-plan";

export interface VpcSubnet {
  /** What it is for. */
  readonly tier: SubnetTier;
  /** Its availability zone. */
  readonly zone: string;
  /** The subnet's id. */
  readonly id: string;
  /** Its range in the VPC's `ipFamily`. */
  readonly cidr: string;
}

/** What a cluster needs to know of its network. `Vpc` and `ExistingVpc` both provide it. */
export interface VpcLayout {
  /** The VPC's id. */
  readonly vpcId: string;
  /** The family of pod and Service addresses. Nodes always have IPv4 too. */
  readonly ipFamily: IpFamily;
  /** The main IPv4 range, then the pods' if they have their own. */
  readonly ipv4Cidrs: readonly string[];
  /** The subnets of all tiers and zones. */
  readonly subnets: readonly VpcSubnet[];
  /** What must exist before a node can reach the internet. */
  readonly routes: readonly TerraformResource[];
  /** Where pods reach STS inside the VPC, if they can. The first call may add the endpoint. */
  stsCidrs(): readonly string[] | undefined;
}

/** A VPC with no subnets for the control plane shares the nodes' with it. */
export function subnetsOf(vpc: VpcLayout, tier: SubnetTier): VpcSubnet[] {
  const subnets = vpc.subnets.filter((subnet) => subnet.tier === tier);
  return subnets.length === 0 && tier === "control-plane" ? subnetsOf(vpc, "private") : subnets;
}

export function subnetIds(vpc: VpcLayout, tier: SubnetTier, zones?: readonly string[]): string[] {
  return subnetsOf(vpc, tier).flatMap(({ zone, id }) => (zones === undefined || zones.includes(zone) ? [id] : []));
}
