import { type Change, isEffective, type Review } from "../model";
import { diffLines } from "./diff-lines";
import { countsOf } from "./summary";

function describe(change: Change) {
  const { address, type, name, action, movedFrom, imported, forcedBy } = change;
  return { address, type, name, action, movedFrom, imported, forcedBy, diff: diffLines(change) };
}

export function reviewJson({ stacks, risks, connections, restarts, caveats }: Review): string {
  const described = stacks.map((stack) => ({
    name: stack.name,
    status: stack.status,
    note: stack.note,
    error: stack.error,
    counts: countsOf(stack),
    changes: stack.changes.filter(isEffective).map(describe),
    drift: (stack.drift ?? []).map(describe),
  }));
  return `${JSON.stringify({ schemaVersion: 1, risks, connections, restarts, stacks: described, caveats }, null, 2)}\n`;
}
