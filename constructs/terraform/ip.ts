import { isIP } from "node:net";
import * as ipaddr from "ipaddr.js";
import { InputError, requireLiteral } from "./errors";

export type IpFamily = 4 | 6;

/** An address with a prefix length: a range, or an interface's address in its subnet. */
export interface Cidr {
  /** In its shortest form. */
  readonly address: string;
  readonly prefixLength: number;
  readonly family: IpFamily;
}

/** Stricter than ipaddr.js, which reads `010.1` and zones too. */
function isAddress(text: string): boolean {
  return isIP(text) !== 0 && !text.includes("%");
}

export function familyOf(address: string): IpFamily {
  return address.includes(":") ? 6 : 4;
}

/** Returns the address in its shortest form, so that equal addresses are equal strings. */
export function parseAddress(prop: string, text: string, family?: IpFamily): string {
  if (!isAddress(requireLiteral(prop, text)) || (family && familyOf(text) !== family)) {
    const example = family === 6 ? "2001:db8::1" : "192.0.2.1";
    throw new InputError(
      `${prop} is ${JSON.stringify(text)}. Use an IP${family ? `v${family}` : ""} address, such as ${example}.`,
    );
  }
  return ipaddr.parse(text).toString();
}

export function parseCidr(prop: string, text: string): Cidr {
  const [, address = "", length] = /^(.+)\/(\d{1,3})$/.exec(requireLiteral(prop, text)) ?? [];
  const family = familyOf(address);
  if (!isAddress(address) || Number(length) > (family === 4 ? 32 : 128)) {
    throw new InputError(
      `${prop} is ${JSON.stringify(text)}. Use an address with a prefix length, such as 192.0.2.0/24.`,
    );
  }
  return { address: parseAddress(prop, address), prefixLength: Number(length), family };
}

export function formatCidr({ address, prefixLength }: Cidr): string {
  return `${address}/${prefixLength}`;
}

/** The range that holds just this address. */
export function singleAddressCidr(address: string): string {
  return `${address}/${familyOf(address) === 4 ? 32 : 128}`;
}

export function contains(range: Cidr, address: string): boolean {
  return (
    familyOf(address) === range.family && ipaddr.parse(address).match(ipaddr.parse(range.address), range.prefixLength)
  );
}

export function overlap(a: Cidr, b: Cidr): boolean {
  return contains(a, b.address) || contains(b, a.address);
}

/** A checked IPv4 address as a number. */
export function ipv4Number(address: string): number {
  return address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
}
