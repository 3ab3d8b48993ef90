import type { IConstruct } from "constructs";
import { oncePer } from "../terraform/per-app";
import { KubernetesStack } from "./kubernetes-stack";

/** State that all stacks of one cluster share. `create` gets the first of them. */
export function perCluster<T>(create: (firstStack: KubernetesStack) => T): (scope: IConstruct) => T {
  const of = oncePer(create);
  return (scope) => {
    const stack = KubernetesStack.of(scope);
    return of(stack.siblings[0] ?? stack);
  };
}
