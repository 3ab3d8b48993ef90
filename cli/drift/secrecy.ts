import { isObject } from "../shared/json";
import { hasSecretName, labelOf, labelOfItem, stringsIn, withoutLikelySecrets } from "../shared/secrecy";
import type { StateResource } from "../shared/state";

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
    return hasSecretName(name) || withoutLikelySecrets(text) !== text || known.some((secret) => text.includes(secret));
  }
  if (Array.isArray(value)) return value.some((item, i) => holdsSecret(labelOfItem(name, value[i - 1]), item, known));
  return isObject(value) && Object.entries(value).some(([key, item]) => holdsSecret(labelOf(value, key), item, known));
}
