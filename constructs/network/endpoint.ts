import { isIP } from "node:net";
import { InputError, requireLiteral } from "../terraform/errors";
import type { Port, Protocol } from "./port";

export interface Endpoint {
  /** A host name, an address or a CIDR, not yet checked. */
  readonly host: string;
  readonly isAddress: boolean;
  readonly port?: Port;
}

const SCHEMES = new Map<string, { protocol: Protocol; port?: number }>([
  ["tcp", { protocol: "TCP" }],
  ["udp", { protocol: "UDP" }],
  ["sctp", { protocol: "SCTP" }],
  ["http", { protocol: "TCP", port: 80 }],
  ["https", { protocol: "TCP", port: 443 }],
]);

const ENDPOINT =
  /^(?:(?<scheme>[a-z][a-z\d+]*):\/\/)?(?:\[(?<ipv6>[\da-f:./]+)\]|(?<host>[\d.]+\/\d+|[^\s:/[\]]+))(?::(?<port>\d+)(?:-(?<end>\d+))?)?\/?$/i;

/** Reads `db.example.com:5432`, `udp://10.0.0.5:53`, `[2001:db8::1]:443` or `10.0.0.0/8:8000-9000`. */
export function parseEndpoint(text: string): Endpoint {
  requireLiteral("An endpoint", text);
  // A connection string may hold a password, so it is not repeated in the message.
  if (/[@?]/.test(text)) throw new InputError("An endpoint has a login or a query. Give only its host and port.");
  const { scheme = "tcp", ipv6, host = ipv6, port, end } = ENDPOINT.exec(text.trim())?.groups ?? {};
  if (host === undefined) {
    throw new InputError(
      `"${text}" is not an endpoint. Write it like db.example.com:5432, udp://10.0.0.5:53 or [2001:db8::1]:443, ` +
        "with no path: a policy cannot filter by path.",
    );
  }
  const known = SCHEMES.get(scheme.toLowerCase());
  if (known === undefined) {
    throw new InputError(`"${text}" has the scheme ${scheme}. Use one of: ${[...SCHEMES.keys()].join(", ")}.`);
  }
  const first = port === undefined ? known.port : Number(port);
  if (first === undefined && text.includes("://")) throw new InputError(`"${text}" has no port. Add one, as in :443.`);
  return {
    host,
    isAddress: ipv6 !== undefined || host.includes("/") || isIP(host) !== 0,
    port:
      first === undefined
        ? undefined
        : { port: first, endPort: end ? Number(end) : undefined, protocol: known.protocol },
  };
}
