import type { ServiceV1Config } from "@cdktf/provider-kubernetes/lib/service-v1";
import type { Construct } from "constructs";
import type { ObjectProps } from "../cluster/kubernetes-object";
import { KubernetesStack } from "../cluster/kubernetes-stack";
import { checkSelector } from "../cluster/names";
import { checkSameNamespace } from "../cluster/namespace-scope";
import type { ServiceFront } from "../network/peer";
import { PodOwner, Pods } from "../network/pods";
import { type Protocol, protocolOf } from "../network/port";
import { InputError, requireInteger, requireLiteral } from "../terraform/errors";
import { deepMerge, type DeepPartial, unlessEmpty } from "../terraform/plain-data";
import { existingPods } from "./existing-workload";

export interface ServicePort {
  /** The port that clients connect to. */
  readonly port: number;
  /** The container's port, by number or name. @default `port` */
  readonly targetPort?: number | string;
  /** @default "TCP" */
  readonly protocol?: Protocol;
  /** @default `<protocol>-<port>`, or none for the only port of an adopted Service */
  readonly name?: string;
  /** For the types NodePort and LoadBalancer. @default one that the cluster picks */
  readonly nodePort?: number;
  /** Such as `http` or `kubernetes.io/h2c`. @default none */
  readonly appProtocol?: string;
}

export interface ServiceOptions extends ObjectProps {
  /** A `Headless` one has no address: its name resolves to the pods. @default "ClusterIP" */
  readonly type?: "ClusterIP" | "Headless" | "NodePort" | "LoadBalancer";
  /** @default those that the workload declares */
  readonly ports?: readonly ServicePort[];
  /** @default the cloud's own load balancer, open to all that the pods' policy allows */
  readonly loadBalancer?: { readonly class?: string; readonly ip?: string; readonly sourceRanges?: readonly string[] };
  /** `Local` keeps the client's address. @default "Cluster" */
  readonly externalTrafficPolicy?: "Cluster" | "Local";
  /** @default "None" */
  readonly sessionAffinity?: "None" | "ClientIP";
  /** @default "SingleStack" */
  readonly ipFamilyPolicy?: "SingleStack" | "PreferDualStack" | "RequireDualStack";
  /** @default false */
  readonly publishNotReadyAddresses?: boolean;
  /** Any other field of the provider's resource. Maps are merged, and lists replace. @default none */
  readonly overrides?: DeepPartial<Pick<ServiceV1Config, "spec" | "timeouts" | "waitForLoadBalancer">>;
}

export interface ServiceProps extends ServiceOptions {
  /** The workload behind it, in the same namespace. @default none */
  readonly workload?: PodOwner & { readonly servicePorts?: readonly ServicePort[] };
  /** The labels of its pods. @default the workload's selector */
  readonly selector?: Readonly<Record<string, string>>;
  /** Makes it an alias for this DNS name, with no pods. @default none */
  readonly externalName?: string;
}

/** A Service that pods can connect to. */
export class ServiceReference extends PodOwner {
  /** The ports that clients connect to. */
  readonly ports: readonly ServicePort[];

  /** @internal */
  constructor(
    scope: Construct,
    id: string,
    private readonly props: ServiceProps,
  ) {
    super(scope, id, "Service", props.name);
    this.ports = props.ports ?? props.workload?.servicePorts ?? [];
  }

  /** Its full DNS name. */
  get host(): string {
    return `${this.name}.${this.namespace}.svc.${KubernetesStack.of(this).cluster.network.dns?.domain ?? "cluster.local"}`;
  }

  /** The pods behind it, on the container ports that its own ports lead to. */
  pods(): Pods {
    const { workload, selector } = this.props;
    const own = workload && !selector ? workload.pods().selection : undefined;
    const ports = this.front.ports.map(
      ({ targetPort, protocol = "TCP" }) =>
        own?.ports.find((each) => [each.name, each.port].includes(targetPort) && protocolOf(each) === protocol) ?? {
          port: targetPort,
          protocol,
        },
    );
    return new Pods({ ...(own ?? existingPods(this, { selector }).selection), ports, service: this.front });
  }

  /** What rules and routes know of it. @internal */
  get front(): ServiceFront {
    const ports = this.ports.map(({ name, port, targetPort = port, protocol }) => ({
      name,
      port,
      targetPort,
      protocol,
    }));
    return { name: this.name, ports };
  }
}

function portsOf(ports: readonly ServicePort[], { adopt }: ServiceProps) {
  const seen = new Set<string>();
  return ports.map(({ port, targetPort = port, protocol = "TCP", name, nodePort, appProtocol }) => {
    requireInteger("A Service's port", requireLiteral("A Service's port", port), 1, 65535);
    const key = `${protocol.toLowerCase()}-${port}`;
    if (seen.has(key))
      throw new InputError(`The Service has the port ${protocol}/${port} twice. Give one another number.`);
    seen.add(key);
    const fallback = adopt && ports.length === 1 ? undefined : key;
    return { name: name ?? fallback, port, targetPort: String(targetPort), protocol, nodePort, appProtocol };
  });
}

function specOf(props: ServiceProps, ports: readonly ServicePort[]): ServiceV1Config["spec"] {
  const { type = "ClusterIP", workload, externalName, loadBalancer } = props;
  const selector = props.selector ?? workload?.pods().selection.labels;
  if (externalName !== undefined) {
    if (selector ?? props.type)
      throw new InputError("externalName makes an alias. Remove workload, selector and type.");
    return { type: "ExternalName", externalName, port: unlessEmpty(portsOf(ports, props)) };
  }
  if (!selector) throw new InputError("It leads nowhere. Give workload, selector or externalName.");
  checkSelector("selector", selector);
  if (ports.length === 0 && type !== "Headless")
    throw new InputError("It has no ports. Declare a container's, or give ports.");
  if (loadBalancer && type !== "LoadBalancer") throw new InputError('loadBalancer needs type: "LoadBalancer".');
  if (loadBalancer?.sourceRanges?.length === 0) {
    throw new InputError(
      "loadBalancer.sourceRanges is empty, which would admit everyone. Give a range, or leave it out.",
    );
  }
  const external = type === "NodePort" || type === "LoadBalancer";
  if (!external && (props.externalTrafficPolicy ?? ports.some(({ nodePort }) => nodePort))) {
    throw new InputError('nodePort and externalTrafficPolicy need type: "NodePort" or "LoadBalancer".');
  }
  return {
    type: type === "Headless" ? "ClusterIP" : type,
    clusterIp: type === "Headless" ? "None" : undefined,
    selector: unlessEmpty(selector),
    port: unlessEmpty(portsOf(ports, props)),
    loadBalancerClass: loadBalancer?.class,
    loadBalancerIp: loadBalancer?.ip,
    loadBalancerSourceRanges: loadBalancer?.sourceRanges && [...loadBalancer.sourceRanges],
    sessionAffinity: props.sessionAffinity,
    // Left out, these two would keep the values that they had.
    externalTrafficPolicy: props.externalTrafficPolicy ?? (external ? "Cluster" : undefined),
    ipFamilyPolicy: props.ipFamilyPolicy ?? (unlessEmpty(selector) && "SingleStack"),
    publishNotReadyAddresses: props.publishNotReadyAddresses,
  };
}

/** A stable name and address for pods. A workload that declares ports makes its own, so this is for further ones. */
export class Service extends ServiceReference {
  /** Refers to a Service without owning it. A policy needs its selector and ports. */
  static existing(
    scope: Construct,
    name: string,
    props: Pick<ServiceProps, "selector" | "ports"> = {},
  ): ServiceReference {
    return new ServiceReference(scope, name, { ...props, name });
  }

  constructor(scope: Construct, id: string, props: ServiceProps) {
    super(scope, id, props);
    if (props.workload) checkSameNamespace(this, "workload", props.workload);
    const waitForLoadBalancer = props.type === "LoadBalancer" ? KubernetesStack.of(this).waitForReady : undefined;
    this.declare<ServiceV1Config>(props, () => {
      const own = { spec: specOf(props, this.ports), waitForLoadBalancer };
      const config = deepMerge<Omit<ServiceV1Config, "metadata">>(own, props.overrides);
      if (config.spec.clusterIp === undefined) this.refuseToStayHeadless();
      return config;
    });
  }

  /** The provider keeps a `cluster_ip` that is left out, and would plan nothing. */
  private refuseToStayHeadless(): void {
    this.resource?.stopUnless(
      'self.spec[0].cluster_ip != "None"',
      `A headless Service cannot get an address. Run kubectl -n ${this.namespace} delete service ${this.name}, and deploy again.`,
    );
  }
}
