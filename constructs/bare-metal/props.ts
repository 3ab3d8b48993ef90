import type { Registry, TunPolicy } from "../cluster/cluster";
import type { NetworkProfile } from "../cluster/network-profile";
import type { HostSettings } from "./host-settings";

/** A `controller` runs the control plane and etcd, and is no Kubernetes node. A `worker` runs pods. */
export type K0sRole = "controller" | "worker" | "controller+worker";

export interface K0sTaint {
  /** The key that a pod's toleration must match. */
  readonly key: string;
  /** @default none */
  readonly value?: string;
  /** What happens to pods that do not tolerate it. */
  readonly effect: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

/** Shell commands that k0sctl runs on a machine, as the SSH user. */
export interface K0sHook {
  /** @default none */
  readonly before?: readonly string[];
  /** @default none */
  readonly after?: readonly string[];
}

/** Hooks by the k0sctl action that runs them. */
export type K0sHooks = { readonly [Action in "apply" | "install" | "upgrade" | "backup" | "reset"]?: K0sHook };

/** One machine. Its host settings are merged over the cluster's. */
export interface K0sNode extends HostSettings {
  /** The host name, and the name of the Kubernetes node. */
  readonly name: string;
  /** To change it on a running node, reset the node first. @default "worker" */
  readonly role?: K0sRole;
  /** Where the other nodes reach it. With DHCP, reserve it there. @default the first static IPv4 address */
  readonly privateIpv4?: string;
  /** Needed in a dual-stack cluster. @default the first static IPv6 address of the cluster's interface */
  readonly privateIpv6?: string;
  /** Where it is reached from outside. A controller's is added to the API server's certificate. @default none */
  readonly publicIpv4?: string;
  /** A controller's is added to the API server's certificate. @default none */
  readonly publicIpv6?: string;
  /** An address or a host name. @default `publicIpv4`, or else `privateIpv4` */
  readonly sshAddress?: string;
  /** @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default none, on a `controller+worker` too */
  readonly taints?: readonly K0sTaint[];
  /** Run after the cluster's. @default none */
  readonly hooks?: K0sHooks;
  /** Writes its Ignition file but leaves it out of the cluster. The machine is not touched. @default false */
  readonly disabled?: boolean;
  /** Drains the node, takes it out of the cluster and **erases its k0s data**. @default false */
  readonly reset?: boolean;
}

export type K0sCni =
  | {
      readonly kind: "calico";
      /** Encrypts pod traffic between nodes. @default false */
      readonly wireguard?: boolean;
    }
  | { readonly kind: "kube-router" }
  /** You install the CNI. `cni` says which. */
  | { readonly kind: "custom"; readonly cni: NetworkProfile["cni"] };

export type K0sLoadBalancing =
  /** Each worker balances over the controllers. Clients outside the cluster use one controller. */
  | { readonly kind: "node-local" }
  /** Node-local balancing, and for clients an address that moves to a live controller. */
  | {
      readonly kind: "virtual-ip";
      /** A free address in the controllers' subnet, with its prefix length, such as `10.0.0.10/24`. */
      readonly address: string;
      /** The VRRP router id, which must be unique in the subnet. @default 51 */
      readonly routerId?: number;
    }
  /** Your own load balancer, which forwards TCP 6443, 8132 and 9443 to the controllers. */
  | {
      readonly kind: "external";
      /** An address or a host name. */
      readonly address: string;
      /** What a host name resolves to, for pods' network policies. @default unknown */
      readonly resolvesTo?: readonly string[];
    };

export interface K0sSsh {
  /** It needs `sudo` with no password. @default "core" */
  readonly user?: string;
  /** @default 22 */
  readonly port?: number;
  /** The private key's file, absolute or under `~/`. Only k0sctl reads it. @default the agent and ~/.ssh/config */
  readonly keyPath?: string;
  /** A host to connect through. @default none */
  readonly bastion?: { readonly address: string; readonly user: string } & Pick<K0sSsh, "port" | "keyPath">;
}

export interface K0sClusterProps {
  /** Names the cluster, its kubeconfig context and its output folder. @default the construct's id */
  readonly name?: string;
  /** A k0s release, such as `v1.34.10+k0s.0`. A new one upgrades the cluster. */
  readonly version: string;
  /** Public keys of the user `core`, as in a `.pub` or `authorized_keys` file. */
  readonly sshKeys: readonly string[];
  /** Its machines. */
  readonly nodes: readonly K0sNode[];
  /** Settings of every host. @default a Raspberry Pi with Fedora CoreOS and DHCP */
  readonly hosts?: HostSettings;
  /** Set it once the machines run. Until then a deploy only writes their files. @default false */
  readonly booted?: boolean;
  /** Change it to run k0sctl again with the same config, as after reprovisioning a node. @default none */
  readonly revision?: string | number;
  /** How k0sctl reaches the machines. @default as `core`, on port 22 */
  readonly ssh?: K0sSsh;
  /** k0s cannot change it on a running cluster. @default Calico */
  readonly cni?: K0sCni;
  /** An IPv4 range, and for dual stack an IPv6 one. @default ["10.244.0.0/16"] */
  readonly podCidrs?: readonly string[];
  /** An IPv4 range, and for dual stack an IPv6 one. @default ["10.96.0.0/12"] */
  readonly serviceCidrs?: readonly string[];
  /** @default node-local with several controllers, else none */
  readonly loadBalancing?: K0sLoadBalancing;
  /** Accepts an even number of controllers, as while one is being replaced. @default false */
  readonly allowEvenControllers?: boolean;
  /** Run on every machine. @default none */
  readonly hooks?: K0sHooks;
  /** Merged over the `spec` of the k0s ClusterConfig. It is written to files, so put no secret in it. @default none */
  readonly k0sConfig?: Readonly<Record<string, unknown>>;
  /** Stops a deploy that would drop or rename the cluster. @default true */
  readonly deletionProtection?: boolean;
  /** Holds a folder, named after the cluster, with its files. Relative to the project. @default ".keelson/clusters" */
  readonly outputDirectory?: string;
  /** What images are built for. Needed when the workers differ. @default the workers' */
  readonly architecture?: "amd64" | "arm64";
  /** Where built images go. @default none */
  readonly registry?: Registry;
  /** @default { kind: "host-path" } */
  readonly tun?: TunPolicy;
}
