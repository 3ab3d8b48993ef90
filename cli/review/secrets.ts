import { isDeepStrictEqual } from "node:util";
import { isObject } from "../shared/json";
import { HIDDEN, spellingsOf, stringsIn } from "../shared/secrecy";
import { UNKNOWN } from "../shared/terraform-values";

export const HIDDEN_AND_CHANGED = "(hidden, changed)";

export const isOpaque = (value: unknown): boolean =>
  value === UNKNOWN || value === HIDDEN || value === HIDDEN_AND_CHANGED;

/** Where secrets are: the whole value, or the parts under these keys or indexes. */
export type Mask = true | { readonly [key: string]: Mask | undefined };

/** The union of masks. It also takes a plan's `before_sensitive` and `after_sensitive`, and drops their empty branches. */
export function uniteMasks(...masks: readonly unknown[]): Mask | undefined {
  return masks.reduce<Mask | undefined>(addMask, undefined);
}

function addMask(known: Mask | undefined, more: unknown): Mask | undefined {
  if (known === true || more === true) return true;
  if (typeof more !== "object" || more === null) return known;
  let result = known;
  for (const key in more) {
    const branch = (more as Record<string, unknown>)[key];
    if (!branch) continue;
    const old = result !== undefined && Object.hasOwn(result, key) ? result[key] : undefined;
    const part = addMask(old, branch);
    if (part !== old) result = { ...result, [key]: part };
  }
  return result;
}

/** Replaces what the mask covers, and adds each string in that to `found`. With `old`, it tells which parts changed. */
export function conceal(value: unknown, mask: Mask | undefined, found: Set<string>, old?: unknown): unknown {
  if (mask === undefined || value === null || value === undefined || value === "" || value === UNKNOWN) return value;
  if (mask === true) {
    if (typeof value === "object" && Object.keys(value).length === 0) return value;
    for (const text of stringsIn(value)) found.add(text);
    return old === undefined || old === null || isDeepStrictEqual(value, old) ? HIDDEN : HIDDEN_AND_CHANGED;
  }
  if (typeof value !== "object") return value;
  const part = (item: unknown, key: string | number) =>
    Object.hasOwn(mask, key)
      ? conceal(item, mask[key], found, (old as Record<string, unknown> | undefined)?.[key])
      : item;
  if (Array.isArray(value)) return value.map(part);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, part(item, key)]));
}

export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

/** A shorter secret would match inside ordinary words, so it is hidden only where it is the whole string. */
const SHORTEST_EMBEDDED = 6;

/** Returns a function that takes copies of the secrets out of a string: as they are, in JSON, in a URL or in base64. */
export function scrubber(secrets: Iterable<string>): ((text: string) => string) | undefined {
  const whole = new Set([...secrets].filter((secret) => secret !== "" && !isOpaque(secret)));
  if (whole.size === 0) return undefined;
  const spellings = [...whole].filter((secret) => secret.length >= SHORTEST_EMBEDDED).flatMap(spellingsOf);
  const embedded = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) =>
    whole.has(text) ? HIDDEN : embedded.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}
