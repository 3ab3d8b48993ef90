import type { Port, Protocol } from "../../network/port";

/** A Service cannot hold a range, so Samba is told to use few. It opens three. */
export const RPC_PORTS = { first: 49152, last: 49161 };

const FIXED: readonly (readonly [name: string, port: number, ...Protocol[]])[] = [
  ["ldap", 389, "TCP", "UDP"],
  ["ldaps", 636, "TCP"],
  ["dns", 53, "TCP", "UDP"],
  ["kerberos", 88, "TCP", "UDP"],
  ["kpasswd", 464, "TCP", "UDP"],
  ["rpc-mapper", 135, "TCP"],
  ["netbios-ns", 137, "UDP"],
  ["netbios-dgm", 138, "UDP"],
  ["netbios-ssn", 139, "TCP"],
  ["smb", 445, "TCP"],
  ["catalog", 3268, "TCP"],
  ["catalog-tls", 3269, "TCP"],
];

const FIXED_PORTS = FIXED.flatMap(([name, port, ...protocols]) =>
  protocols.map((protocol) => ({ name: protocol === "UDP" ? `${name}-udp` : name, port, protocol })),
);

/** Every port that the controller serves. */
export const SERVED_PORTS = [
  ...FIXED_PORTS,
  ...Array.from({ length: RPC_PORTS.last - RPC_PORTS.first + 1 }, (_, index) => ({
    name: `rpc-${index}`,
    port: RPC_PORTS.first + index,
    protocol: "TCP" as const,
  })),
];

/** What any controller may serve: one that Keelson did not set up uses the whole dynamic range. */
export const ANY_CONTROLLER_PORTS: readonly Port[] = [
  ...FIXED_PORTS.map(({ port, protocol }) => ({ port, protocol })),
  { port: RPC_PORTS.first, endPort: 65535 },
];
