import type { NamespaceV1Config } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { Construct } from "constructs";
import { findObject, KubernetesObject, type ObjectProps } from "../cluster/kubernetes-object";
import { markAsNamespace, type NamespaceScope, type SecurityLevel } from "../cluster/namespace-scope";
import { freeId } from "../cluster/object-construct";
import { isolate } from "../network/policy";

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

/** A namespace that objects can be declared in. */
export class NamespaceReference extends Construct implements NamespaceScope {
  /** @internal */
  constructor(
    scope: Construct,
    id: string,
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
}

/** A namespace, closed by default: it denies all traffic but DNS, and enforces the `restricted` level. */
export class Namespace extends NamespaceReference {
  /** Refers to a namespace that another stack or something else owns. */
  static existing(
    scope: Construct,
    name: string,
    props: Pick<NamespaceProps, "securityLevel"> = {},
  ): NamespaceReference {
    return new NamespaceReference(scope, name, name, props.securityLevel);
  }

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
    if (props.isolated ?? !props.adopt) isolate(this, this.name);
  }
}
