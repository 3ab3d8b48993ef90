// What every report takes for a secret when nothing marks it as one. Reports end up in pull requests and issues, so
// this errs on the side of hiding.
import { cached } from "./collections";
import type { JsonObject } from "./json";

/** Stands in a report for a value that is, or may be, a secret. */
export const HIDDEN = "(hidden)";

const SECRET_WORD = "pass(?:word|wd|phrase)|secret|token|credential|(?:api|access|private|secret|licen[sc]e)[_.-]?key";
/** These three see a name in lower case, with `_` between its words. */
const SECRET_NAME = new RegExp(`(?:${SECRET_WORD}|(?:^|_)(?:pass|pwd))(?:s|base|data|value|string|pem)?(?![a-z])`);
const ABOUT_A_SECRET = /_(names?|namespace|ref|file|path|dir|url|uri|endpoint|arn|type|length|policy|ttl|seconds)$/;
const NAMES_A_SECRET = /^existing_.*secret/;
const ASSIGNMENT = new RegExp(`((?:${SECRET_WORD})["']?\\s*[:=]\\s*)[^\\s].*`, "gi");

const secretNames = new Map<string, boolean>();

/** Whether a field or a variable of this name holds a secret, going by the name alone. */
export function hasSecretName(name: string): boolean {
  return cached(secretNames, name, () => {
    const spelt = name.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z\d]+/g, "_").toLowerCase();
    const hasSecretWord = /passw|passphrase/i.test(name) || SECRET_NAME.test(spelt);
    return hasSecretWord && !ABOUT_A_SECRET.test(spelt) && !NAMES_A_SECRET.test(spelt);
  });
}

/** The name that a field's value goes by: its key, or the name beside it in a pair of `name` and `value`. */
export function labelOf(holder: JsonObject, key: string): string {
  return key === "value" && typeof holder.name === "string" ? holder.name : key;
}

/** The name that an item of a list goes by. Arguments often come as a flag and then its value. */
export function labelOfItem(label: string, previous: unknown): string {
  return typeof previous === "string" && /^--?[\w-]+$/.test(previous) ? previous : label;
}

/** Hides what looks like a secret in a text: a key, a password in a URL, or `password = …`. */
export function withoutLikelySecrets(text: string): string {
  if (text.includes("PRIVATE KEY-----")) return HIDDEN;
  if (/^arn:[^\s=]*$/.test(text) || !/[:=]/.test(text)) return text;
  return text.replace(/(:\/\/[^\s:/@]*:)[^\s/]+@/g, `$1${HIDDEN}@`).replace(ASSIGNMENT, `$1${HIDDEN}`);
}

/** The forms in which a secret is copied: as it is, in JSON, in a URL and in base64. */
export function spellingsOf(secret: string): string[] {
  const inQuery = new URLSearchParams({ "": secret }).toString().slice(1);
  const inPath = encodeURIComponent(Buffer.from(secret).toString());
  return [secret, JSON.stringify(secret).slice(1, -1), inQuery, inPath, Buffer.from(secret).toString("base64")];
}

/** Every string in a value, but empty ones. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return value === "" ? [] : [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
