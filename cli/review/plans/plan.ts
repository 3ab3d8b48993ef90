import { DATA_GUARD_NAME } from "../../../constructs/terraform/formats/stack-file";
import { UserError } from "../../shared/errors";
import { isObject, type JsonObject } from "../../shared/json";
import { kubernetesType } from "../../shared/kubernetes-types";
import { shorten } from "../../shared/markdown";
import { stringsIn } from "../../shared/secrecy";
import { withUnknowns } from "../../shared/terraform-values";
import { describeChange, type RawChange } from "../change";
import { isSame } from "../field-diff";
import type { Action, Change, Guard } from "../model";
import { scrubber, uniteMasks } from "../secrets";
import { at, textAt, textsAt } from "../values";

export const REMEDY = "Write it with: terraform plan -out=tfplan && terraform show -json tfplan > plan.json";

/** The output of `terraform show -json`, of which only the parts that are asked for need to be parsed. */
export interface PlanDocument {
  has(key: string): boolean;
  value(...path: readonly string[]): unknown;
  items(key: string): Iterable<unknown>;
}

export interface PlanContents {
  readonly changes: Change[];
  readonly drift: Change[];
  readonly errored: boolean;
  readonly guard: Guard;
}

const ACTIONS = new Map<string, Action>([
  ["no-op", "none"],
  ["read", "none"],
  ["create", "create"],
  ["update", "update"],
  ["delete", "delete"],
  ["forget", "forget"],
  ["delete,create", "replace"],
  ["create,delete", "replace"],
  ["create,forget", "replace"],
  ["forget,create", "replace"],
]);

const REASONS = new Map([
  ["replace_because_tainted", "it is tainted"],
  ["replace_by_request", "-replace asks for it"],
  ["replace_by_triggers", "replace_triggered_by asks for it"],
]);

const GUARD_INSTANCE = new RegExp(`^terraform_data\\.${DATA_GUARD_NAME}\\["(.*)"\\]$`);

export function parsedPlan(plan: JsonObject): PlanDocument {
  return {
    has: (key) => key in plan,
    value: (...path) => at(plan, path.join(".")),
    items: (key) => [plan[key] ?? []].flat(),
  };
}

export function readPlan(source: string, plan: PlanDocument): PlanContents {
  const version = checkFormat(source, plan);
  const scrub = scrubber(sensitiveVariables(plan));
  const read = (entry: unknown, address: string, type: string): RawChange => {
    const change = at(entry, "change");
    const actions = textsAt(change, "actions").join();
    const action = ACTIONS.get(actions);
    if (!isObject(change) || address === "" || type === "" || actions === "") {
      throw new UserError(`${source} has a change with no address, type or actions. ${REMEDY}`);
    }
    if (action === undefined) {
      throw new UserError(`${source} has the unknown action "${actions}" for ${address}. Use a newer Keelson.`);
    }
    const previous = textAt(entry, "previous_address", address);
    const deposed = textAt(entry, "deposed");
    return {
      address: deposed ? `${address} (deposed ${deposed})` : address,
      type,
      action,
      before: change.before,
      after: actions === "no-op" ? change.before : withUnknowns(change.after, change.after_unknown),
      sensitive: uniteMasks(change.before_sensitive, change.after_sensitive),
      // Plans have marked their secrets since Terraform 0.15.
      unmarked: version === "0.1" && !("after_sensitive" in change),
      movedFrom: previous === address ? undefined : previous,
      imported: isObject(change.importing) || undefined,
      reason: REASONS.get(textAt(entry, "action_reason")),
      replacePaths: Array.isArray(change.replace_paths) ? change.replace_paths.filter(Array.isArray) : undefined,
      scrub,
    };
  };
  function* resources(key: string, skip?: (entry: unknown) => boolean): Generator<RawChange> {
    for (const entry of plan.items(key)) {
      if (at(entry, "mode") !== "data" && !skip?.(entry))
        yield read(entry, textAt(entry, "address"), textAt(entry, "type"));
    }
  }

  const errored = plan.value("errored") === true;
  const guard = { keys: [] as string[], stops: [] as string[], releases: [] as string[] };
  const contents: PlanContents = { changes: [], drift: [], errored, guard };
  for (const raw of resources("resource_changes")) {
    const key = GUARD_INSTANCE.exec(raw.movedFrom ?? raw.address)?.[1];
    if (key === undefined) contents.changes.push(describeChange(raw));
    else if (raw.action !== "create") {
      guard.keys.push(key);
      if (raw.action === "delete") (errored && !raw.movedFrom ? guard.stops : guard.releases).push(key);
    }
  }
  for (const raw of resources("resource_drift", onlyGainsZeros)) {
    const change = describeChange({ ...raw, movedFrom: undefined });
    if (raw.action === "delete" || isRealDrift(change)) contents.drift.push(change);
  }
  const outputs = plan.value("output_changes");
  for (const [name, change] of Object.entries(isObject(outputs) ? outputs : {})) {
    const raw = read({ change }, `output.${name}`, "output");
    const wrap = (value: unknown) => (value === null || value === undefined ? undefined : { value });
    const sensitive = raw.sensitive && { value: raw.sensitive };
    contents.changes.push(describeChange({ ...raw, before: wrap(raw.before), after: wrap(raw.after), sensitive }));
  }
  return contents;
}

const isZero = (value: unknown): boolean => !value || (typeof value === "object" && Object.keys(value).length === 0);

/** A refresh also reports new resource versions, and unset fields that became zero values. */
function isRealDrift({ before, after, hiddenFields }: Change): boolean {
  return (hiddenFields?.length ?? 0) > 0 || !isSame(before, after, isZero);
}

/** The first refresh after a deploy fills in the zero values of every typed object, which need not be described. */
function onlyGainsZeros(entry: unknown): boolean {
  const isTyped = kubernetesType(textAt(entry, "type")) !== undefined;
  const [before, after] = [at(entry, "change.before"), at(entry, "change.after")];
  return isTyped && isObject(before) && isObject(after) && isSame(before, after, isZero);
}

function checkFormat(source: string, plan: PlanDocument): string {
  const isPlan = ["planned_values", "resource_changes", "resource_drift", "errored"].some((key) => plan.has(key));
  if (!isPlan && ["lineage", "serial", "values"].some((key) => plan.has(key))) {
    throw new UserError(`${source} is a state, not a plan. ${REMEDY}`);
  }
  const version = plan.value("format_version");
  if (typeof version !== "string") throw new UserError(`${source} is not a plan: it has no format_version. ${REMEDY}`);
  if (!/^[01]\.\d+$/.test(version)) {
    throw new UserError(
      `${source} has format version ${shorten(version, 20)}, and only 0.x and 1.x are known. Use a newer Keelson.`,
    );
  }
  if (!isPlan) throw new UserError(`${source} is not a plan: it may be an empty state. ${REMEDY}`);
  return version;
}

function sensitiveVariables(plan: PlanDocument): string[] {
  const values = plan.value("variables");
  if (!isObject(values) || Object.keys(values).length === 0) return [];
  const declared = plan.value("configuration", "root_module", "variables");
  return Object.entries(isObject(declared) ? declared : {}).flatMap(([name, variable]) =>
    at(variable, "sensitive") === true ? stringsIn(values[name]) : [],
  );
}
