import { ExitStatus } from "../shared/errors";
import { withProgress } from "../shared/progress";
import { loadProject, selectStacks } from "../shared/project";
import { checkStack } from "./check-stack";
import type { StackReport } from "./findings";
import { Clusters } from "./kubernetes/clusters";
import { terminalReport } from "./report/terminal";

export interface DriftOptions {
  readonly skipSynth?: boolean;
  readonly json?: boolean;
  readonly markdown?: boolean;
  readonly issue?: boolean;
  readonly issueKey?: string;
}

const SCHEMA_VERSION = 1;

export async function runDrift(patterns: readonly string[], options: DriftOptions): Promise<number> {
  const issue =
    options.issue &&
    new (require("./report/issue") as typeof import("./report/issue")).DriftIssue(patterns, options.issueKey);
  let stacks: StackReport[];
  try {
    stacks = await checkStacks(patterns, options);
  } catch (error) {
    // Or a project that no longer synthesizes would go unwatched without anyone being told.
    if (issue) await issue.reportFailure(error);
    throw error;
  }
  process.stdout.write(render(stacks, options));
  if (issue) await issue.report(stacks);
  if (stacks.some(({ status }) => status === "failed")) return ExitStatus.error;
  return stacks.some(({ status }) => status === "drifted") ? ExitStatus.findings : ExitStatus.ok;
}

function checkStacks(patterns: readonly string[], { skipSynth }: DriftOptions): Promise<StackReport[]> {
  return withProgress(async (progress) => {
    const project = await loadProject({ skipSynth, progress });
    const selected = selectStacks(project, patterns);
    const clusters = new Clusters();
    let done = 0;
    progress.update(`Checking ${selected.length === 1 ? selected[0]?.name : `${selected.length} stacks`}`);
    try {
      return await Promise.all(
        selected.map(async (stack) => {
          const report = await checkStack(project, stack, clusters);
          progress.update(`[${++done}/${selected.length}] ${stack.name}: ${report.status}`);
          return report;
        }),
      );
    } finally {
      clusters.close();
    }
  });
}

function render(stacks: readonly StackReport[], options: DriftOptions): string {
  if (options.json) return `${JSON.stringify({ schemaVersion: SCHEMA_VERSION, stacks }, null, 2)}\n`;
  if (options.markdown)
    return (require("./report/markdown") as typeof import("./report/markdown")).markdownReport(stacks);
  return terminalReport(stacks, process.stdout.isTTY && process.stdout.hasColors());
}
