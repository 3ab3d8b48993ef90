import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { Construct } from "constructs";
import type { KubernetesObject } from "../../cluster/kubernetes-object";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { ConfigMap } from "../../config/config-map";
import { GeneratedSecret } from "../../config/generated-secret";
import type { KeyReference } from "../../config/key-source";
import { Secret } from "../../config/secret";
import type { Peers } from "../../network/connect";
import { customObject } from "../../network/custom-object";
import { Peer } from "../../network/peer";
import type { AllowOptions, Pods } from "../../network/pods";
import { DNS_PORTS } from "../../network/profile-targets";
import { beforeSynth } from "../../terraform/before-synth";
import { checked, hasToken, InputError, reportError } from "../../terraform/errors";
import { singleAddressCidr } from "../../terraform/ip";
import { projectPath, shippedPath } from "../../terraform/paths";
import { perApp } from "../../terraform/per-app";
import { mapValues } from "../../terraform/plain-data";
import { SecretValue } from "../../terraform/secret-value";
import type { ContainerProps } from "../../workloads/pod/props";
import { Service } from "../../workloads/service";
import { StatefulSet } from "../../workloads/stateful-set";
import { ANY_CONTROLLER_PORTS, RPC_PORTS, SERVED_PORTS } from "./ports";
import type { SambaDomainControllerProps } from "./props";
import { checkProps, MAX_NAME_SERVERS, namesOf, parameterLines } from "./settings";

const START = ["bash", "/keelson/start.sh"];
const DEFAULT_TIMEOUT_SECONDS = 900;
const STARTUP_PERIOD_SECONDS = 5;
/** Samba acts as each client's user, and listens below port 1024. The `baseline` level allows all of these. */
const CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "NET_BIND_SERVICE", "SETGID", "SETUID"];

/** By cluster and domain: two environments may well use one domain name. */
const controllersOf = perApp(() => new Map<string, SambaDomainController[]>());

/**
 * One Active Directory domain controller. It runs as root, so its namespace needs `securityLevel: "baseline"`.
 * The controllers of a domain in one cluster may reach each other, and roll out one after another.
 */
export class SambaDomainController extends Construct {
  /** The server's name, and that of its objects. */
  readonly name: string;
  /** The domain's DNS name. */
  readonly domain: string;
  /** The Kerberos realm: the domain in upper case. */
  readonly realm: string;
  /** The domain's NetBIOS name. */
  readonly workgroup: string;
  /** The server's NetBIOS name. */
  readonly netbiosName: string;
  /** Its name in the directory, which Kerberos and its certificate know. */
  readonly hostName: string;
  /** `hostName`, then its other DNS names. */
  readonly hostNames: readonly string[];
  /** Such as `DC=ad,DC=example,DC=com`. */
  readonly baseDn: string;
  /** Such as `CN=Administrator,CN=Users,DC=ad,DC=example,DC=com`. */
  readonly administratorDn: string;
  /** The key that holds the administrator's password, or after a join the one that it joined with. */
  readonly password: KeyReference;
  /** What it publishes in DNS: the load balancer's address, or else the pod's fixed one, or else the Service's. */
  readonly address: string;
  /** For the `action` of the next controller. */
  readonly nameServers: readonly string[];
  /** The Service with the Active Directory ports. */
  readonly service: Service;
  /** The StatefulSet that runs it. */
  readonly workload: StatefulSet;

  private readonly stack = KubernetesStack.of(this);
  /** The pod's name servers. Controllers that are declared later may add to them. */
  private readonly resolvers = ["127.0.0.1"];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: SambaDomainControllerProps,
  ) {
    super(scope, id);
    this.name = props.name ?? id;
    const names = namesOf(this.name, props);
    const valid = checked(this, () => (checkProps(names, props), true));
    this.domain = names.domain;
    this.realm = names.domain.toUpperCase();
    this.workgroup = names.workgroup;
    this.netbiosName = names.netbiosName;
    this.hostName = `${names.netbiosName.toLowerCase()}.${this.domain}`;
    this.hostNames = [...new Set([this.hostName, `${names.serverName}.${this.domain}`, ...this.dnsNames])];
    this.baseDn = `DC=${this.domain.replaceAll(".", ",DC=")}`;
    this.administratorDn = `CN=Administrator,CN=Users,${this.baseDn}`;
    this.password = this.declarePassword();

    const selector = { "keelson/statefulset": this.name };
    this.service = this.declareService(selector);
    this.address =
      props.service?.loadBalancer?.ip ??
      props.podAddresses?.[0] ??
      (this.service.resource as KubernetesObject).getStringAttribute("spec[0].cluster_ip");
    this.nameServers = [this.address, ...(props.action?.nameServers ?? [])].slice(0, MAX_NAME_SERVERS);
    this.workload = this.declareWorkload(selector);
    if (!valid) return;

    // The claim has its own guard. This one stops a change of name, after which Samba could not start.
    this.workload.resource.guardHeldData(`SambaDomain/${this.workload.namespace}/${this.workgroup}/${this.hostName}`);
    this.reservePodAddresses();
    const domain = this.register();
    beforeSynth(this, () => this.connect(domain));
  }

  /** Its pod, as the other end of a rule, as in `app.allowTo(controller, { ports: [{ port: 636 }] })`. */
  pods(): Pods {
    return this.workload.pods();
  }

  /** Lets `peers` use the domain, by default on all its ports. */
  allowFrom(peers: Peers, options?: AllowOptions): void {
    this.workload.allowFrom(peers, options);
  }

  private get dnsNames(): string[] {
    return [...new Set(Object.values(this.props.service?.dnsNames ?? {}).filter((name) => name !== undefined))];
  }

  private declarePassword(): KeyReference {
    const { labels, action } = this.props;
    const given = action?.password;
    if (typeof given === "object" && !(given instanceof SecretValue)) return given;
    const name = `${this.name}-administrator`;
    const secret = given
      ? new Secret(this, "password", { name, labels, data: { password: given } })
      : new GeneratedSecret(this, "password", { name, labels });
    return secret.key("password");
  }

  private declareService(selector: Record<string, string>): Service {
    const { loadBalancer, labels, annotations } = this.props.service ?? {};
    const published = loadBalancer && this.dnsNames.length > 0;
    return new Service(this, "service", {
      name: this.name,
      selector,
      ports: SERVED_PORTS,
      type: loadBalancer ? "LoadBalancer" : "ClusterIP",
      loadBalancer,
      externalTrafficPolicy: loadBalancer && (loadBalancer.externalTrafficPolicy ?? "Local"),
      labels: { ...this.props.labels, ...labels },
      annotations: {
        ...(published && { "external-dns.alpha.kubernetes.io/hostname": this.dnsNames.join(",") }),
        ...annotations,
      },
    });
  }

  private declareWorkload(selector: Record<string, string>): StatefulSet {
    const { labels, podAddresses = [], pullSecrets, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.props;
    const { nodeSelector, tolerations, affinity, priorityClassName } = this.props;
    return new StatefulSet(this, "workload", {
      name: this.name,
      selector,
      labels,
      service: false,
      headlessService: false,
      serviceName: this.name,
      // With the default policy, a pod that cannot start is never replaced by the corrected one.
      podManagementPolicy: "Parallel",
      containers: [this.container(timeoutSeconds)],
      security: { user: 0 },
      dns: { policy: "None", nameservers: this.resolvers, searches: [this.domain] },
      podAnnotations: podAddresses.length > 0 ? { "cni.projectcalico.org/ipAddrs": JSON.stringify(podAddresses) } : {},
      nodeSelector,
      tolerations,
      affinity,
      priorityClassName,
      pullSecrets,
      timeoutSeconds,
    });
  }

  private container(timeoutSeconds: number): ContainerProps {
    const { action, image, dnsForwarders = [], storage, resources, labels } = this.props;
    const script = new ConfigMap(this, "script", {
      name: `${this.name}-start`,
      labels,
      data: { "start.sh": readFileSync(shippedPath("samba", "start.sh"), "utf8") },
    });
    const context = { name: "samba", path: relative(projectPath(this, "."), shippedPath("samba", "image")) };
    const freeText = {
      SAMBA_USERNAME: (action?.kind === "join" && action.username) || "Administrator",
      SAMBA_SETTINGS: parameterLines(this.props),
    };
    const answers = { exec: [...START, "ready"], timeoutSeconds: 5 };
    return {
      name: "samba",
      ...(image === undefined ? { context } : { image }),
      command: START,
      env: {
        SAMBA_ACTION: action?.kind ?? "",
        SAMBA_DOMAIN: this.domain,
        SAMBA_NETBIOS_NAME: this.netbiosName,
        SAMBA_WORKGROUP: this.workgroup,
        SAMBA_ADDRESS: this.address,
        SAMBA_ALIASES: this.hostNames
          .filter((name) => name !== this.hostName && name.endsWith(`.${this.domain}`))
          .join(" "),
        SAMBA_DNS_FORWARDERS: dnsForwarders.join(" "),
        SAMBA_RPC_PORTS: `${RPC_PORTS.first}-${RPC_PORTS.last}`,
        // Kubernetes would expand $(NAME) in them. The "${" of a token is not followed by "$" or "(".
        ...mapValues(freeText, (text) => text.replace(/\$(?!\{)/g, () => "$$")),
        SAMBA_PASSWORD: this.password,
        KRB5_CONFIG: "/etc/samba/krb5.conf",
      },
      ports: SERVED_PORTS,
      mounts: {
        "/var/lib/samba": { claim: { size: storage?.size ?? "10Gi", storageClass: storage?.storageClass } },
        "/etc/samba": { emptyDir: {} },
        "/run/samba": { emptyDir: {} },
        "/keelson": script,
      },
      security: { capabilities: CAPABILITIES },
      resources: resources ?? { cpu: "100m", memory: "512Mi", limits: { memory: "1536Mi" } },
      startup: {
        ...answers,
        periodSeconds: STARTUP_PERIOD_SECONDS,
        failureThreshold: Math.ceil(timeoutSeconds / STARTUP_PERIOD_SECONDS),
      },
      readiness: answers,
      liveness: { ...answers, periodSeconds: 30, failureThreshold: 4 },
    };
  }

  private reservePodAddresses(): void {
    const { podAddresses = [], labels } = this.props;
    if (podAddresses.length === 0) return;
    const { cni } = this.stack.cluster.network;
    if (cni !== "calico") reportError(this, `podAddresses needs Calico, but the cluster's CNI is "${cni}". Remove it.`);
    const name = `${this.workload.namespace}.${this.name}`;
    const identity = { apiVersion: "crd.projectcalico.org/v1", kind: "IPReservation", name };
    const spec = () => ({ reservedCIDRs: podAddresses.map(singleAddressCidr) });
    this.workload.resource.after(customObject(this, identity, { labels }, spec));
  }

  /** Adds it to the controllers of its domain, and returns them. More may follow. */
  private register(): readonly SambaDomainController[] {
    const key = `${this.stack.clusterName}/${this.domain}`;
    const domain = controllersOf(this).get(key) ?? [];
    controllersOf(this).set(key, domain);
    for (const other of domain) checked(this, () => this.checkBeside(other));
    const previous = domain.at(-1);
    if (previous && this.props.action.kind === "join") this.workload.rollsOutAfter(previous.workload);
    domain.push(this);
    return domain;
  }

  private checkBeside(other: SambaDomainController): void {
    const { path } = other.node;
    if (this.props.action.kind === "provision" && other.props.action.kind === "provision") {
      throw new InputError(`[${path}] provisions ${this.domain} too, which would make two forests. Let one join.`);
    }
    if (other.netbiosName === this.netbiosName) {
      throw new InputError(`[${path}] is also called ${this.netbiosName}, and a join would evict it. Rename this one.`);
    }
    if (other.workgroup !== this.workgroup) {
      throw new InputError(
        `workgroup is ${this.workgroup}, but that of [${path}] is ${other.workgroup}. Use the same.`,
      );
    }
    if (other.address === this.address)
      throw new InputError(`[${path}] also has ${this.address}. Use another address.`);
  }

  private connect(domain: readonly SambaDomainController[]): void {
    const { workload } = this;
    const { action, clients, otherControllers, dnsForwarders = [] } = this.props;
    const given = action.nameServers ?? [];
    // A controller of a later stack has no address yet when this one is deployed.
    const known = domain.filter((other) => other !== this && other.stack === this.stack).map(({ address }) => address);
    const servers = new Set([...given, ...(action.kind === "provision" ? known : [])]);
    this.resolvers.push(...[...servers].slice(0, MAX_NAME_SERVERS));

    // It reaches its own Kerberos server through its published address too, so the rule includes itself.
    workload.allowTo(domain);
    if (clients) workload.allowFrom(clients);
    if (dnsForwarders.length > 0) {
      workload.allowTo(
        dnsForwarders.map((forwarder) => Peer.cidr(forwarder)),
        { ports: DNS_PORTS },
      );
    }
    const outside = given.filter((server) => domain.every(({ address }) => address !== server));
    if (!otherControllers && outside.some(hasToken)) {
      throw new InputError(
        "action.nameServers is known only during a deploy, but a policy needs it. Set otherControllers.",
      );
    }
    const peers = [
      ...outside.filter((server) => !hasToken(server)).map((server) => Peer.cidr(server)),
      ...[otherControllers ?? []].flat(),
    ];
    if (peers.length === 0) return;
    workload.allowTo(peers, { ports: ANY_CONTROLLER_PORTS });
    workload.allowFrom(peers);
  }
}
