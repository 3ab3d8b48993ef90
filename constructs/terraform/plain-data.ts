import { createHash } from "node:crypto";

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  // Not compared with Object.prototype, which differs between the realms of a test runner.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function mapValues<T, U>(map: Readonly<Record<string, T>>, to: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, to(value, key)]));
}

export function sortedEntries<T>(map: Readonly<Record<string, T>>): [string, T][] {
  return Object.entries(map).toSorted(([a], [b]) => (a < b ? -1 : 1));
}

/** Undefined for an empty list or map, so that the field is left out. */
export function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

export type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [K in keyof T]?: DeepPartial<T[K]> }
    : T;

/** Merges maps key by key. Anything else in `patch`, a list too, replaces what `base` has. */
export function deepMerge<T>(base: T, patch: DeepPartial<T> | undefined): T {
  if (patch === undefined) return base;
  if (!isPlainObject(base) || !isPlainObject(patch)) return patch as T;
  return { ...base, ...mapValues<unknown, unknown>(patch, (value, key) => deepMerge(base[key], value)) } as T;
}

/** A short SHA-256 of JSON data. It must hold no token: their numbers change with the order of the program. */
export function hashOf(data: unknown, length = 12): string {
  return createHash("sha256").update(JSON.stringify(data)).digest("hex").slice(0, length);
}

export function firstRepeated(values: readonly string[]): string | undefined {
  const seen = new Set<string>();
  for (const value of values) {
    if (seen.has(value)) return value;
    seen.add(value);
  }
  return undefined;
}
