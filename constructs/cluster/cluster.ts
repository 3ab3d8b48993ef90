import { hasToken } from "../terraform/errors";
import type { SecretValue } from "../terraform/secret-value";
import type { Connection } from "./connection";
import type { NetworkProfile } from "./network-profile";

/** Where built images go. */
export interface Registry {
  /** A host, with a port or a path if needed, such as `ghcr.io/acme`. */
  readonly server: string;
  /** For pushing. @default the machine's own Docker login */
  readonly credentials?: { readonly username: string; readonly password: SecretValue };
}

/** How a pod gets /dev/net/tun: from the node's path, or as a resource of a device plugin. */
export type TunPolicy = { readonly kind: "host-path" } | { readonly kind: "device-plugin"; readonly resource: string };

/** A cluster as plain data: a connection and a profile. The same application runs on any of them. */
export interface Cluster {
  /** Stacks whose clusters have the same name are on one cluster. @default the kubeconfig context, or the endpoint's host */
  readonly name?: string;
  /** How Terraform and the `keelson` command reach it. */
  readonly connection: Connection;
  /** Its CNI, DNS and other facts that policies and routes depend on. */
  readonly network: NetworkProfile;
  /** @default { kind: "host-path" } */
  readonly tun?: TunPolicy;
  /** CSI drivers need it. @default "/var/lib/kubelet" */
  readonly kubeletDirectory?: string;
  /** @default none, so containers need a ready image */
  readonly registry?: Registry;
  /** What images are built for. @default "amd64" */
  readonly architecture?: "amd64" | "arm64";
}

/** A cluster, or anything that exposes one, such as a cluster construct or another stack. */
export type ClusterLike = Cluster | { readonly cluster: Cluster };

/** A cluster with its defaults filled in. */
export type ResolvedCluster = Cluster & Required<Pick<Cluster, "name" | "tun" | "kubeletDirectory" | "architecture">>;

export function clusterOf(source: ClusterLike): Cluster {
  return "cluster" in source ? source.cluster : source;
}

function defaultName({ auth, endpoint }: Connection): string {
  if (auth?.kind === "kubeconfig" && auth.context && !hasToken(auth.context)) return auth.context;
  return endpoint !== undefined && !hasToken(endpoint) && URL.canParse(endpoint) ? new URL(endpoint).host : "cluster";
}

export function withDefaults(cluster: Cluster): ResolvedCluster {
  return {
    ...cluster,
    name: cluster.name ?? defaultName(cluster.connection),
    tun: cluster.tun ?? { kind: "host-path" },
    kubeletDirectory: cluster.kubeletDirectory ?? "/var/lib/kubelet",
    architecture: cluster.architecture ?? "amd64",
  };
}
