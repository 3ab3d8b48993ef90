import { IPv4 } from "ipaddr.js";
import { checkList } from "../terraform/checks";
import { InputError, requireLiteral } from "../terraform/errors";
import { ipv4Number } from "../terraform/ip";

/** The first and last address, as numbers. */
export type Range = readonly [number, number];

/** Addresses that the load balancer hands out to Services. */
export interface AddressPool {
  /** The name by which a Service asks for an address of this pool. */
  readonly name: string;
  /** CIDRs, or ranges such as `10.0.0.10-10.0.0.19`. */
  readonly addresses: readonly string[];
  /** Skips addresses that end in .0 or .255. @default false */
  readonly avoidBuggyIps?: boolean;
  /** Gives an address only to a Service that asks for it. @default false */
  readonly manualAssign?: boolean;
}

/** The two addresses that every load balancer serves. Neither can be changed later. */
export interface VirtualAddresses {
  /** Of the API server. */
  readonly controlPlaneVip: string;
  /** Of the bundled ingress. With address pools, it must be in one of them. */
  readonly ingressVip: string;
}

export function parseAddress(prop: string, address: string): number {
  if (!IPv4.isValidFourPartDecimal(requireLiteral(prop, address) ?? "")) {
    throw new InputError(`${prop} has ${JSON.stringify(address)}. Use an IPv4 address, such as "10.0.0.10".`);
  }
  return ipv4Number(address);
}

export function parseCidr(prop: string, cidr: string): Range {
  if (!IPv4.isValidCIDRFourPartDecimal(requireLiteral(prop, cidr) ?? "")) {
    throw new InputError(`${prop} has ${JSON.stringify(cidr)}. Use an IPv4 CIDR, such as "10.0.0.0/24".`);
  }
  const number = (address: IPv4) => parseAddress(prop, address.toString());
  return [number(IPv4.networkAddressFromCIDR(cidr)), number(IPv4.broadcastAddressFromCIDR(cidr))];
}

function parseRange(prop: string, text: string): Range {
  const [from = "", to, ...rest] = requireLiteral(prop, text).split("-");
  if (to === undefined || rest.length > 0) return parseCidr(prop, text);
  const range = [parseAddress(prop, from), parseAddress(prop, to)] as const;
  if (range[0] > range[1]) throw new InputError(`${prop} has the range "${text}". Put its lower address first.`);
  return range;
}

export function contains([first, last]: Range, address: number): boolean {
  return first <= address && address <= last;
}

export interface AddressPlan {
  readonly podCidr: string;
  readonly serviceCidr: string;
  readonly loadBalancer: VirtualAddresses & { readonly addressPools?: readonly AddressPool[] };
  /** The machines' own addresses, by the prop that lists them. */
  readonly machines: Readonly<Record<string, readonly string[]>>;
}

/** Refuses an address that has two uses. Google's preflight check would say so only many minutes into a deploy. */
export function checkAddressPlan({ podCidr, serviceCidr, loadBalancer, machines }: AddressPlan): void {
  const { controlPlaneVip, ingressVip, addressPools } = loadBalancer;
  const use = (prop: string, text: string, range: Range) => ({ what: `${prop} "${text}"`, range });
  const single = (prop: string, text: string) => use(prop, text, [parseAddress(prop, text), parseAddress(prop, text)]);
  const pooled = (addressPools ?? []).flatMap(({ name, addresses }) => {
    const prop = `The address pool "${name}"`;
    checkList(prop, addresses);
    return addresses.map((text) => use(`${prop} with`, text, parseRange(prop, text)));
  });
  const ingress = single("loadBalancer.ingressVip", ingressVip);
  if (addressPools && !pooled.some(({ range }) => contains(range, ingress.range[0]))) {
    throw new InputError(`${ingress.what} is in none of the address pools. Add "${ingressVip}/32" to one.`);
  }
  const uses = [
    use("podCidr", podCidr, parseCidr("podCidr", podCidr)),
    use("serviceCidr", serviceCidr, parseCidr("serviceCidr", serviceCidr)),
    single("loadBalancer.controlPlaneVip", controlPlaneVip),
    ...(addressPools ? pooled : [ingress]),
    ...Object.entries(machines).flatMap(([prop, addresses]) => addresses.map((address) => single(prop, address))),
  ].toSorted((a, b) => a.range[0] - b.range[0]);
  for (const [index, next] of uses.entries()) {
    const previous = uses[index - 1];
    if (previous && next.range[0] <= previous.range[1]) {
      throw new InputError(`${previous.what} overlaps ${next.what}. Give each its own addresses.`);
    }
  }
}

export function addressPoolsConfig(pools: readonly AddressPool[]) {
  return pools.map(({ name, addresses, avoidBuggyIps = false, manualAssign = false }) => ({
    pool: name,
    addresses: [...addresses],
    avoidBuggyIps,
    manualAssign,
  }));
}
