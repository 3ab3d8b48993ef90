import { isIP } from "node:net";
import type { Construct } from "constructs";
import type { ObjectProps } from "../../cluster/kubernetes-object";
import { checkName } from "../../cluster/names";
import type { TrafficSource } from "../../cluster/network-profile";
import { NamespacedObject } from "../../cluster/object-construct";
import { checkList } from "../../terraform/checks";
import { checked, hasToken, InputError, requireInteger, requireLiteral } from "../../terraform/errors";
import { unlessEmpty } from "../../terraform/plain-data";
import { customObject } from "../custom-object";
import { Pods } from "../pods";
import { addRuleWhereClosed, selectedPods } from "../policy";
import { targetOf } from "../resolve-peer";
import { NAMESPACE_NAME } from "../selector";
import { declaredGateways, GATEWAY_API, parentReference } from "./gateways";
import { routeRule } from "./route-spec";
import { checkHosts } from "./rules";
import { ISSUER_ANNOTATION, issuerName, letInToSolvers, secretName, type IssuerReference, type Tls } from "./tls";

export interface GatewayListener {
  /** @default any host */
  readonly host?: string;
  /** A Secret with its certificate, or `false` for plain HTTP. @default a certificate from the Gateway's issuer */
  readonly tls?: Extract<Tls, { secret: unknown }> | false;
  /** @default 443, or 80 for plain HTTP */
  readonly port?: number;
  /** @default made from its protocol, port and host */
  readonly name?: string;
}

export interface GatewayProps extends ObjectProps {
  /** The GatewayClass of the controller that runs it. */
  readonly className: string;
  /** Gives certificates. A route whose host no listener serves then gets an HTTPS listener. @default none */
  readonly issuer?: IssuerReference;
  /** @default only those that routes get through `issuer` */
  readonly listeners?: readonly GatewayListener[];
  /** Redirects port 80 to HTTPS, unless a listener uses that port. @default true */
  readonly redirectHttp?: boolean;
  /** Other namespaces whose routes may attach, such as another project's. @default those of the app's own routes */
  readonly routeNamespaces?: readonly string[];
  /** Its proxies. @default `"cilium"` for that class, or else the pods of its namespace that are labelled with its name */
  readonly from?: TrafficSource | "cilium";
  /** IP addresses or host names to ask the controller for. @default the controller chooses */
  readonly addresses?: readonly string[];
}

interface Listener {
  readonly name: string;
  readonly hostname?: string;
  readonly port: number;
  /** Absent for plain HTTP. */
  readonly secret?: string;
}

const REDIRECT: Listener = { name: "redirect", port: 80 };
const MOST_LISTENERS = 64;

/** In the Gateway API a wildcard stands for one label or more. */
function serves({ hostname }: Listener, host: string): boolean {
  return hostname === undefined || hostname === host || (hostname.startsWith("*.") && host.endsWith(hostname.slice(1)));
}

/** A Gateway API entry point. It admits routes only from the namespaces that the program names. */
export class Gateway extends NamespacedObject {
  private readonly listeners: Listener[] = [];
  private readonly routeNamespaces: Set<string>;
  private redirects = false;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: GatewayProps,
  ) {
    super(scope, id, "Gateway", props.name);
    this.routeNamespaces = new Set([this.namespace, ...(props.routeNamespaces ?? [])]);
    const own = { pods: [{ namespace: this.namespace, labels: this.proxyLabels }] };
    const from = props.from ?? (props.className === "cilium" ? "cilium" : own);
    const attach = (namespace: string, hosts: readonly string[], listener: string | undefined) => {
      this.routeNamespaces.add(namespace);
      return [...new Set(hosts.flatMap((host) => this.listenersFor(host, listener)))];
    };
    declaredGateways(this).set(`${this.namespace}/${this.name}`, { from, attach });

    checked(this, () => {
      const issuer = props.issuer === undefined ? undefined : issuerName(props.issuer);
      const annotations = { ...(issuer && { [ISSUER_ANNOTATION]: issuer }), ...props.annotations };
      const identity = { ...this.identity, apiVersion: GATEWAY_API };
      this.resource = customObject(this, identity, { ...props, annotations }, () => this.spec());
      if (issuer) letInToSolvers(this, this.namespace, from);
      else if (!props.listeners?.length) throw new InputError("It would serve nothing. Give issuer or listeners.");
      for (const listener of props.listeners ?? []) this.listen(listener);
      const secure = issuer !== undefined || this.listeners.some(({ secret }) => secret !== undefined);
      if (secure && (props.redirectHttp ?? true) && !this.listeners.some(({ port }) => port === 80)) this.redirect();
    });
  }

  /** The proxies that its controller starts in its namespace, for rules such as the one to their control plane. */
  pods(): Pods {
    return new Pods(selectedPods(this, this.namespace, { labels: this.proxyLabels }));
  }

  private get proxyLabels(): Record<string, string> {
    return { "gateway.networking.k8s.io/gateway-name": this.name };
  }

  private listen({ host, tls, port = tls === false ? 80 : 443, name: given }: GatewayListener): Listener {
    requireInteger("A listener's port", requireLiteral("A listener's port", port), 1, 65_535);
    const hostname = host === undefined ? undefined : checkHosts(host)[0];
    const hostPart = hostname === undefined ? [] : [hostname.replace("*", "wildcard")];
    const name = checkName(
      "A listener's name",
      given ?? [`${tls === false ? "http" : "https"}-${port}`, ...hostPart].join("."),
      "subdomain",
    );
    const issued = this.props.issuer !== undefined;
    if (tls === undefined && !(issued && hostname)) {
      throw new InputError(
        `The listener "${name}" has no certificate. Give it tls, or a host and the Gateway an issuer.`,
      );
    }
    if (tls && issued) {
      throw new InputError(
        `The listener "${name}" has a Secret of its own, which cert-manager would overwrite, as the Gateway has an ` +
          "issuer. Remove one, or use two Gateways.",
      );
    }
    const secret = tls
      ? secretName(this, tls.secret)
      : tls === false
        ? undefined
        : [this.name, ...hostPart, "tls"].join(".");
    const clash = this.listeners.find(
      (other) =>
        other.name === name || (other.port === port && (other.hostname === hostname || !other.secret !== !secret)),
    );
    if (clash)
      throw new InputError(`The listeners "${clash.name}" and "${name}" conflict. Change a name, port or host.`);
    const listener = { name, hostname, port, secret };
    this.listeners.push(listener);
    this.letClientsIn(port);
    return listener;
  }

  private listenersFor(host: string, wanted: string | undefined): string[] {
    const serving = this.listeners.filter((each) => serves(each, host) && (wanted ?? each.name) === each.name);
    // A listener that was added for one route must not decide where another attaches, or their order would matter.
    const found = serving.filter((each) => this.listeners.indexOf(each) < this.ownListeners || each.hostname === host);
    if (wanted === undefined && this.props.issuer !== undefined && !found.some(({ secret }) => secret)) {
      found.push(this.listen({ host }));
    }
    if (found.length > 0) return found.map(({ name }) => name);
    throw new InputError(
      `[${this.node.path}] has no listener ${wanted === undefined ? "" : `"${wanted}" `}for ${host}. ` +
        "Add one, or give the Gateway an issuer.",
    );
  }

  private get ownListeners(): number {
    return this.props.listeners?.length ?? 0;
  }

  private letClientsIn(port: number): void {
    if (this.props.from !== undefined || this.props.className === "cilium") return;
    addRuleWhereClosed(this, targetOf(this.pods().selection), "ingress", {
      targets: [{ kind: "anywhere" }],
      ports: [{ port, protocol: "TCP" }],
    });
  }

  private redirect(): void {
    this.redirects = true;
    this.letClientsIn(REDIRECT.port);
    const identity = {
      apiVersion: GATEWAY_API,
      kind: "HTTPRoute",
      namespace: this.namespace,
      name: `${this.name}-redirect`,
    };
    customObject(this, identity, {}, () => {
      const ports = this.listeners.flatMap(({ secret, port }) => (secret ? port : []));
      const port = ports.includes(443) ? undefined : ports[0];
      return {
        parentRefs: [parentReference(this, REDIRECT.name)],
        rules: [routeRule({ redirect: { scheme: "https", port, status: 301 } }, [])],
      };
    });
  }

  private spec(): object {
    const values = [...this.routeNamespaces].map((name) => checkName("routeNamespaces", name, "label")).toSorted();
    const named = {
      from: "Selector",
      selector: { matchExpressions: [{ key: NAMESPACE_NAME, operator: "In", values }] },
    };
    const sorted = this.listeners.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    const listeners = [...(this.redirects ? [REDIRECT] : []), ...sorted].map((listener) => {
      const { secret, ...fields } = listener;
      return {
        ...fields,
        protocol: secret ? "HTTPS" : "HTTP",
        tls: secret && { mode: "Terminate", certificateRefs: [{ group: "", kind: "Secret", name: secret }] },
        // No application's route may attach to the redirect and so be served without TLS.
        allowedRoutes: { namespaces: listener === REDIRECT ? { from: "Same" } : named },
      };
    });
    const addresses = this.props.addresses?.map((value) => ({
      type: hasToken(value) || isIP(value) !== 0 ? "IPAddress" : "Hostname",
      value,
    }));
    return {
      gatewayClassName: checkName("className", this.props.className, "subdomain"),
      listeners: checkList("listeners", listeners, MOST_LISTENERS),
      addresses: unlessEmpty(addresses),
    };
  }
}
