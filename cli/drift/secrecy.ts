import { isObject } from "../shared/json";
import type { StateResource } from "../shared/state";

/** A hand edit can put a credential anywhere, and reports end up in issues. So err on the side of hiding. */
const SECRET_NAME =
  /passw|passphrase|(^|[_.-])(pass|pwd)$|(secret|token|credentials?|(api|access|private|secret)[_.-]?key)$/i;
const SECRET_TEXT =
  /:\/\/[^\s/:@]*:[^\s/@]+@|PRIVATE KEY-----|(password|passwd|secret|token|api[_-]?key)"?\s*[=:]\s*\S/i;

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return value === "" ? [] : [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The values that Terraform marks as sensitive in a resource. */
export function sensitiveValues({ attributes, sensitivePaths }: StateResource): string[] {
  return sensitivePaths.flatMap((path) => {
    let value: unknown = attributes;
    for (const step of path) {
      const key = step.type === "index" ? step.value.value : step.value;
      // A path that cannot be followed, such as into a set, marks all that it has reached.
      if (typeof value !== "object" || value === null || !(key in value)) break;
      value = (value as Record<string | number, unknown>)[key];
    }
    return value === attributes ? [] : stringsIn(value);
  });
}

/** Whether a value, stored under `name`, holds one of `known` or looks like a credential. */
export function holdsSecret(name: string, value: unknown, known: readonly string[]): boolean {
  if (typeof value === "string" || typeof value === "number") {
    const text = String(value);
    return SECRET_NAME.test(name) || SECRET_TEXT.test(text) || known.some((secret) => text.includes(secret));
  }
  if (Array.isArray(value)) {
    // As in ["--password", "…"].
    const flag = (index: number): string => (/^--[\w-]+$/.test(String(value[index - 1])) ? value[index - 1] : name);
    return value.some((item, index) => holdsSecret(flag(index), item, known));
  }
  if (!isObject(value)) return false;
  const label = (key: string): string => (key === "value" && typeof value["name"] === "string" ? value["name"] : key);
  return Object.entries(value).some(([key, item]) => holdsSecret(label(key), item, known));
}
