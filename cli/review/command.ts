import { type Command, InvalidArgumentError, Option } from "commander";
import type { ReviewOptions } from "./run";

function pullRequestNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Give the pull request's number, such as 42.");
  return Number(value);
}

const HELP = `
Examples:
  keelson review --base origin/main
  keelson review 'staging-*' --base origin/main --comment 42 --summary
  terraform show -json tfplan > shop.json && keelson review --plan shop.json

Exit status: 0 no blocking risk, 2 a blocking risk that nobody accepted, 1 an error or a failed plan.`;

export function reviewCommand(program: Command): void {
  const withBase = (flags: string, description: string) => new Option(flags, description).conflicts("plan");
  program
    .command("review")
    .summary("explain what a change means, as Markdown for a pull request")
    .description(
      "Explain what a change means: risks first, then connections, restarts and field-level diffs. " +
        "It plans only the stacks that changed, takes no lock and needs no secret values.",
    )
    .argument("[stacks...]", "names or globs (default: all)")
    .addOption(withBase("--base <ref>", "compare the working tree with the commit at which it left this Git ref"))
    .option("--plan <files...>", "read `terraform show -json` output: FILE, STACK=FILE, or - for standard input")
    .addOption(withBase("--all", "plan unchanged stacks too"))
    .addOption(withBase("--offline", "run no Terraform, and report from the synthesized files alone"))
    .addOption(withBase("--require-plans", "fail when credentials are missing").conflicts("offline"))
    .addOption(withBase("--skip-synth", "use the working tree's stacks that were last synthesized"))
    .option("--accept <name>", "accept a blocking risk; repeatable", (name, names: string[] = []) => [...names, name])
    .option("--accept-since <ref>", "accept the Accept-Risk: lines of the commits since this ref (default: --base)")
    .option("--json", "print the report as JSON")
    .option("--output <file>", "write the whole report here; what is printed is cut to fit a comment")
    .option("--summary", "add the report to the job summary of GitHub Actions")
    .option(
      "--comment <number>",
      "keep one comment on this pull request up to date (needs GITHUB_TOKEN)",
      pullRequestNumber,
    )
    .option("--comment-key <key>", "tells several reviews of one pull request apart", "review")
    .addHelpText("after", HELP)
    .action(async (stacks: string[], options: ReviewOptions) => {
      const { runReview } = require("./run") as typeof import("./run");
      process.exitCode = await runReview(stacks, options);
    });
}
