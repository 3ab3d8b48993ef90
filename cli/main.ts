#!/usr/bin/env node
import { Command } from "commander";
import { driftCommand } from "./drift/command";
import { imagesCommand } from "./images/command";
import { importCommand } from "./import/command";
import { logsCommand } from "./logs/command";
import { networkCommand } from "./network/command";
import { reviewCommand } from "./review/command";
import { sandboxCommand } from "./sandbox/command";
import { describeFailure, ExitStatus } from "./shared/errors";
import { shellCommand } from "./shell/command";
import { stateCommand } from "./state/command";

// Each command.ts holds only flags and help, and loads its work on demand, so that start-up stays short.
const program = new Command("keelson").description("Run, review and check the stacks of a Keelson project.");
for (const register of [
  sandboxCommand,
  driftCommand,
  reviewCommand,
  networkCommand,
  importCommand,
  shellCommand,
  logsCommand,
  imagesCommand,
  stateCommand,
]) {
  register(program);
}
program.addHelpText("after", "\nExit status: 0 nothing to report, 2 findings, 1 error.");

// A reader such as `head` may leave early. What the command still has to write elsewhere, such as state, goes on.
process.stderr.on("error", () => {});
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  process.stderr.write(`keelson: Cannot write the output: ${error.message}\n`);
  process.once("exit", () => (process.exitCode = ExitStatus.error));
});

program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`keelson: ${describeFailure(error)}\n`);
  process.exitCode = ExitStatus.error;
});
