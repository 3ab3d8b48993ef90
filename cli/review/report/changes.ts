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

/** Rendered whole, and with a long diff cut. */
function entryOf(title: string, change: Change): { readonly whole: string; readonly cut: string } {
  const lines = diffLines(change);
  const render = (shown: readonly string[]) =>
    shown.length === 0 ? `${title}\n` : `${title}\n\n${fenced(shown, "diff")}\n`;
  const whole = render(lines);
  const more = lines.length - MOST_LINES;
  if (more <= 0) return { whole, cut: whole };
  return { whole, cut: render([...lines.slice(0, MOST_LINES), `# ${count(more, "more line")} in the whole report`]) };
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
        entries: effective.map((change) => entryOf(titleOf(change), change)),
      },
      {
        summary: `${name}: ${count(drift.length, "change")} made outside Terraform since the last deploy`,
        noun: "outside change",
        entries: drift.map((change) =>
          entryOf(
            `**${change.action === "delete" ? "Deleted" : "Changed"} outside Terraform** ${code(change.name)}`,
            change,
          ),
        ),
      },
    ];
  });
  return (isCut) =>
    groups.map(({ summary, noun, entries }) => ({
      ...details(summary),
      noun,
      items: entries.map(({ whole, cut }) => (isCut ? cut : whole)),
    }));
}
