import {
  type Budget,
  code,
  count,
  fenced,
  joinSections,
  type Section,
  shorten,
  tableHead,
  tableRow,
  text,
} from "../../shared/markdown";
import { type Finding, type Remedy, type StackReport, titleOf } from "../findings";
import { authorOf, ignoredText, statusText, summaryOf, valuesOf } from "./wording";

const MOST_FIELDS = 20;
const LONGEST_REASON = 3000;

export function markdownReport(stacks: readonly StackReport[], budget?: Budget): string {
  const ofTypes = (...types: Finding["type"][]): string[] =>
    stacks.flatMap(({ name, findings }) =>
      findings.filter(({ type }) => types.includes(type)).map((finding) => findingText(name, finding, budget)),
    );
  const failures = stacks.filter(({ status }) => status === "failed");
  const notes = stacks.flatMap((stack) =>
    [...stack.notes, ...ignoredText(stack)].map((note) => `- ${code(stack.name)}: ${text(note)}`),
  );
  const sections: Section[] = [
    { items: [`## Drift: ${summaryOf(stacks)}`], noun: "title", essential: true },
    {
      head: tableHead(["Stack", "Status"]),
      items: stacks.map((stack) => tableRow([code(stack.name), statusText(stack)])),
      noun: "stack",
    },
    {
      head: "### Could not be checked\n",
      items: failures.map(({ name, reason = "" }) => `${code(name)}\n\n${reasonText(reason)}\n`),
      noun: "failure",
    },
    { head: "### Deleted\n", items: ofTypes("deleted"), noun: "deleted object", essential: true },
    { head: "### Unhealthy\n", items: ofTypes("unhealthy"), noun: "unhealthy workload" },
    { head: "### Unmanaged\n", items: ofTypes("unmanaged"), noun: "unmanaged object" },
    { head: "### Changed\n", items: ofTypes("changed"), noun: "changed object" },
    { head: "### Notes\n", items: notes, noun: "note" },
  ];
  return joinSections(sections, budget);
}

export function reasonText(reason: string): string {
  return fenced(shorten(reason, LONGEST_REASON).split("\n"));
}

function findingText(stack: string, finding: Finding, budget: Budget | undefined): string {
  const { address, detail, fields, remedy } = finding;
  const shown = budget ? fields.slice(0, MOST_FIELDS) : fields;
  const rows = shown.map((field) => tableRow([field.path, ...valuesOf(field)].map(code)));
  const steps = (label: string, { summary, commands }: Remedy) => [
    `**${label}:** ${text(summary)}`,
    commands.length > 0 && fenced(commands, "sh"),
  ];
  const paragraphs = [
    `#### ${code(titleOf(finding))} in ${code(stack)}`,
    [address && code(address), text(detail ?? ""), text(authorOf(finding) ?? "")].filter(Boolean).join(" "),
    rows.length > 0 && [tableHead(["Field", "Expected", "Live"]), ...rows].join("\n"),
    shown.length < fields.length && `And ${count(fields.length - shown.length, "more field")}.`,
    remedy.warning && `**Warning:** ${text(remedy.warning)}`,
    ...steps("Remedy", remedy),
    ...(remedy.alternative ? steps("Or", remedy.alternative) : []),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}
