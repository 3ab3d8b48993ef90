import { append } from "../shared/collections";
import type { Field } from "./field";

export type Labels = ReadonlyMap<string, string>;

const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist"] as const;

export interface Requirement {
  readonly key: string;
  readonly operator: (typeof OPERATORS)[number];
  readonly values: readonly string[];
}

/** All of them must hold, so an empty selector matches everything. */
export type Selector = readonly Requirement[];

export const NAMESPACE_LABEL = "kubernetes.io/metadata.name";

export const hasLabel = (key: string, value: string): Requirement => ({ key, operator: "In", values: [value] });

export function readSelector(selector: Field): Selector {
  const expressions = selector.get("matchExpressions").items();
  return [
    ...[...selector.get("matchLabels").labels()].map(([key, value]) => hasLabel(key, value)),
    ...expressions.map((expression) => {
      const operator = expression.get("operator").oneOf(OPERATORS);
      const values = expression.get("values");
      const takesValues = operator === "In" || operator === "NotIn";
      if (takesValues !== values.items().length > 0) values.expected(takesValues ? "a list of values" : "empty");
      return { key: expression.get("key").text(), operator, values: values.items().map((value) => value.text()) };
    }),
  ];
}

export function matches(selector: Selector, labels: Labels): boolean {
  return selector.every(({ key, operator, values }) => {
    const value = labels.get(key);
    const found = value !== undefined && (values.length === 0 || values.includes(value));
    return found === (operator === "In" || operator === "Exists");
  });
}

/** Finds labelled things by selector without looking at all of them. */
export class LabelIndex<T extends { readonly labels: Labels }> {
  private readonly byLabel = new Map<string, T[]>();

  constructor(private readonly all: readonly T[]) {
    for (const item of all) {
      for (const [key, value] of item.labels) append(this.byLabel, `${key}=${value}`, item);
    }
  }

  select(selector: Selector): T[] {
    let fewest: (readonly T[])[] = [this.all];
    const size = (lists: (readonly T[])[]) => lists.reduce((sum, list) => sum + list.length, 0);
    for (const { key, operator, values } of selector) {
      if (operator !== "In") continue;
      const lists = [...new Set(values)].map((value) => this.byLabel.get(`${key}=${value}`) ?? []);
      if (size(lists) < size(fewest)) fewest = lists;
    }
    return fewest.flatMap((list) => list.filter((item) => matches(selector, item.labels)));
  }
}
