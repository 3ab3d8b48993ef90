import { styleText } from "node:util";
import { oneLine } from "../../shared/markdown";
import { type Finding, type Remedy, type StackReport, titleOf } from "../findings";
import { authorOf, ignoredText, statusText, summaryOf, valuesOf } from "./wording";

type Style = Parameters<typeof styleText>[0];
/** A line's indentation, its text and its style. */
type Line = readonly [depth: number, text: string | undefined, style?: Style];

const STATUS_STYLES: Readonly<Record<StackReport["status"], Style>> = {
  clean: "green",
  drifted: "yellow",
  failed: "red",
  "not-deployed": "dim",
  "waiting-for-upstream": "dim",
};

export function terminalReport(stacks: readonly StackReport[], colour: boolean): string {
  const lines: Line[] = [...stacks.flatMap(stackLines), [0, ""], [0, `${summaryOf(stacks)}.`, "bold"]];
  return lines
    .flatMap(([depth, text, style]) => {
      if (text === undefined) return [];
      // Names and values come from the cluster, and must not be able to steer the terminal.
      const plain = oneLine(text);
      return `${"  ".repeat(depth)}${colour && style ? styleText(style, plain) : plain}\n`;
    })
    .join("")
    .replace(/\n{3,}/g, "\n\n");
}

function stackLines(stack: StackReport): Line[] {
  return [
    [0, `${stack.name}: ${statusText(stack)}`, STATUS_STYLES[stack.status]],
    ...(stack.reason?.split("\n") ?? []).map((line): Line => [1, line]),
    ...[...stack.notes, ...ignoredText(stack)].map((note): Line => [1, note, "dim"]),
    ...stack.findings.flatMap(findingLines),
    [0, stack.findings.length > 0 ? "" : undefined],
  ];
}

function findingLines(finding: Finding): Line[] {
  const { type, address, detail, fields, remedy } = finding;
  const steps = (label: string, { summary, commands }: Remedy): Line[] => [
    [2, `${label}: ${summary}`],
    ...commands.map((command): Line => [3, command, "cyan"]),
  ];
  return [
    [0, ""],
    [1, `${type}  ${titleOf(finding)}${address ? `  (${address})` : ""}`, "bold"],
    ...fields.flatMap((field): Line[] => {
      const [expected, live] = valuesOf(field);
      return [
        [2, field.path],
        [3, `expected  ${expected}`, "green"],
        [3, `live      ${live}`, "red"],
      ];
    }),
    [2, detail],
    [2, authorOf(finding)],
    [2, remedy.warning && `Warning: ${remedy.warning}`, "yellow"],
    ...steps("Remedy", remedy),
    ...(remedy.alternative ? steps("Or", remedy.alternative) : []),
  ];
}
