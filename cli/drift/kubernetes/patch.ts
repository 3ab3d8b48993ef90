import { isObject } from "../../shared/json";
import type { LiveObject } from "../../shared/kubernetes-api";
import { type Difference, type Place, stepsTo } from "./differences";

export interface Operation {
  readonly op: "test" | "add" | "replace" | "remove";
  readonly path: string;
  readonly value?: unknown;
}

const pointerTo = (place: Place): string =>
  stepsTo(place)
    .map(({ key, index }) => `/${index ?? key.replaceAll("~", "~0").replaceAll("/", "~1")}`)
    .join("");

/** A JSON patch that undoes the differences. It fails, and changes nothing, if a list that it indexes has shifted. */
export function patchFor({ metadata }: LiveObject, differences: readonly Difference[]): Operation[] {
  const guards = new Map<string, Operation>();
  const madeParents = new Set<string>();
  const operations: Operation[] = [];
  for (const { place, expected } of differences) {
    for (const step of stepsTo(place)) {
      const path = pointerTo(step);
      if (step.identity && step.live !== undefined) {
        guards.set(path, { op: "test", path: `${path}/${step.identity[0]}`, value: step.identity[1] });
      } else if (step !== place && step.live === undefined && !madeParents.has(path)) {
        madeParents.add(path);
        operations.push({ op: "add", path, value: {} });
      }
    }
    const path = pointerTo(place);
    if (place.index !== undefined && place.live === undefined) {
      // No test can say that an item is still missing, and a second run must not add it twice.
      const field = metadata.generation === undefined ? "resourceVersion" : "generation";
      guards.set(field, { op: "test", path: `/metadata/${field}`, value: metadata[field] });
    }
    if (expected !== undefined) {
      operations.push({ op: place.live === undefined ? "add" : "replace", path, value: expected });
      continue;
    }
    operations.push({ op: "remove", path });
    // The server would copy it back from its deprecated twin.
    if (place.key === "serviceAccountName" && isObject(place.up?.live) && "serviceAccount" in place.up.live) {
      operations.push({ op: "remove", path: path.replace(/Name$/, "") });
    }
  }
  return [...guards.values(), ...operations];
}
