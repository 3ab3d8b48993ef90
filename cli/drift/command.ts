import { type Command, Option } from "commander";
import type { DriftOptions } from "./run";

export function driftCommand(program: Command): void {
  program
    .command("drift")
    .summary("show what differs between the clusters and Terraform state")
    .description(
      "Show what differs between the clusters and Terraform state: changed, deleted and unmanaged objects, " +
        "and failed rollouts. It takes no lock and changes nothing.",
    )
    .argument("[stacks...]", "names or globs (default: all)")
    .option("--skip-synth", "use the stacks that were last synthesized")
    .addOption(new Option("--json", "print the report as JSON").conflicts("markdown"))
    .option("--markdown", "print the report as Markdown")
    .option("--issue", "keep one GitHub issue up to date, and close it when all is clean (needs GITHUB_TOKEN)")
    .option("--issue-key <key>", "with --issue: tells this check's issue from others, such as another environment's")
    .addHelpText("after", "\nExit status: 0 no drift, 2 drift, 1 a check could not finish.")
    .action(async (stacks: string[], options: DriftOptions) => {
      const { runDrift } = require("./run") as typeof import("./run");
      process.exitCode = await runDrift(stacks, options);
    });
}
