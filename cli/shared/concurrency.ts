import type { LimitFunction } from "p-limit";

/** A gate that lets `size` tasks run at once. The library is loaded on first use. */
export function gate(size: number): <T>(task: () => Promise<T>) => Promise<T> {
  let limit: LimitFunction | undefined;
  return (task) => (limit ??= (require("p-limit") as typeof import("p-limit")).default(size))(task);
}

/** The value stored under `key`, made on first use. With a promise as the value, callers share one piece of work. */
export function cached<K, V>(
  cache: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make()));
  return value;
}
