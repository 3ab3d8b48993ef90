import type { Construct, IConstruct } from "constructs";
import type { TrafficSource } from "../cluster/network-profile";
import type { DeclaredPort, ServicePortMapping } from "./port";
import type { LabelExpression, Labels, LabelSelector } from "./selector";

/** Pods of one namespace, by their labels. */
export interface PodSelection {
  /** The construct under which their policy is written. */
  readonly scope: Construct;
  readonly namespace: string;
  readonly labels: Labels;
  readonly expressions?: readonly LabelExpression[];
  /** The name of their policy. It is stored data. */
  readonly policyName: string;
  /** The container ports that they declare. */
  readonly ports: readonly DeclaredPort[];
  /** The Service in front of them. */
  readonly service?: ServiceFront;
  /** No one construct owns them, so their policy is written where their namespace is, whoever asks for it. */
  readonly shared?: boolean;
  /** They share their node's address, so no selector matches their traffic. */
  readonly hostNetwork?: boolean;
}

export interface ServiceFront {
  readonly name: string;
  readonly ports: readonly ServicePortMapping[];
}

/** Pods by their labels, wherever they come from. */
export interface PodSelector extends LabelSelector {
  /** A namespace's name, a selector of namespaces, or `"*"` for all. @default the namespace of the other end */
  readonly namespace?: string | LabelSelector;
}

/** A peer as the user wrote it. It is checked when a rule uses it, so that an error has a construct's path. */
export type PeerData =
  | { readonly kind: "pods"; readonly selection: PodSelection }
  | { readonly kind: "selector"; readonly selector: PodSelector }
  /** `scope` is the construct that stands for it, if one does. */
  | { readonly kind: "namespace"; readonly namespace: string | LabelSelector; readonly scope?: IConstruct }
  | { readonly kind: "cidr"; readonly cidr: string; readonly except?: readonly string[] }
  | { readonly kind: "host"; readonly host: string }
  | { readonly kind: "endpoint"; readonly text: string }
  | { readonly kind: "source"; readonly source: TrafficSource | "cilium" }
  | { readonly kind: "internet" | "anywhere" | "dns" | "api-server" };

/** The other end of a connection. */
export class Peer {
  /** @internal */
  constructor(
    /** @internal */
    readonly data: PeerData,
  ) {}

  /** Pods by their labels. */
  static pods(selector: PodSelector): Peer {
    return new Peer({ kind: "selector", selector });
  }

  /** Every pod of a namespace, of the namespaces that a selector matches, or with `"*"` of the cluster. */
  static namespace(namespace: string | LabelSelector): Peer {
    return new Peer({ kind: "namespace", namespace });
  }

  /** An IPv4 or IPv6 range or address outside the cluster, less the ranges in `except`. */
  static cidr(cidr: string, options: { readonly except?: readonly string[] } = {}): Peer {
    return new Peer({ kind: "cidr", cidr, except: options.except });
  }

  /** A destination by name, such as `api.example.com`, or `*.example.com` for one more label. It needs Cilium. */
  static host(host: string): Peer {
    return new Peer({ kind: "host", host });
  }

  /** A host or address with its port: `db.example.com:5432`, `udp://10.0.0.5:53`, `[2001:db8::1]:443`. */
  static endpoint(text: string): Peer {
    return new Peer({ kind: "endpoint", text });
  }

  /** Public addresses: no private, shared, loopback or link-local range, in IPv4 or IPv6. */
  static internet(): Peer {
    return new Peer({ kind: "internet" });
  }

  /** Everything, inside the cluster and outside it. */
  static anywhere(): Peer {
    return new Peer({ kind: "anywhere" });
  }

  /** The resolvers of the cluster's profile, on port 53 over UDP and TCP. */
  static dns(): Peer {
    return new Peer({ kind: "dns" });
  }

  /** The API server: as a destination, or as the caller of a webhook. */
  static apiServer(): Peer {
    return new Peer({ kind: "api-server" });
  }
}

/** A peer, an endpoint written as text, or what has pods: a workload, a Service, a Helm release or a namespace. */
export type PeerLike = Peer | string | { pods(): Peer };
