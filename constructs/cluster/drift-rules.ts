import { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { resourceAddress } from "../terraform/address";
import { beforeSynth } from "../terraform/before-synth";
import { InputError, requireLiteral } from "../terraform/errors";
import { type DriftRule, FINDING_TYPES } from "../terraform/formats/drift-rules";
import { Stack } from "../terraform/stack";
import { KubernetesObject } from "./kubernetes-object";

export type { DriftRule, FindingType } from "../terraform/formats/drift-rules";

const SELECTORS = ["type", "kind", "namespace", "name", "address", "fields", "changedBy"] as const;

/**
 * Tells `keelson drift` that a difference is expected. On a stack, the rule covers all that matches. On any other
 * construct, it covers only the resources inside that construct, and for a namespace also what is unmanaged in it.
 */
export function ignoreDrift(scope: Construct, rule: DriftRule): void {
  const stack = Stack.of(scope);
  const record = () => {
    check(rule, scope === stack);
    for (const each of scope === stack ? [rule] : narrowedTo(scope, rule)) stack.record("driftRules", each);
  };
  // Last, so that it sees resources that other constructs add late.
  beforeSynth(scope, record, "seal");
}

function narrowedTo(scope: Construct, rule: DriftRule): DriftRule[] {
  if (rule.address !== undefined) throw new InputError("ignoreDrift takes an address only on a stack. Remove it.");
  const resources = scope.node.findAll().filter(TerraformResource.isTerraformResource);
  if (resources.length === 0) throw new InputError("ignoreDrift found no resource here. Call it on the stack.");
  const rules = resources.flatMap((resource): DriftRule[] => {
    const address = resourceAddress(resource);
    const own = rule.type === "unmanaged" ? [] : [{ ...rule, address }];
    const isNamespace = resource instanceof KubernetesObject && resource.identity.kind === "Namespace";
    if (!isNamespace || rule.fields || (rule.type ?? "unmanaged") !== "unmanaged") return own;
    return [...own, { ...rule, type: "unmanaged", namespace: resource.identity.name }];
  });
  if (rules.length > 0) return rules;
  throw new InputError(
    "An unmanaged object belongs to no construct. Call ignoreDrift on its Namespace, or that stack.",
  );
}

function check(rule: DriftRule, onStack: boolean): void {
  const { reason, expires, type, fields } = rule;
  requireLiteral("A drift rule", JSON.stringify(rule));
  const unknown = Object.keys(rule).find((key) => ![...SELECTORS, "reason", "expires"].includes(key));
  if (unknown) throw new InputError(`A drift rule has no prop "${unknown}". It selects by ${SELECTORS.join(", ")}.`);
  if (!reason?.trim()) throw new InputError("A drift rule needs a reason. Say why the difference is expected.");
  if (expires !== undefined && !isDay(expires)) {
    throw new InputError(`A drift rule expires on "${expires}", which is not a day. Write it like "2030-01-31".`);
  }
  if (type !== undefined && !FINDING_TYPES.includes(type)) {
    throw new InputError(`A drift rule has the type "${type}". Use one of ${FINDING_TYPES.join(", ")}.`);
  }
  const empty = SELECTORS.find((key) => rule[key]?.length === 0 || (key === "fields" && fields?.includes("")));
  if (empty) throw new InputError(`A drift rule has an empty value in ${empty}. Fill it in, or leave it out.`);
  if (fields && (type ?? "changed") !== "changed") {
    throw new InputError(`A drift rule has fields, but a finding of the type "${type}" has none. Remove one of them.`);
  }
  if (onStack && SELECTORS.every((key) => rule[key] === undefined)) {
    throw new InputError(`This drift rule would hide the whole stack. Give one of ${SELECTORS.join(", ")}.`);
  }
}

function isDay(text: string): boolean {
  const time = Date.parse(`${text}T00:00:00Z`);
  return !Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === text;
}
