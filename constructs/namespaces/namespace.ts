import type { NamespaceV1Config } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { Construct } from "constructs";
import { findObject, KubernetesObject, type ObjectProps } from "../cluster/kubernetes-object";
import { markAsNamespace, type NamespaceScope, type SecurityLevel } from "../cluster/namespace-scope";
import { freeId } from "../cluster/object-construct";
import type { Peers } from "../network/connect";
import { Peer } from "../network/peer";
import { type AllowOptions, Pods } from "../network/pods";
import { allPodsOf, describeNamespace, isolate } from "../network/policy";
import { checked } from "../terraform/errors";

export interface NamespaceProps extends ObjectProps {
  /**
   * The Pod Security level that the cluster enforces, and that synth checks pods against.
   * @default "restricted", or for an adopted namespace whatever it has
   */
  readonly securityLevel?: SecurityLevel;
  /** A level that the cluster only warns of and audits, to see what enforcing it would reject. @default none */
  readonly warnSecurityLevel?: SecurityLevel;
  /** Denies all traffic but DNS and what is allowed. @default true, or false for an adopted namespace */
  readonly isolated?: boolean;
}

export interface ExistingNamespaceProps extends Pick<NamespaceProps, "securityLevel"> {
  /**
   * Whether its owner denies all traffic that no rule allows. It writes no policy; it says which rules are needed.
   * @default as the app's `Namespace` of this name says; without one, presumed, except for `default` and `kube-*`
   */
  readonly isolated?: boolean;
}

/** A namespace that objects can be declared in. */
export class NamespaceReference extends Construct implements NamespaceScope {
  /** @internal */
  constructor(
    scope: Construct,
    id: string,
    /** Its name in the cluster. */
    readonly name: string,
    private readonly level: SecurityLevel | undefined,
  ) {
    super(scope, freeId(scope, id, "Namespace"));
    markAsNamespace(this);
  }

  /** The level that it enforces, if the program says. Another stack of the app may be the one that does. */
  get securityLevel(): SecurityLevel | undefined {
    const owner = findObject(this, { kind: "Namespace", name: this.name })?.node.scope;
    return this.level ?? (owner instanceof NamespaceReference ? owner.level : undefined);
  }

  /** All its pods, as the other end of a rule. Passing the namespace itself means the same. */
  pods(): Peer {
    return new Peer({ kind: "namespace", namespace: this.name, scope: this });
  }

  /** Denies all traffic that no rule allows. With `dns: false` that includes DNS. */
  isolate(options: { readonly dns?: boolean } = {}): void {
    checked(this, () => isolate(this, this.name, options));
  }

  /** Lets all its pods connect to `peers`, such as `"10.0.0.5:5432"`. */
  allowTo(peers: Peers, options?: AllowOptions): void {
    new Pods(allPodsOf(this, this.name)).allowTo(peers, options);
  }

  /** Lets `peers` connect to all its pods. */
  allowFrom(peers: Peers, options?: AllowOptions): void {
    new Pods(allPodsOf(this, this.name)).allowFrom(peers, options);
  }

  /** Lets its pods connect to each other, on all ports unless some are given. */
  allowInside({ ports = "all" }: AllowOptions = {}): void {
    this.allowTo(this, { ports });
    this.allowFrom(this, { ports });
  }

  /** Lets all its pods use cluster DNS, after `isolate({ dns: false })` or in a namespace that something else closed. */
  allowDns(): void {
    this.allowTo(Peer.dns());
  }

  /** Lets all its pods connect to the API server. */
  allowApiServer(): void {
    this.allowTo(Peer.apiServer());
  }

  /** Lets anything connect to its pods, as far as the caller's own rules allow. */
  allowAllIngress(): void {
    this.allowFrom(Peer.anywhere(), { ports: "all" });
  }

  /** Lets its pods connect to anything, as far as the destination's own rules allow. */
  allowAllEgress(): void {
    this.allowTo(Peer.anywhere(), { ports: "all" });
  }
}

/** A namespace, closed by default: it denies all traffic but DNS, and enforces the `restricted` level. */
export class Namespace extends NamespaceReference {
  /** Refers to a namespace that another stack or something else owns. */
  static existing(scope: Construct, name: string, props: ExistingNamespaceProps = {}): NamespaceReference {
    const reference = new NamespaceReference(scope, name, name, props.securityLevel);
    describeNamespace(reference, name, { owned: false, isolated: props.isolated });
    return reference;
  }

  /** Its Terraform resource. */
  readonly resource: KubernetesObject;

  constructor(scope: Construct, id: string, props: NamespaceProps = {}) {
    const level = props.securityLevel ?? (props.adopt ? undefined : "restricted");
    super(scope, id, props.name ?? id, level);
    const warn = props.warnSecurityLevel;
    const labels = {
      ...props.labels,
      ...(level && { "pod-security.kubernetes.io/enforce": level }),
      ...(warn && { "pod-security.kubernetes.io/warn": warn, "pod-security.kubernetes.io/audit": warn }),
    };
    const identity = { kind: "Namespace", name: this.name };
    this.resource = KubernetesObject.typed<NamespaceV1Config>(this, identity, { ...props, labels }, () => ({}));
    describeNamespace(this, this.name, { owned: true, isolated: false, labels, adopted: props.adopt });
    if (props.isolated ?? !props.adopt) this.isolate();
  }
}
