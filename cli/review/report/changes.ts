import { code, count, details, fenced, type Section } from "../../shared/markdown";
import { type Action, type Change, isEffective, type StackReview } from "../model";
import { diffLines } from "./diff-lines";

/** In the order in which they are listed. */
const VERBS: Readonly<Record<Action, string>> = {
  delete: "Delete",
  replace: "Replace",
  forget: "Forget",
  update: "Update",
  create: "Create",
  none: "",
};
const ORDER = Object.keys(VERBS);
const MOST_LINES = 80;

interface Entry {
  readonly title: string;
  readonly lines: readonly string[];
}

function titleOf(change: Change): string {
  const { action, name, address, movedFrom, imported, reason } = change;
  const verbs = [imported && "Import", movedFrom !== undefined && "Move", VERBS[action]].filter(Boolean);
  const verb = verbs.map((word, index) => (index === 0 ? word : String(word).toLowerCase())).join(" and ");
  const remarks = [
    movedFrom !== undefined && `from ${code(movedFrom)} to ${code(address)}`,
    action === "forget" && "it leaves the state and keeps running",
    reason,
  ].filter(Boolean);
  return `**${verb}** ${code(name)}${remarks.length > 0 ? `: ${remarks.join("; ")}` : ""}`;
}

/** Returns a function that gives the folded diffs: whole, or with long ones cut. */
export function changeSections(stacks: readonly StackReview[]): (isCut: boolean) => Section[] {
  const rank = (change: Change) => (change.type === "output" ? ORDER.length : ORDER.indexOf(change.action));
  const groups = stacks.flatMap(({ name, changes, drift = [] }) => {
    const effective = changes.filter(isEffective).sort((a, b) => rank(a) - rank(b));
    return [
      {
        summary: `${name}: ${count(effective.length, "change")}`,
        noun: "change",
        entries: effective.map((change): Entry => ({ title: titleOf(change), lines: diffLines(change) })),
      },
      {
        summary: `${name}: ${count(drift.length, "change")} made outside Terraform since the last deploy`,
        noun: "outside change",
        entries: drift.map((change): Entry => ({
          title: `**${change.action === "delete" ? "Deleted" : "Changed"} outside Terraform** ${code(change.name)}`,
          lines: diffLines(change),
        })),
      },
    ];
  });
  return (isCut) =>
    groups.map(({ summary, noun, entries }) => ({
      ...details(summary),
      noun,
      items: entries.map(({ title, lines }) => {
        const more = isCut ? lines.length - MOST_LINES : 0;
        const shown =
          more > 0 ? [...lines.slice(0, MOST_LINES), `# ${count(more, "more line")} in the whole report`] : lines;
        return shown.length === 0 ? `${title}\n` : `${title}\n\n${fenced(shown, "diff")}\n`;
      }),
    }));
}
