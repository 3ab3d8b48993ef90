import { isDeepStrictEqual } from "node:util";
import { cached } from "../shared/concurrency";
import { isObject } from "../shared/json";
import { UNKNOWN } from "../shared/terraform-values";

export const HIDDEN = "(hidden)";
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

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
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
  const spellings = [...whole]
    .filter((secret) => secret.length >= SHORTEST_EMBEDDED)
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ "": secret }).toString().slice(1),
      Buffer.from(secret).toString("base64"),
    ]);
  const embedded = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return (text) =>
    whole.has(text) ? HIDDEN : embedded.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

const SECRET_WORD = "pass(?:word|wd|phrase)|secret|token|credential|(?:api|access|private|secret|licen[sc]e)[_.-]?key";
const SECRET_NAME = new RegExp(
  `(?:${SECRET_WORD}|(?:^|[_.-])(?:pass|pwd))(?:s|_?(?:base|data|value|string|pem))?$`,
  "i",
);
const ASSIGNMENT = new RegExp(`((?:${SECRET_WORD})["']?[ \\t]{0,8}[:=][ \\t]{0,8})[^\\s].*`, "gi");

const secretNames = new Map<string, boolean>();

/** Whether a field or a variable of this name holds a secret, going by the name alone. */
export function hasSecretName(name: string): boolean {
  return cached(secretNames, name, () => SECRET_NAME.test(name) && !/^existing/i.test(name));
}

/** Hides what looks like a secret in text that nobody marked: a key, a password in a URL, or `password = …`. */
export function withoutLikelySecrets(text: string): string {
  if (text.includes("PRIVATE KEY-----")) return HIDDEN;
  if (text.startsWith("arn:") || !/[:=]/.test(text)) return text;
  return text.replace(/(:\/\/[^\s:/@]{0,200}:)[^\s/]{1,500}@/g, `$1${HIDDEN}@`).replace(ASSIGNMENT, `$1${HIDDEN}`);
}
