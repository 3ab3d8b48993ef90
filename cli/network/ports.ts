import type { Interval, Intervals } from "./intervals";

export const PROTOCOLS = ["TCP", "UDP", "SCTP"] as const;
export type Protocol = (typeof PROTOCOLS)[number];
export const LAST_PORT = 65_535;

/** The ports of all protocols lie on one line, a protocol after the other. The unused port 0 keeps them apart. */
export type Ports = Intervals<number>;
const SPAN = LAST_PORT + 1;

export function portRange(protocol: Protocol, first = 1, last = LAST_PORT): Interval<number> {
  const base = PROTOCOLS.indexOf(protocol) * SPAN;
  return [base + first, base + last + 1];
}

export const ALL_PORTS: Ports = PROTOCOLS.map((protocol) => portRange(protocol));
export const NO_PORTS: Ports = [];
const ALL = ["all"];

/** `["all"]`, or like `["TCP/80", "UDP/8000-9000"]`. */
export function formatPorts(ports: Ports): readonly string[] {
  if (ports.length === PROTOCOLS.length && ports.every(([start, end]) => end - start === LAST_PORT)) return ALL;
  return ports.map(([start, end]) => {
    const range = end - start === 1 ? `${start % SPAN}` : `${start % SPAN}-${(end - 1) % SPAN}`;
    return `${PROTOCOLS[Math.floor(start / SPAN)]}/${range}`;
  });
}

/** Reads `443`, `udp/53` or `TCP/8000-9000`. */
export function parsePorts(text: string): Ports | undefined {
  const [, name = "TCP", first, last = first] = /^(?:([a-z]+)\/)?(\d+)(?:-(\d+))?$/i.exec(text) ?? [];
  const protocol = PROTOCOLS.find((known) => known === name.toUpperCase());
  const valid = Number(first) >= 1 && Number(first) <= Number(last) && Number(last) <= LAST_PORT;
  return protocol !== undefined && valid ? [portRange(protocol, Number(first), Number(last))] : undefined;
}
