// What the terminal and Markdown reports say alike.
import { count, shorten } from "../../shared/markdown";
import { HIDDEN } from "../../shared/secrecy";
import type { FieldChange, Finding, StackReport, Writer } from "../findings";

const LONGEST_VALUE = 160;
const CONTEXT = 40;

/** Both values as text. Two long ones are shown from just before the place where they differ. */
export function valuesOf({ expected, live }: FieldChange): [expected: string, live: string] {
  const show = (value: unknown): string =>
    value === null ? "(absent)" : value === HIDDEN ? HIDDEN : JSON.stringify(value);
  const [before, after] = [show(expected), show(live)];
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const from = same > LONGEST_VALUE - CONTEXT ? same - CONTEXT : 0;
  const cut = (text: string): string => (from > 0 ? "…" : "") + shorten(text.slice(from), LONGEST_VALUE);
  return [cut(before), cut(after)];
}

export function writersText(writers: readonly Writer[]): string {
  return writers.map(({ manager, time }) => (time ? `${manager} at ${time}` : manager)).join(", ");
}

/** Kubernetes keeps no record of who removed something. */
export function authorOf({ type, changedBy }: Finding): string | undefined {
  if (changedBy.length === 0) return undefined;
  return `${type === "unmanaged" ? "Made" : "Changed"} by ${writersText(changedBy)}.`;
}

export function statusText({ status, findings, ignored, checked }: StackReport): string {
  const facts = [
    findings.length > 0 && count(findings.length, "finding"),
    checked > 0 && `${checked} checked`,
    ignored.length > 0 && `${ignored.length} ignored`,
  ].filter(Boolean);
  return status.replaceAll("-", " ") + (facts.length > 0 ? ` (${facts.join(", ")})` : "");
}

/** The reasons of the rules that were used, each with how much it covered. */
export function ignoredText({ ignored }: StackReport): string[] {
  const totals = new Map<string, number>();
  for (const { reason, expires } of ignored) {
    const rule = expires ? `${reason} (until ${expires})` : reason;
    totals.set(rule, (totals.get(rule) ?? 0) + 1);
  }
  return [...totals].map(([rule, total]) => `Ignored ${count(total, "difference")}: ${rule}`);
}

export function summaryOf(stacks: readonly StackReport[]): string {
  const having = (...statuses: StackReport["status"][]) =>
    stacks.filter(({ status }) => statuses.includes(status)).length;
  const findings = stacks.reduce((sum, stack) => sum + stack.findings.length, 0);
  const [failed, clean, absent] = [having("failed"), having("clean"), having("not-deployed", "waiting-for-upstream")];
  const parts = [
    findings > 0 &&
      `${count(findings, "finding")} in ${count(stacks.filter((each) => each.findings.length).length, "stack")}`,
    failed > 0 && `${count(failed, "stack")} could not be checked`,
    clean > 0 && `${count(clean, "stack")} clean`,
    absent > 0 && `${count(absent, "stack")} not deployed`,
  ];
  return parts.filter(Boolean).join(", ") || "No stacks";
}
