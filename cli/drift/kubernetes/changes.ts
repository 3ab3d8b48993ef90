import type { LiveObject } from "../../shared/kubernetes-api";
import { HIDDEN } from "../../shared/secrecy";
import type { FieldChange } from "../findings";
import { holdsSecret } from "../secrecy";
import type { Baseline } from "./baseline";
import { type Difference, pathOf, stepsTo } from "./differences";
import { makerOf, writersOf } from "./writers";

export interface Change {
  readonly field: FieldChange;
  /** Absent when the object as a whole was made anew. */
  readonly difference?: Difference;
  /** Whether a remedy may spell out the expected value. */
  readonly printable: boolean;
}

export function describeChange(baseline: Baseline, difference: Difference): Change {
  const { place, expected } = difference;
  const path = pathOf(place);
  const name = (place.key === "value" && place.up?.identity?.[1]) || place.key;
  const inSecret = baseline.kind === "Secret";
  const isSecret = (value: unknown): boolean =>
    (inSecret && stepsTo(place)[0]?.key === "data") || holdsSecret(name, value, baseline.secrets());
  const printable = expected === undefined || !isSecret(expected);
  // What has replaced a secret is likely one too, and tools copy a Secret's data into its annotations.
  const showsLive = printable && !isSecret(place.live) && !(inSecret && path.startsWith("metadata.annotations"));
  const shown = (value: unknown, shows: boolean): unknown => (value === undefined ? null : shows ? value : HIDDEN);
  const outsiders = place.claims.filter(({ role }) => !["terraform", "helm", "origin"].includes(role));
  // A removal leaves no writer behind, unless it was from a list or a map that is owned as a whole.
  const writers = outsiders.length > 0 || place.live === undefined ? outsiders : place.claims;
  return {
    field: {
      path,
      expected: shown(expected, printable),
      live: shown(place.live, showsLive),
      changedBy: writersOf(writers),
    },
    difference,
    printable,
  };
}

/** One change if the object is not the one that was deployed, but another of the same name. */
export function recreation({ source, metadata: { uid } }: Baseline, live: LiveObject): Change[] {
  if (source !== "typed" || !uid || uid === live.metadata.uid) return [];
  const maker = makerOf(live);
  const changedBy = writersOf(maker ? [maker] : []);
  return [{ field: { path: "metadata.uid", expected: uid, live: live.metadata.uid, changedBy }, printable: true }];
}
