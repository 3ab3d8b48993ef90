import type { IConstruct } from "constructs";

/** Makes an accessor for a value that exists once for each key, created on first use. */
export function oncePer<K extends object, T>(create: (key: K) => T): (key: K) => T {
  const values = new WeakMap<K, T>();
  return (key) => {
    if (!values.has(key)) values.set(key, create(key));
    return values.get(key) as T;
  };
}

/** State that all stacks of one app share. Nothing is global, so several apps can live in one process. */
export function perApp<T>(create: (app: IConstruct) => T): (scope: IConstruct) => T {
  const of = oncePer(create);
  return (scope) => {
    let root = scope;
    while (root.node.scope) root = root.node.scope;
    return of(root);
  };
}
