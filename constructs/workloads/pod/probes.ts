import { InputError } from "../../terraform/errors";
import type { ContainerPort } from "./port";

export interface HttpAction {
  /** The path to GET. */
  readonly http: string;
  /** A number or a name. @default the container's first TCP port */
  readonly port?: number | string;
  /** @default "HTTP" */
  readonly scheme?: "HTTP" | "HTTPS";
  /** @default none */
  readonly headers?: Readonly<Record<string, string>>;
}

/** A command in the container, or an HTTP request to it. */
export type Action = { readonly exec: readonly string[] } | HttpAction;

export interface ProbeTiming {
  /** @default 0 */
  readonly initialDelaySeconds?: number;
  /** @default 10 */
  readonly periodSeconds?: number;
  /** @default 1 */
  readonly timeoutSeconds?: number;
  /** @default 3 */
  readonly failureThreshold?: number;
  /** @default 1 */
  readonly successThreshold?: number;
}

/** `tcp` and `grpc` are ports. */
export type Probe = ProbeTiming &
  (Action | { readonly tcp: number | string } | { readonly grpc: number; readonly service?: string });

export function firstTcpPort(ports: readonly ContainerPort[] = []): number | undefined {
  return ports.find(({ protocol = "TCP" }) => protocol === "TCP")?.port;
}

function portOf(prop: string, given: number | string | undefined, ports: readonly ContainerPort[]): string {
  const port = given ?? firstTcpPort(ports);
  if (port === undefined) throw new InputError(`${prop} has no port, and the container declares none. Give port.`);
  if (typeof port === "string" && !ports.some(({ name }) => name === port)) {
    throw new InputError(`${prop} names the port "${port}", which the container does not declare. Give its number.`);
  }
  return String(port);
}

export function actionOf(prop: string, action: Action, ports: readonly ContainerPort[]) {
  if ("exec" in action) {
    if (action.exec.length === 0) throw new InputError(`${prop}.exec is empty. Give the command and its arguments.`);
    return { exec: { command: [...action.exec] } };
  }
  if (!("http" in action))
    throw new InputError(`${prop} says nothing to do. Give exec or http, or for a probe tcp or grpc.`);
  const httpHeader = action.headers && Object.entries(action.headers).map(([name, value]) => ({ name, value }));
  return { httpGet: { path: action.http, port: portOf(prop, action.port, ports), scheme: action.scheme, httpHeader } };
}

export function probeOf(prop: string, probe: Probe | false | undefined, ports: readonly ContainerPort[]) {
  if (!probe) return undefined;
  const { initialDelaySeconds, periodSeconds, timeoutSeconds, failureThreshold, successThreshold } = probe;
  const timing = { initialDelaySeconds, periodSeconds, timeoutSeconds, failureThreshold, successThreshold };
  if ("tcp" in probe) return { ...timing, tcpSocket: [{ port: portOf(prop, probe.tcp, ports) }] };
  if ("grpc" in probe) return { ...timing, grpc: [{ port: probe.grpc, service: probe.service }] };
  return { ...timing, ...actionOf(prop, probe, ports) };
}
