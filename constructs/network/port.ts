import { InputError, requireInteger, requireLiteral } from "../terraform/errors";

export type Protocol = "TCP" | "UDP" | "SCTP";
const PROTOCOLS: readonly Protocol[] = ["TCP", "UDP", "SCTP"];

export interface Port {
  /** A number, or the name of a container's port. */
  readonly port: number | string;
  /** The end of a range. @default only `port` */
  readonly endPort?: number;
  /** @default "TCP", or that of the named port */
  readonly protocol?: Protocol;
}

/** Every port has to be asked for by name, so that a list that turns out empty opens nothing. */
export type Ports = readonly Port[] | "all";

export interface DeclaredPort extends Port {
  readonly name?: string;
}

/** A port of a Service, and the container port that it leads to. */
export interface ServicePortMapping {
  readonly name?: string;
  readonly port: number;
  readonly targetPort: number | string;
  readonly protocol?: Protocol;
}

export interface CheckedPort extends Port {
  readonly protocol: Protocol;
}

/** What is known of the ports of a connection's destination. */
export interface PortContext {
  readonly declared: readonly DeclaredPort[];
  readonly service: readonly ServicePortMapping[];
}

export const protocolOf = ({ protocol }: { readonly protocol?: Protocol }): Protocol => protocol ?? "TCP";

const PORT_NAME = /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/;

/**
 * Checks ports, and turns them into container ports: a policy sees a packet after its Service address is translated.
 * `context` is undefined when the destination is not pods, so that names mean nothing.
 */
export function resolvePorts(ports: Ports, context: PortContext | undefined): readonly CheckedPort[] | "all" {
  if (ports === "all") return ports;
  if (!Array.isArray(ports) || ports.length === 0) {
    throw new InputError(
      `ports is ${JSON.stringify(ports)}, and Kubernetes reads an empty list as every port. ` +
        'List some, as in [{ port: 443 }], or say "all".',
    );
  }
  const resolved = ports.map((port: Port) => resolvePort(checkPort(port), context));
  return [...new Map(resolved.map((port) => [formatPort(port), port]))]
    .toSorted(([a], [b]) => a.length - b.length || (a < b ? -1 : 1))
    .map(([, port]) => port);
}

export function formatPort(port: Port): string {
  return `${protocolOf(port)}/${port.port}${port.endPort === undefined ? "" : `-${port.endPort}`}`;
}

function checkPort(given: Port): Port {
  if (given?.port === undefined) {
    throw new InputError(`ports has ${JSON.stringify(given)}, which names no port. Write it like { port: 443 }.`);
  }
  const { port, endPort, protocol } = given;
  requireLiteral("A port", port);
  requireLiteral("An endPort", endPort);
  if (protocol !== undefined && !PROTOCOLS.includes(protocol)) {
    throw new InputError(`The protocol of port ${port} is "${protocol}". Use "TCP", "UDP" or "SCTP".`);
  }
  if (typeof port !== "string") {
    requireInteger("A port", port, 1, 65_535);
    requireInteger(`The endPort of port ${port}`, endPort, port, 65_535);
  } else if (!PORT_NAME.test(port)) {
    throw new InputError(`"${port}" is not the name of a port. Use up to 15 of a-z, 0-9 and "-", or a number.`);
  } else if (endPort !== undefined) {
    throw new InputError(`The named port "${port}" has an endPort. Start a range with a number.`);
  }
  return { port, endPort: endPort === port ? undefined : endPort, protocol };
}

function resolvePort(given: Port, context: PortContext | undefined): CheckedPort {
  const { port, endPort, protocol } = given;
  const named = typeof port === "string";
  const unchanged = { ...given, protocol: protocolOf(given) };
  if (context === undefined && named) {
    throw new InputError(`The port "${port}" is a name, but only pods have named ports. Use its number.`);
  }
  if (context === undefined || endPort !== undefined) return unchanged;

  const matches = (candidate: DeclaredPort) =>
    named
      ? (candidate.name === port || candidate.port === port) &&
        (protocol ?? protocolOf(candidate)) === protocolOf(candidate)
      : candidate.port === port && protocolOf(candidate) === unchanged.protocol;
  const declared = context.declared.find(matches);
  if (declared) return { port: declared.port, protocol: protocolOf(declared) };
  const mapping = context.service.find(matches);
  if (mapping) {
    const target = context.declared.find(({ name }) => name === mapping.targetPort);
    return { port: target?.port ?? mapping.targetPort, protocol: protocolOf(mapping) };
  }
  const names = context.declared.flatMap(({ name }) => name ?? []);
  if (named && names.length > 0) {
    throw new InputError(
      `The destination has no ${protocol ? `${protocol} ` : ""}port named "${port}". Use a number, or one of: ${names.join(", ")}.`,
    );
  }
  return unchanged;
}
