import { isIP } from "node:net";
import type * as Ipaddr from "ipaddr.js";
import { hasToken, InputError, requireLiteral } from "../terraform/errors";
import type { CidrTarget } from "./model";

/** Unicast addresses that anyone can reach: no private, shared, loopback, link-local, multicast or reserved range. */
export const INTERNET: readonly CidrTarget[] = [
  {
    kind: "cidr",
    cidr: "0.0.0.0/0",
    except: [
      "0.0.0.0/8",
      "10.0.0.0/8",
      "100.64.0.0/10",
      "127.0.0.0/8",
      "169.254.0.0/16",
      "172.16.0.0/12",
      "192.0.0.0/24",
      "192.168.0.0/16",
      "198.18.0.0/15",
      "224.0.0.0/3",
    ],
  },
  // All global unicast addresses lie here. Unique local, link-local, loopback and IPv4-mapped ones do not.
  { kind: "cidr", cidr: "2000::/3", except: [] },
];

interface Block {
  readonly text: string;
  /** The bits of its prefix, after one character for its family. */
  readonly bits: string;
}

function parseBlock(given: string): Block {
  const [, address = "", length] = /^([^/%]+)(?:\/(0|[1-9]\d*))?$/.exec(String(given)) ?? [];
  const family = isIP(address);
  const size = family === 4 ? 32 : 128;
  const prefix = Number(length ?? size);
  if (family === 0 || prefix > size) {
    throw new InputError(`${JSON.stringify(given)} is not a CIDR. Write it like 10.0.0.0/8 or 2001:db8::/32.`);
  }
  const ipaddr = require("ipaddr.js") as typeof Ipaddr;
  const network = (family === 4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(`${address}/${prefix}`);
  const text = `${"toRFC5952String" in network ? network.toRFC5952String() : network.toString()}/${prefix}`;
  const bytes = ipaddr.parse(address).toByteArray();
  const bits = bytes.map((byte) => byte.toString(2).padStart(8, "0")).join("");
  if (bits.includes("1", prefix)) {
    throw new InputError(
      `"${given}" has bits set beyond its prefix. Use ${text}, or ${address}/${size} for one address.`,
    );
  }
  if ("isIPv4MappedAddress" in network && network.isIPv4MappedAddress()) {
    throw new InputError(`"${given}" is an IPv4 address written as IPv6, which Kubernetes refuses. Write it as IPv4.`);
  }
  return { text, bits: family + bits.slice(0, prefix) };
}

/** A single address counts as a CIDR. One that is known only after a deploy is left for the API server to check. */
export function cidrTarget(cidr: string, except: readonly string[] = []): CidrTarget {
  if (hasToken(cidr) && except.length === 0) return { kind: "cidr", cidr, except };
  const block = parseBlock(requireLiteral("A CIDR with exceptions", cidr));
  const holes = except.map((text) => {
    const hole = parseBlock(requireLiteral("An exception", text));
    if (hole.bits === block.bits || !hole.bits.startsWith(block.bits)) {
      throw new InputError(`The exception "${text}" is not a smaller range inside ${cidr}. Correct or remove it.`);
    }
    return hole.text;
  });
  return { kind: "cidr", cidr: block.text, except: [...new Set(holes)].toSorted() };
}

const HOST_NAME = /^(\*\.)?((?!-)[a-z0-9_-]{1,63}(?<!-)\.)*(?!-|\d+$)[a-z0-9-]{1,63}(?<!-)$/;

/** A DNS name, or `*.` and one. DNS ignores case and a final dot, so they are dropped. */
export function checkHost(given: string): string {
  const host = requireLiteral("A host name", String(given)).toLowerCase().replace(/\.$/, "");
  if (typeof given !== "string" || host.length > 253 || !HOST_NAME.test(host)) {
    throw new InputError(
      `${JSON.stringify(given)} is not a host name. Write it in ASCII like api.example.com or *.example.com, ` +
        "with no scheme, port or path.",
    );
  }
  return host;
}
