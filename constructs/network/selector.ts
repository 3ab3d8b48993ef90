import { checkSelector } from "../cluster/names";
import { InputError } from "../terraform/errors";
import { sortedEntries } from "../terraform/plain-data";

export type Labels = Readonly<Record<string, string>>;

export type LabelExpression =
  | { readonly key: string; readonly operator: "In" | "NotIn"; readonly values: readonly string[] }
  | { readonly key: string; readonly operator: "Exists" | "DoesNotExist"; readonly values?: undefined };

/** All of its conditions must hold. */
export interface LabelSelector {
  /** @default none */
  readonly labels?: Labels;
  /** @default none */
  readonly expressions?: readonly LabelExpression[];
}

/** The API server puts each namespace's name into this label. */
export const NAMESPACE_NAME = "kubernetes.io/metadata.name";

export const namespaceNamed = (name: string): LabelSelector => ({ labels: { [NAMESPACE_NAME]: name } });

export function selectsAll({ labels = {}, expressions = [] }: LabelSelector): boolean {
  return Object.keys(labels).length === 0 && expressions.length === 0;
}

/** Checks a selector, and gives equal selectors one form. */
export function normalSelector({ labels = {}, expressions = [] }: LabelSelector): LabelSelector {
  for (const [key, value] of Object.entries(labels)) {
    // JSON would drop an undefined value, and the selector would then match more.
    if (typeof value !== "string")
      throw new InputError(`A selector has ${value} for the label "${key}". Give it text.`);
  }
  checkSelector("A selector", labels);
  for (const { key, operator, values = [] } of expressions) {
    const takesValues = operator === "In" || operator === "NotIn";
    const known = takesValues || operator === "Exists" || operator === "DoesNotExist";
    if (!known || takesValues !== values.length > 0) {
      throw new InputError(
        `A selector has "${key} ${operator} ${JSON.stringify(values)}". ` +
          "Use In or NotIn with at least one value, or Exists or DoesNotExist with none.",
      );
    }
    for (const value of takesValues ? values : [""]) checkSelector("A selector", { [key]: value });
  }
  return { labels: Object.fromEntries(sortedEntries(labels)), expressions };
}

/** Like {@link normalSelector}, for a selector that may have been computed. `instead` says how to select everything. */
export function narrowSelector(selector: LabelSelector, instead: string): LabelSelector {
  if (selectsAll(selector)) {
    throw new InputError(`A selector is empty, which Kubernetes reads as everything. Give labels, or ${instead}.`);
  }
  return normalSelector(selector);
}

export function selects({ labels = {}, expressions = [] }: LabelSelector, actual: Labels): boolean {
  return (
    Object.entries(labels).every(([key, value]) => actual[key] === value) &&
    expressions.every(({ key, operator, values }) => {
      const value = Object.hasOwn(actual, key) ? actual[key] : undefined;
      if (operator === "Exists" || operator === "DoesNotExist")
        return (value !== undefined) === (operator === "Exists");
      return (value !== undefined && values?.includes(value) === true) === (operator === "In");
    })
  );
}
