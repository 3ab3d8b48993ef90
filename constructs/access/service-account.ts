import type { RoleBindingV1Config } from "@cdktf/provider-kubernetes/lib/role-binding-v1";
import type { RoleV1Config } from "@cdktf/provider-kubernetes/lib/role-v1";
import type { ServiceAccountV1Config } from "@cdktf/provider-kubernetes/lib/service-account-v1";
import type { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { KubernetesObject, type ObjectProps } from "../cluster/kubernetes-object";
import { checkSameNamespace } from "../cluster/namespace-scope";
import { NamespacedObject } from "../cluster/object-construct";
import type { KeySource } from "../config/key-source";
import type { Peer } from "../network/peer";
import type { Port } from "../network/port";
import { checked, reportError } from "../terraform/errors";
import { type GrantTarget, READ, READ_WRITE, resourceSetOf, type Rule, rulesOf } from "./rules";

/** An identity in a cloud, as plain data. The cloud's own constructs make one. */
export interface CloudIdentity {
  /** The one service account that the cloud trusts with it. */
  readonly serviceAccount: { readonly namespace: string; readonly name: string };
  /** For the service account. @default none */
  readonly annotations?: Readonly<Record<string, string>>;
  /** What its pods must reach to get credentials. @default nothing */
  readonly egress?: readonly { readonly peer: Peer; readonly ports: readonly Port[] }[];
  /** What must exist before its pods start. @default nothing */
  readonly resources?: readonly TerraformResource[];
}

export interface ServiceAccountProps extends ObjectProps {
  /** Registry logins for all its pods. @default none */
  readonly pullSecrets?: readonly KeySource[];
  /** @default none */
  readonly identity?: CloudIdentity;
  /** Whether pods that do not say, such as a chart's, get a token. @default false, or true for an adopted account */
  readonly mountToken?: boolean;
}

const RBAC = "rbac.authorization.k8s.io";

/** A service account that pods can run as, and that can be granted access to the Kubernetes API. */
export class ServiceAccountReference extends NamespacedObject {
  /** What must exist before its pods start. @internal */
  readonly prerequisites: TerraformResource[] = [];
  /** @internal */
  cloudIdentity?: CloudIdentity;
  private granted = false;
  private readonly rulesByNamespace = new Map<string | undefined, Map<string, Rule>>();

  /** @internal */
  constructor(scope: Construct, id: string, name: string | undefined) {
    super(scope, id, "ServiceAccount", name);
  }

  /** Whether it has a grant, so that its pods get a token. */
  get callsApi(): boolean {
    return this.granted;
  }

  /** Allows get, list and watch. */
  grantRead(...targets: readonly GrantTarget[]): void {
    this.grant(READ, ...targets);
  }

  /** Allows reading, and create, update, patch and delete. */
  grantReadWrite(...targets: readonly GrantTarget[]): void {
    this.grant(READ_WRITE, ...targets);
  }

  /** Allows any verbs. */
  grant(verbs: readonly string[], ...targets: readonly GrantTarget[]): void {
    for (const target of targets) {
      const set = resourceSetOf(target);
      const home = target instanceof NamespacedObject ? target.namespace : this.namespace;
      const namespace = set.in === "cluster" ? undefined : (set.in?.name ?? home);
      for (const rule of checked(this, () => rulesOf(verbs, set)) ?? [])
        this.rulesIn(namespace).set(JSON.stringify(rule), rule);
    }
  }

  /** Binds a ClusterRole that exists, such as `view`, in the account's namespace or in the whole cluster. */
  grantClusterRole(name: string, options: { readonly in?: "cluster" } = {}): void {
    const namespace = options.in === "cluster" ? undefined : this.namespace;
    this.bind(namespace, `${this.qualifiedName}:${name}`, { kind: "ClusterRole", name });
  }

  private get qualifiedName(): string {
    return `${this.namespace}:${this.name}`;
  }

  /** One role and one binding for each namespace that it has grants in. */
  private rulesIn(namespace: string | undefined): Map<string, Rule> {
    const present = this.rulesByNamespace.get(namespace);
    if (present) return present;
    const rules = new Map<string, Rule>();
    this.rulesByNamespace.set(namespace, rules);
    const kind = namespace === undefined ? "ClusterRole" : "Role";
    const name = this.qualifiedName;
    const role = KubernetesObject.typed<RoleV1Config>(this, { kind, namespace, name }, {}, () => ({
      rule: [...rules.values()],
    }));
    this.bind(namespace, name, { kind, name }).after(role);
    return rules;
  }

  private bind(namespace: string | undefined, name: string, role: { kind: string; name: string }): KubernetesObject {
    const kind = namespace === undefined ? "ClusterRoleBinding" : "RoleBinding";
    const binding = KubernetesObject.typed<RoleBindingV1Config>(this, { kind, namespace, name }, {}, () => ({
      roleRef: { apiGroup: RBAC, ...role },
      subject: [{ kind: "ServiceAccount", name: this.name, namespace: this.namespace }],
    }));
    this.granted = true;
    this.prerequisites.push(binding);
    return binding;
  }
}

/** An identity for pods. They get a token only if it has a grant. */
export class ServiceAccount extends ServiceAccountReference {
  /** Refers to a service account without owning it. */
  static existing(scope: Construct, name: string): ServiceAccountReference {
    return new ServiceAccountReference(scope, name, name);
  }

  constructor(scope: Construct, id: string, props: ServiceAccountProps = {}) {
    super(scope, id, props.name);
    const { identity, pullSecrets } = props;
    const trusted = identity && `${identity.serviceAccount.namespace}/${identity.serviceAccount.name}`;
    if (trusted !== undefined && trusted !== `${this.namespace}/${this.name}`) {
      reportError(
        this,
        `Its identity is for the service account ${trusted}. Make one for ${this.namespace}/${this.name}.`,
      );
    }
    const annotations = { ...props.annotations, ...identity?.annotations };
    const resource = this.declare<ServiceAccountV1Config>({ ...props, annotations }, () => ({
      automountServiceAccountToken: props.mountToken ?? props.adopt ?? false,
      imagePullSecret: pullSecrets?.map(({ name }) => ({ name })),
    }));
    for (const secret of pullSecrets ?? []) {
      checkSameNamespace(this, "pullSecrets", secret);
      resource.needs(secret.resource);
    }
    this.cloudIdentity = identity;
    this.prerequisites.push(resource, ...(identity?.resources ?? []));
  }
}
