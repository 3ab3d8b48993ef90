import { type Command, InvalidArgumentError } from "commander";
import { withTargetOptions } from "../shared/workloads/options";
import type { LogsOptions } from "./logs";

const matching = (pattern: RegExp, remedy: string) => (value: string) => {
  if (!pattern.test(value)) throw new InvalidArgumentError(remedy);
  return value;
};

export function logsCommand(program: Command): void {
  withTargetOptions(program.command("logs").description("follow the logs of a workload's pods, through rollouts"))
    .option("--no-follow", "print what is there, and stop")
    .option(
      "--tail <lines>",
      'earlier lines to show for each container, or "all" (default: 100 when following, else all)',
      matching(/^(\d{1,9}|all)$/, 'Use a whole number, or "all".'),
    )
    .option(
      "--since <duration>",
      "only lines newer than this, such as 10m",
      matching(/^(\d+[hms])+$/, "Use a duration such as 30s, 10m or 1h30m."),
    )
    .option("--previous", "the logs from before each container's last restart")
    .option("--timestamps", "put its time before each line")
    .action(async (workload: string, options: LogsOptions) => {
      const { showLogs } = require("./logs") as typeof import("./logs");
      process.exitCode = await showLogs(workload, options);
    });
}
