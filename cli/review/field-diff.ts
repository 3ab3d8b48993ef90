import { extendPath } from "../shared/field-path";
import { isObject, type JsonObject } from "../shared/json";
import { labelOf } from "../shared/secrecy";
import { embeddedJson } from "./values";

export interface FieldChange {
  /** Such as `spec.template.spec.containers[web].image`. */
  readonly path: string;
  /** The name that its value goes by: its key, or the name beside it in a pair of `name` and `value`. */
  readonly label: string;
  readonly before?: unknown;
  readonly after?: unknown;
}

/** Terraform writes an unset field as any of these. */
export function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

/** The smallest parts in which two values differ. */
export function diffFields(before: unknown, after: unknown): FieldChange[] {
  const changes: FieldChange[] = [];
  compare(before, after, "", "", changes);
  return changes;
}

/** Quicker than Node's own, which also compares prototypes and symbols. All values that are `unset` count as equal. */
export function isSame(a: unknown, b: unknown, unset = isAbsent): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, i) => isSame(item, b[i], unset));
  }
  if (!isObject(a) || !isObject(b)) return unset(a) && unset(b);
  for (const key in a) if (!isSame(a[key], b[key], unset)) return false;
  for (const key in b) if (!(key in a) && !unset(b[key])) return false;
  return true;
}

function compare(before: unknown, after: unknown, path: string, label: string, changes: FieldChange[]): void {
  if (isSame(before, after)) return;
  const old = embeddedJson(before) ?? before;
  const current = embeddedJson(after) ?? after;
  if (isObject(old) && isObject(current)) {
    for (const key of new Set([...Object.keys(old), ...Object.keys(current)])) {
      if (isSame(old[key], current[key])) continue;
      compare(old[key], current[key], extendPath(path, key), labelOf(key in current ? current : old, key), changes);
    }
  } else if (isListOfObjects(old) && isListOfObjects(current)) {
    const count = changes.length;
    for (const [key, a, b] of pairUp(old, current)) compare(a, b, `${path}[${key}]`, label, changes);
    if (changes.length === count) changes.push({ path, label: "", after: "(the same items, in another order)" });
  } else {
    changes.push({
      path,
      label,
      before: isAbsent(old) ? undefined : old,
      after: isAbsent(current) ? undefined : current,
    });
  }
}

function isListOfObjects(value: unknown): value is readonly JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every(isObject);
}

type Pair = readonly [key: string | number, before: JsonObject | undefined, after: JsonObject | undefined];

/** Matches items by name where they have one, so that an insertion does not look like a change to all that follows. */
function pairUp(before: readonly JsonObject[], after: readonly JsonObject[]): Pair[] {
  for (const field of ["mountPath", "name", "Sid"]) {
    const [old, current] = [before, after].map((items) => new Map(items.map((item) => [item[field], item])));
    if (old?.size !== before.length || current?.size !== after.length) continue;
    const keys = [...new Set([...old.keys(), ...current.keys()])];
    if (keys.every((key) => typeof key === "string")) return keys.map((key) => [key, old.get(key), current.get(key)]);
  }
  const removed = unmatched(before, after);
  const added = unmatched(after, before);
  return Array.from({ length: Math.max(removed.length, added.length) }, (_, i) => [
    (added[i] ?? removed[i])?.[0] ?? i,
    removed[i]?.[1],
    added[i]?.[1],
  ]);
}

/** The items, with their indexes, that `others` has no equal of. Each of `others` matches once. */
export function unmatched<T>(items: readonly T[], others: readonly T[]): [number, T][] {
  const supply = new Map<string, number>();
  for (const key of others.map((other) => JSON.stringify(other))) supply.set(key, (supply.get(key) ?? 0) + 1);
  return [...items.entries()].filter(([, item]) => {
    const key = JSON.stringify(item);
    const left = supply.get(key) ?? 0;
    supply.set(key, left - 1);
    return left <= 0;
  });
}
