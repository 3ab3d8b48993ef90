import type { Command } from "commander";
import { withTargetOptions } from "../shared/workloads/options";
import type { ShellOptions } from "./shell";

export function shellCommand(program: Command): void {
  withTargetOptions(program.command("shell").description("open a terminal in a workload, or run a command there"))
    .argument("[command...]", "what to run instead of a shell; put -- before it")
    .option("--shell <program>", "the shell to start (default: bash if the image has it, else sh)")
    .addHelpText("after", "\nThe exit status is that of the shell or command.")
    .action(async (workload: string, command: string[], options: ShellOptions) => {
      const { openShell } = require("./shell") as typeof import("./shell");
      process.exitCode = await openShell(workload, command, options);
    });
}
