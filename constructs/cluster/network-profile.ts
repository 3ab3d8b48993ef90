/** How a cluster's network behaves. */
export interface NetworkProfile {
  /** What enforces policies. `other` is any CNI with standard NetworkPolicy, and `none` one that ignores it. */
  readonly cni: "calico" | "cilium" | "aws-vpc-cni" | "gke-dataplane-v2" | "other" | "none";
  /** Cluster DNS. @default the pods labelled `k8s-app: kube-dns` in kube-system */
  readonly dns?: DnsProfile;
  /** Where pods reach the API server, after the `kubernetes` Service is translated. @default unknown */
  readonly apiServer?: ApiServerProfile;
  /** How `expose` publishes a workload on this cluster. @default none, so each call names a gateway or an ingress */
  readonly exposure?: ExposureProfile;
  /** With `cni: "none"`, accepts that policies are written and have no effect. @default false */
  readonly acceptUnenforcedPolicies?: boolean;
  /** What this cluster enforces although its CNI by default does not. @default nothing */
  readonly enables?: readonly ("sctp" | "port-ranges")[];
}

/** Where traffic comes from, as the pods that receive it see it. */
export interface TrafficSource {
  /** CIDRs, such as the subnets of a load balancer, or the nodes of a proxy on the host's network. @default none */
  readonly addresses?: readonly string[];
  /** @default none */
  readonly pods?: readonly { readonly namespace: string; readonly labels: Readonly<Record<string, string>> }[];
}

export type ExposureProfile =
  ({ readonly kind: "gateway" } & GatewayProfile) | ({ readonly kind: "ingress" } & IngressProfile);

/** A Gateway, by name. */
export interface GatewayProfile {
  /** The Gateway's namespace. */
  readonly namespace: string;
  /** The Gateway's name. */
  readonly name: string;
  /** The listener that routes attach to. @default those whose host matches */
  readonly listener?: string;
  /** Its proxies. `cilium` is Cilium's own. @default as the app's `Gateway` of this name says; needed without one */
  readonly from?: TrafficSource | "cilium";
}

/** An ingress controller. */
export interface IngressProfile {
  /** The name of its IngressClass. */
  readonly className: string;
  /** Its proxies, which the policies of exposed workloads let in. `cilium` is Cilium's own. */
  readonly from: TrafficSource | "cilium";
  /** For every Ingress. @default none */
  readonly annotations?: Readonly<Record<string, string>>;
  /** For every Ingress with TLS, such as those that redirect plain HTTP. @default none */
  readonly tlsAnnotations?: Readonly<Record<string, string>>;
  /** The cert-manager ClusterIssuer of certificates. @default none: the controller finds a certificate for each host */
  readonly issuer?: string;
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
  /** Where its calls to webhooks come from. @default `addresses`, and the konnectivity agents in kube-system */
  readonly callers?: TrafficSource;
}
