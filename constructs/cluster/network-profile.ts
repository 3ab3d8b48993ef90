/** How a cluster's network behaves. */
export interface NetworkProfile {
  /** What enforces policies. `other` is any CNI with standard NetworkPolicy, and `none` one that ignores it. */
  readonly cni: "calico" | "cilium" | "aws-vpc-cni" | "gke-dataplane-v2" | "other" | "none";
  /** Cluster DNS. @default the pods labelled `k8s-app: kube-dns` in kube-system */
  readonly dns?: DnsProfile;
  /** Where pods reach the API server, after the `kubernetes` Service is translated. @default unknown */
  readonly apiServer?: ApiServerProfile;
}

export interface DnsProfile {
  /** @default "kube-system" */
  readonly namespace?: string;
  /** @default { "k8s-app": "kube-dns" } */
  readonly podLabels?: Readonly<Record<string, string>>;
  /** CIDRs of resolvers that are not pods, such as a node-local cache. @default none */
  readonly addresses?: readonly string[];
  /** @default "cluster.local" */
  readonly domain?: string;
}

export interface ApiServerProfile {
  /** CIDRs. */
  readonly addresses: readonly string[];
  /** @default [443, 6443] */
  readonly ports?: readonly number[];
}
