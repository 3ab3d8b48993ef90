import { Construct } from "constructs";
import type { ObjectIdentity } from "./identity";
import { KubernetesObject, type ObjectProps } from "./kubernetes-object";
import { namespaceOf } from "./namespace-scope";

/** An id is also a name, and objects of different kinds may share a name. A true duplicate is reported later. */
export function freeId(scope: Construct, id: string, kind: string): string {
  const taken = (candidate: string) => scope.node.tryFindChild(candidate) !== undefined;
  if (!taken(id)) return id;
  return taken(`${id}.${kind}`) ? `${id}.${kind}.${scope.node.children.length}` : `${id}.${kind}`;
}

/** An object in a namespace: one that the program declares, or one that it only refers to. */
export abstract class NamespacedObject extends Construct {
  /** Its name in the cluster. */
  readonly name: string;
  /** The name of its namespace. */
  readonly namespace: string;
  /** Its Terraform resource. An object that the program only refers to has none. */
  resource?: KubernetesObject;

  protected constructor(
    scope: Construct,
    id: string,
    readonly kind: string,
    name: string | undefined,
  ) {
    super(scope, freeId(scope, id, kind));
    this.name = name ?? id;
    this.namespace = namespaceOf(this);
  }

  /** Its kind, namespace and name. */
  get identity(): ObjectIdentity {
    return { kind: this.kind, namespace: this.namespace, name: this.name };
  }

  protected declare<Config>(props: ObjectProps, config: () => Omit<Config, "metadata">): KubernetesObject {
    return (this.resource = KubernetesObject.typed<Config>(this, this.identity, props, config));
  }
}
