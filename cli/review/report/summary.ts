import { ExitStatus } from "../../shared/errors";
import { blocks } from "../acceptance";
import type { Review, StackReview } from "../model";

export interface Counts {
  create: number;
  update: number;
  replace: number;
  delete: number;
  forget: number;
  move: number;
  import: number;
  /** Changed outside Terraform. */
  drift: number;
}

/** Of resources: outputs are not counted. */
export function countsOf({ changes, drift = [] }: StackReview): Counts {
  const counts = { create: 0, update: 0, replace: 0, delete: 0, forget: 0, move: 0, import: 0, drift: drift.length };
  for (const { type, action, movedFrom, imported } of changes) {
    if (type === "output") continue;
    if (action !== "none") counts[action]++;
    if (movedFrom !== undefined) counts.move++;
    if (imported) counts.import++;
  }
  return counts;
}

/** A failure comes first: with a stack that could not be planned, the list of risks may be incomplete. */
export function exitStatusOf({ stacks, risks }: Review): number {
  if (stacks.some(({ status }) => status === "failed")) return ExitStatus.error;
  return risks.some(blocks) ? ExitStatus.findings : ExitStatus.ok;
}
