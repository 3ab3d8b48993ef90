import { groupOf, type NetworkObject } from "../../network/field";
import { isPolicyKind, readable } from "../../network/inventory";
import { isWorkload } from "../../network/workloads";
import type { JsonObject } from "../../shared/json";
import { count } from "../../shared/markdown";
import { type ConnectionReport, diffConnections, type StackObjects } from "../connections";
import type { Change, Evidence, StackReview } from "../model";
import { isOpaque } from "../secrets";
import type { PlanContents } from "./plan";
import { namePlanFiles, readPlanFile } from "./plan-file";

export function reviewPlans(files: readonly string[]): Evidence {
  const stacks = namePlanFiles(files).map(({ stack, path }) => stackOf(stack, readPlanFile(path)));
  return { source: `Read from ${count(stacks.length, "plan")}.`, stacks, ...connectionsOf(stacks) };
}

function stackOf(name: string, { changes, drift, errored, guard }: PlanContents): StackReview {
  if (!errored) return { name, status: "planned", changes, drift, guard };
  // The file does not say what the error was. Guarded data is under prevent_destroy, so its replacement explains it.
  const replaced = changes.filter((change) => change.action === "replace" && guard.keys.includes(change.name));
  const isStopped = guard.stops.length > 0 || replaced.length > 0;
  return {
    name,
    status: isStopped ? "stopped" : "failed",
    note: "Terraform ended this plan early, so it lacks changes",
    changes,
    drift,
    guard: { ...guard, undeletable: new Set(replaced.map(({ address }) => address)) },
  };
}

function connectionsOf(stacks: readonly StackReview[]): ConnectionReport {
  const objects = stacks.map(({ name, changes }): StackObjects => {
    const side = (pick: (change: Change) => JsonObject | undefined) =>
      changes.flatMap((change) => (change.kind === undefined ? [] : networkObject(pick(change))));
    return {
      stack: name,
      isChanged: true,
      before: side(({ before }) => before),
      after: side(({ action, before, after }) => (action === "forget" ? before : after)),
    };
  });
  // Plans do not name their cluster. They are taken as one, unless two of them hold the same object.
  const names = stacks.flatMap(({ changes }) => [...new Set(changes.flatMap(({ kind, name }) => (kind ? name : [])))]);
  if (new Set(names).size === names.length) return diffConnections("", objects);
  const reports = objects.map((each) => diffConnections(each.stack, [each]));
  return {
    connections: reports.flatMap(({ connections }) => connections),
    caveats: reports.flatMap(({ caveats }) => caveats),
  };
}

function networkObject(view: JsonObject | undefined): NetworkObject[] {
  if (view?.metadata === undefined) return [];
  const object = view as unknown as NetworkObject;
  if (isPolicyKind(groupOf(object), object.kind)) return [object];
  return object.kind === "Namespace" || isWorkload(object) ? [readable(object, isOpaque) as NetworkObject] : [];
}
