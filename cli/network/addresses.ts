import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { difference, intersection, type Interval, type Intervals } from "./intervals";

/** Both families lie on one line: IPv4 from 0, and IPv6 from 2^128. */
export type Addresses = Intervals<bigint>;
const IPV6_BASE = 1n << 128n;

export const IPV4: Addresses = [[0n, 1n << 32n]];
export const IPV6: Addresses = [[IPV6_BASE, 2n * IPV6_BASE]];
export const ALL_ADDRESSES: Addresses = [...IPV4, ...IPV6];

/** Reads a CIDR or a single address. Like Kubernetes, it ignores host bits. */
export function parseCidr(text: string): Interval<bigint> | undefined {
  const [, address = "", prefix] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  if (isIP(address) === 0) return undefined;
  const bytes = ipaddr.parse(address).toByteArray();
  const hostBits = prefix === undefined ? 0n : BigInt(bytes.length * 8 - Number(prefix));
  if (hostBits < 0n) return undefined;
  const value = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), bytes.length === 4 ? 0n : 1n);
  const start = (value >> hostBits) << hostBits;
  return [start, start + (1n << hostBits)];
}

const bitLength = (value: bigint): number => (value === 0n ? 0 : value.toString(2).length);

function formatBlock(start: bigint, hostBits: number): string {
  const bits = start >= IPV6_BASE ? 128 : 32;
  const bytes = Buffer.from((start % IPV6_BASE).toString(16).padStart(bits / 4, "0"), "hex");
  const address = ipaddr.fromByteArray([...bytes]);
  return `${"toRFC5952String" in address ? address.toRFC5952String() : address.toString()}/${bits - hostBits}`;
}

/** The fewest CIDRs that hold exactly these addresses. */
export function toCidrs(addresses: Addresses): string[] {
  const cidrs: string[] = [];
  for (const [first, end] of addresses) {
    for (let start = first; start < end;) {
      const fits = bitLength(end - start) - 1;
      const hostBits = start === 0n ? fits : Math.min(fits, bitLength(start & -start) - 1);
      cidrs.push(formatBlock(start, hostBits));
      start += 1n << BigInt(hostBits);
    }
  }
  return cidrs;
}

/** For people: a list of CIDRs, or `10.0.0.0/8 except 10.1.0.0/16` where that is shorter. One text per family. */
export function describeAddresses(addresses: Addresses): string[] {
  return [IPV4, IPV6].flatMap((family) => {
    const part = intersection(addresses, family);
    const [first, last] = [part[0], part.at(-1)];
    if (first === undefined || last === undefined) return [];
    const hostBits = bitLength(first[0] ^ (last[1] - 1n));
    const start = (first[0] >> BigInt(hostBits)) << BigInt(hostBits);
    const holes = toCidrs(difference([[start, start + (1n << BigInt(hostBits))]], part));
    const listed = toCidrs(part);
    return holes.length + 1 < listed.length ? `${formatBlock(start, hostBits)} except ${holes.join(", ")}` : listed;
  });
}
