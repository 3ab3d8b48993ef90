import type { IConstruct } from "constructs";
import type { TrafficSource } from "../../cluster/network-profile";
import { checkList } from "../../terraform/checks";
import { InputError, requireLiteral } from "../../terraform/errors";
import { checkHost } from "../address";
import { connect } from "../connect";
import { Peer, type PodSelection } from "../peer";
import { protocolOf } from "../port";
import { checkSameCluster, peerData } from "../resolve-peer";

/** A workload with a Service, or a Service. */
export interface Served {
  /** The pods that answer. */
  pods(): Peer;
}

export interface RouteBackend {
  /** What answers the requests. */
  readonly to: Served;
  /** A port of the Service or of the container, by number or name. @default the only TCP port, or the one named `http` */
  readonly port?: number | string;
  /** Its share of the requests, relative to the rule's other backends. @default 1 */
  readonly weight?: number;
}

export interface Redirect {
  /** @default that of the request */
  readonly scheme?: "http" | "https";
  /** @default that of the request */
  readonly host?: string;
  /** @default that of the scheme, or of the request */
  readonly port?: number;
  /** Replaces the whole path. @default the path stays */
  readonly path?: string;
  /** Replaces the prefix that the rule matched. @default the path stays */
  readonly prefix?: string;
  /** @default 302 */
  readonly status?: 301 | 302 | 303 | 307 | 308;
}

export interface HeaderChanges {
  /** @default none */
  readonly set?: Readonly<Record<string, string>>;
  /** @default none */
  readonly add?: Readonly<Record<string, string>>;
  /** @default none */
  readonly remove?: readonly string[];
}

/** A request matches when all conditions hold. An Ingress takes only `path`, `exactPath` and one backend. */
export interface RouteRule {
  /** A prefix of whole segments. @default "/" */
  readonly path?: string;
  /** Matches `path` itself and nothing below it. @default false */
  readonly exactPath?: boolean;
  /** @default any */
  readonly method?: "GET" | "HEAD" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS" | "CONNECT" | "TRACE";
  /** Headers with exactly these values. @default any */
  readonly headers?: Readonly<Record<string, string>>;
  /** Query parameters with exactly these values. @default any */
  readonly query?: Readonly<Record<string, string>>;
  /** @default the exposed workload; elsewhere needed, unless the rule redirects */
  readonly backends?: readonly RouteBackend[];
  /** Answers with a redirect, instead of using a backend. @default none */
  readonly redirect?: Redirect;
  /** What the backend sees instead. @default the request as it is */
  readonly rewrite?: Pick<Redirect, "host" | "path" | "prefix">;
  /** @default none */
  readonly requestHeaders?: HeaderChanges;
  /** @default none */
  readonly responseHeaders?: HeaderChanges;
  /** For the whole request. @default the gateway's own */
  readonly timeoutSeconds?: number;
}

export interface ResolvedBackend {
  readonly pods: PodSelection;
  readonly service: string;
  /** The route names the Service's port, and the policy the container's. */
  readonly port: number;
  readonly targetPort: number | string;
  readonly weight?: number;
}

export function checkHosts(host: string | readonly string[], most?: number): string[] {
  const hosts = checkList("host", typeof host === "string" ? [host] : host, most).map(checkHost);
  const invalid = hosts.find((each) => each.includes("_"));
  if (invalid) throw new InputError(`The host "${invalid}" has a "_", which Kubernetes refuses. Use "-".`);
  return [...new Set(hosts)];
}

export function checkPath(prop: string, path: string): string {
  const allowed = /^\/(?:[-\w/.~!$&'()*+,;=:@]|%[\da-fA-F]{2})*$/.test(requireLiteral(prop, path));
  if (!allowed || /\/\/|\/\.\.?(\/|$)|%2f/i.test(path) || path.length > 1024) {
    throw new InputError(`${prop} "${path}" is not a plain path. Write it like /api/v1, with no query, "//" or "..".`);
  }
  if (path.endsWith("*")) throw new InputError(`${prop} "${path}" ends in "*". A path is a prefix already: remove it.`);
  return path;
}

export function resolveBackend(scope: IConstruct, { to, port, weight }: RouteBackend): ResolvedBackend {
  const data = peerData(to);
  const pods = data.kind === "pods" ? data.selection : undefined;
  if (!pods?.service) {
    throw new InputError(
      `${pods ? `[${pods.scope.node.path}]` : "A backend"} has no Service. Declare a container's port, or use a Service.`,
    );
  }
  checkSameCluster(scope, pods.scope);
  const ports = pods.service.ports.filter((each) => protocolOf(each) === "TCP");
  const only = ports.length === 1 ? ports[0] : ports.find(({ name }) => name === "http");
  const chosen =
    port === undefined
      ? only
      : (ports.find((each) => each.port === port || each.name === port) ??
        ports.find((each) => each.targetPort === port));
  if (!chosen) {
    const choices = ports.map((each) => each.port).join(", ") || "none";
    const problem = port === undefined ? "has no single TCP port" : `has no TCP port ${JSON.stringify(port)}`;
    throw new InputError(`The Service "${pods.service.name}" ${problem}. Give \`port\` one of its own: ${choices}.`);
  }
  return { pods, service: pods.service.name, port: chosen.port, targetPort: chosen.targetPort, weight };
}

/** Lets a gateway or ingress controller reach a backend. */
export function letIn(source: TrafficSource | "cilium", pods: PodSelection, port: number | string): void {
  // Proxies connect to pods directly, so it does not matter whether the Service changes the port.
  connect({ ...pods, service: undefined }, "ingress", new Peer({ kind: "source", source }), [{ port }], "opens");
}
