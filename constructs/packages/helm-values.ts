import { InputError } from "../terraform/errors";
import { unicodeEscape } from "../terraform/literal";
import { isPlainObject } from "../terraform/plain-data";
import { SecretValue } from "../terraform/secret-value";

/** A chart's values. A `SecretValue` may stand anywhere but inside a list. */
export type HelmValues = Readonly<Record<string, unknown>>;

export interface SplitValues {
  readonly plain: Record<string, unknown>;
  /** By their paths in the notation of `--set`. */
  readonly secrets: ReadonlyMap<string, SecretValue>;
}

export function splitValues(values: HelmValues): SplitValues {
  const secrets = new Map<string, SecretValue>();
  const visit = (value: unknown, path: readonly string[], inList: boolean): unknown => {
    const prop = ["values", ...path].join(".");
    if (value instanceof SecretValue) {
      if (inList)
        throw new InputError(
          `${prop} is a secret inside a list, which Helm would replace whole. Give the chart a Secret's name.`,
        );
      secrets.set(path.map((key) => key.replace(/[\\.,=[]/g, "\\$&")).join("."), value);
      return undefined;
    }
    if (typeof value === "number" && !Number.isFinite(value))
      throw new InputError(`${prop} is ${value}. Give a finite number.`);
    if (Array.isArray(value)) return value.map((item: unknown, index) => visit(item, [...path, String(index)], true));
    if (!isPlainObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, [...path, key], inList)]));
  };
  return { plain: visit(values, [], false) as Record<string, unknown>, secrets };
}

/** JSON is YAML, and leaves no doubt about `"no"` or `"1.10"`. Escaped are what YAML would fold and Terraform normalise. */
export function valuesDocument(values: Record<string, unknown>): string {
  return JSON.stringify(values, null, 2).replace(/[\x7f-\x9f\u2028\u2029\ufeff]|[\u0300-\u036f]/g, unicodeEscape);
}
