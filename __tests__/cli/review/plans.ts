import type { Review } from "../../../cli/review/model";
import { parsedPlan, readPlan } from "../../../cli/review/plans/plan";
import { markdownReport } from "../../../cli/review/report/markdown";
import { findRestarts } from "../../../cli/review/restarts";
import { findRisks } from "../../../cli/review/risks";

type Values = object | null;

/** One entry of a plan's `resource_changes`. Its actions follow from which sides exist, unless `change` gives them. */
export function planned(address: string, before: Values, after: Values, change: object = {}) {
  const actions = [before === null ? "create" : after === null ? "delete" : "update"];
  const masks = { before_sensitive: {}, after_sensitive: {}, after_unknown: {} };
  return {
    address,
    mode: "managed",
    type: address.split(".")[0],
    change: { actions, before, after, ...masks, ...change },
  };
}

/** A change to an object in the namespace `shop`, written in Kubernetes' own terms. */
export function manifest(kind: string, before: Values, after: Values, change: object = {}) {
  const wrap = (body: Values) => {
    const metadata = { name: "x", namespace: "shop", ...(body as { metadata?: object } | null)?.metadata };
    const object = { apiVersion: "v1", kind, ...body, metadata };
    return body && { manifest: object, object };
  };
  return planned("kubernetes_manifest.x", wrap(before), wrap(after), change);
}

export const replaced = (...path: (string | number)[]) => ({ actions: ["delete", "create"], replace_paths: [path] });

export const planOf = (changes: readonly object[], rest: object = {}) => ({
  format_version: "1.2",
  resource_changes: changes,
  ...rest,
});

export function reviewOf(changes: readonly object[], rest: object = {}): Review {
  const stacks = [{ name: "s", status: "planned" as const, ...readPlan("plan", parsedPlan(planOf(changes, rest))) }];
  return { source: "", stacks, connections: [], caveats: [], risks: findRisks(stacks), restarts: findRestarts(stacks) };
}

export const reportOf = (changes: readonly object[], rest?: object): string =>
  markdownReport(reviewOf(changes, rest))();
