import type { Construct, IConstruct } from "constructs";
import { reportError } from "../terraform/errors";
import { KubernetesStack } from "./kubernetes-stack";

/** A Pod Security level. */
export type SecurityLevel = "restricted" | "baseline" | "privileged";

/** What an object knows of the namespace that it is declared in. */
export interface NamespaceScope extends Construct {
  readonly name: string;
  /** The level that it enforces, if that is known. */
  readonly securityLevel?: SecurityLevel;
}

const namespaceScopes = new WeakSet<IConstruct>();

export function markAsNamespace(scope: NamespaceScope): void {
  namespaceScopes.add(scope);
}

/** The nearest `Namespace` at or above `scope`. */
export function findNamespace(scope: IConstruct): NamespaceScope | undefined {
  for (let at: IConstruct | undefined = scope; at; at = at.node.scope) {
    if (namespaceScopes.has(at)) return at as NamespaceScope;
  }
  return undefined;
}

/** The name of the namespace that `scope` is declared in. */
export function namespaceOf(scope: IConstruct): string {
  const namespace = findNamespace(scope);
  if (namespace) return namespace.name;
  reportError(scope, 'It is in no namespace. Use new Namespace(stack, "name") or Namespace.existing() as its scope.');
  return "default";
}

/** An object that pods refer to by name, which works only inside one namespace. */
export interface NamespacedReference extends IConstruct {
  /** Its name in the cluster. */
  readonly name: string;
  /** The name of its namespace. */
  readonly namespace: string;
}

export function checkSameNamespace(user: IConstruct, prop: string, target: NamespacedReference): void {
  const place = (scope: IConstruct, namespace: string) =>
    `"${namespace}" of "${KubernetesStack.of(scope).clusterName}"`;
  const [here, there] = [place(user, namespaceOf(user)), place(target, target.namespace)];
  if (here !== there) {
    reportError(
      user,
      `${prop} uses "${target.name}" from the namespace ${there}, but this is ${here}. Declare one here.`,
    );
  }
}
