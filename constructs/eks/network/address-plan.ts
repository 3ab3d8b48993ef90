import { IPv4, isValidCIDR } from "ipaddr.js";
import { InputError, requireLiteral } from "../../terraform/errors";
import { ipv4Number, overlap, parseCidr } from "../../terraform/ip";

export type IpFamily = "ipv4" | "ipv6";
export type SubnetTier = "private" | "public" | "control-plane" | "endpoints" | "pods";

export interface PlannedSubnet {
  readonly tier: SubnetTier;
  readonly zone: string;
  readonly cidr: string;
  /** Which /64 of the VPC's IPv6 range it gets. */
  readonly ipv6Index: number;
}

const ZONE_LETTERS = "abcdef";

/** An IPv4 network, as its first address and its prefix length. */
export function parseNetwork(prop: string, cidr: string, shortest: number, longest: number): [number, number] {
  if (!IPv4.isValidCIDRFourPartDecimal(requireLiteral(prop, cidr))) {
    throw new InputError(`${prop} is "${cidr}". Give an IPv4 CIDR such as "10.0.0.0/16".`);
  }
  const [address, bits] = IPv4.parseCIDR(cidr);
  if (bits < shortest || bits > longest) {
    throw new InputError(`${prop} is "${cidr}". Use a prefix length from /${shortest} to /${longest}.`);
  }
  const network = IPv4.networkAddressFromCIDR(cidr);
  if (network.toString() !== address.toString()) {
    throw new InputError(`${prop} "${cidr}" has host bits set. Did you mean "${network.toString()}/${bits}"?`);
  }
  return [ipv4Number(address.toString()), bits];
}

export function overlaps(a: string, b: string): boolean {
  return overlap(parseCidr("A range", a), parseCidr("A range", b));
}

export function checkCidrs(prop: string, cidrs: readonly string[] | undefined): void {
  if (cidrs?.length === 0) throw new InputError(`${prop} is empty. Give at least one CIDR, or leave it out.`);
  const bad = cidrs?.find((cidr) => !isValidCIDR(requireLiteral(prop, cidr)));
  if (bad !== undefined) throw new InputError(`${prop} has "${bad}". Give a CIDR, such as "203.0.113.7/32".`);
}

function block(start: number, bits: number, index: number): string {
  const first = start + index * 2 ** (32 - bits);
  return `${[24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join(".")}/${bits}`;
}

/**
 * Cuts the range into eighths: one for each zone's nodes, one for public subnets and one for AWS's own interfaces.
 * A zone's place comes from its letter, so adding, removing or reordering zones moves no other subnet.
 */
export function planSubnets(region: string, zones: readonly string[], cidr: string, podCidr?: string): PlannedSubnet[] {
  const [start, bits] = parseNetwork("cidr", cidr, 16, 20);
  const pods = podCidr === undefined ? undefined : parseNetwork("podCidr", podCidr, 16, 20);
  if (podCidr !== undefined && overlaps(cidr, podCidr)) {
    throw new InputError(`podCidr "${podCidr}" overlaps cidr "${cidr}". Use a range such as "100.64.0.0/16".`);
  }
  if (zones.length < 2 || new Set(zones).size !== zones.length) {
    throw new InputError(`zones is ${JSON.stringify(zones)}. EKS needs two or more zones, each named once.`);
  }
  return zones.toSorted().flatMap((zone) => {
    const slot = [...ZONE_LETTERS].findIndex((letter) => requireLiteral("zones", zone) === region + letter);
    if (slot < 0) throw new InputError(`zones has "${zone}". Use zones from "${region}a" to "${region}f".`);
    const tiers: [SubnetTier, string][] = [
      ["private", block(start, bits + 3, slot)],
      ["public", block(start, bits + 6, 48 + slot)],
      ["control-plane", block(start + 7 * 2 ** (29 - bits), 28, slot)],
      ["endpoints", block(start + 7 * 2 ** (29 - bits), 28, 8 + slot)],
    ];
    if (pods) tiers.push(["pods", block(pods[0], pods[1] + 3, slot)]);
    return tiers.map(([tier, range], index) => ({ tier, zone, cidr: range, ipv6Index: index * 16 + slot }));
  });
}
