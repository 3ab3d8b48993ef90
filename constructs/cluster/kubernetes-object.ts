import type { TerraformResource } from "cdktf";
import type { Construct, IConstruct } from "constructs";
import { beforeSynth } from "../terraform/before-synth";
import { hasToken, reportError } from "../terraform/errors";
import { unlessEmpty } from "../terraform/plain-data";
import { addressOf, importIdOf, keyOf, type ObjectIdentity, registryKey } from "./identity";
import { checkKeys, checkLabels, checkName, type NameRule } from "./names";
import { perCluster } from "./per-cluster";
import { ProviderResource } from "./provider-resource";

/** What every construct that makes an object takes. */
export interface ObjectProps {
  /** Changing it replaces the object. @default the construct's id */
  readonly name?: string;
  /** @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default none */
  readonly annotations?: Readonly<Record<string, string>>;
  /** Takes over the object of this name that is already in the cluster, without replacing it. @default false */
  readonly adopt?: boolean;
}

const NAME_RULES: Readonly<Record<string, NameRule>> = {
  Namespace: "label",
  Service: "service",
  Role: "segment",
  RoleBinding: "segment",
  ClusterRole: "segment",
  ClusterRoleBinding: "segment",
};

const clusterObjects = perCluster(() => new Map<string, KubernetesObject>());

/** The object that some stack of the app declares on the cluster of `scope`. */
export function findObject(scope: IConstruct, identity: ObjectIdentity): KubernetesObject | undefined {
  return clusterObjects(scope).get(registryKey(identity));
}

export function metadataOf(identity: ObjectIdentity, { labels, annotations }: ObjectProps) {
  checkName("The name", identity.name, NAME_RULES[identity.kind] ?? "subdomain");
  checkLabels("labels", labels);
  checkKeys("annotations", annotations);
  const { name, namespace } = identity;
  return { name, namespace, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) };
}

/** One object in a cluster, as the resource whose address its identity gives. It is created after its namespace. */
export class KubernetesObject<Config = unknown> extends ProviderResource<Config> {
  /** An object of a typed kind. `config` has all but `metadata`, which comes from `props`. @internal */
  static typed<Config>(
    scope: Construct,
    identity: ObjectIdentity,
    props: ObjectProps,
    config: () => Omit<Config, "metadata">,
  ): KubernetesObject {
    const whole = () => ({ metadata: metadataOf(identity, props), ...config() });
    return new KubernetesObject<unknown>(scope, identity, props, whole);
  }

  /** The key under which the data guard holds it. @internal */
  readonly key: string;

  /** @internal */
  constructor(
    scope: Construct,
    /** Its kind, namespace and name. */
    readonly identity: ObjectIdentity,
    { adopt }: Pick<ObjectProps, "adopt">,
    config: () => Config,
  ) {
    const address = addressOf(identity);
    if (!address) throw new Error(`${identity.kind} has no typed resource.`);
    const key = registryKey(identity);
    const first = findObject(scope, identity);
    // A second object of one name, or a token in a name, is reported below or later, so the id must not fail first.
    const id = first || hasToken(key) ? `${identity.kind}.${scope.node.children.length}` : key.replaceAll("/", ".");
    super(scope, id, address, config);
    this.key = keyOf(identity);
    if (first) {
      const other = first.node.scope?.node.path;
      reportError(scope, `${this.key} is also declared by [${other}]. Give one of them another name.`);
    } else {
      clusterObjects(scope).set(key, this);
      this.stack.claim(scope, key);
    }
    if (adopt) this.importFrom(importIdOf(identity));
    if (identity.namespace !== undefined) beforeSynth(scope, () => this.followNamespace());
    else if (identity.kind === "Namespace") beforeSynth(scope, () => this.followReleases());
  }

  /** Puts this object under the data guard, and the namespace that holds it too. */
  guardAsData(): void {
    this.stack.dataGuard.guard(this.key, [this]);
    this.guardNamespace();
  }

  /** Guards data that outlives this object but not its namespace, such as the claims that a StatefulSet makes. @internal */
  guardHeldData(key: string): void {
    this.stack.dataGuard.guard(key, [this], { againstReplacement: false });
    this.guardNamespace();
  }

  /** Like `after`, and if `other` is in another stack, that stack is deployed first. */
  needs(other: TerraformResource | undefined): void {
    if (!other) return;
    const upstream = other.cdktfStack;
    if (upstream === this.stack) this.after(other);
    else if (!upstream.dependsOn(this.stack)) this.stack.addDependency(upstream);
  }

  /** Its namespace, if the app declares that. */
  private get namespaceObject(): KubernetesObject | undefined {
    const { namespace } = this.identity;
    return namespace === undefined ? undefined : findObject(this, { kind: "Namespace", name: namespace });
  }

  private followNamespace(): void {
    this.needs(this.namespaceObject);
  }

  /** A namespace that stays needs no release of its own when the last data in it is released. */
  private followReleases(): void {
    const released = this.stack.siblings.flatMap(({ dataGuard }) => dataGuard.released);
    if (released.some((key) => key.includes(`/${this.identity.name}/`)))
      this.stack.dataGuard.releaseIfUnguarded(this.key);
  }

  private guardNamespace(): void {
    beforeSynth(this, () => this.namespaceObject?.guardAsData());
  }
}
