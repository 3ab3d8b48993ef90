import type { Command } from "commander";
import type { RecoverFlags } from "./recover";
import type { RepairFlags } from "./repair";

const EXIT_STATUS = "\nExit status: 0 nothing to do or done, 2 there is something to write, 1 error.";

function withRepairFlags(command: Command): Command {
  return command
    .option("--write", "make the changes; without it they are only listed")
    .option("--skip-synth", "use the stacks that were last synthesized")
    .addHelpText("after", EXIT_STATUS);
}

export function stateCommand(program: Command): void {
  const state = program.command("state").description("move objects between stacks, or recover from a broken deploy");
  withRepairFlags(state.command("move"))
    .summary("hand objects over to the stack that now declares them")
    .description(
      "Move from one stack's state to another's all that the first no longer declares and the second does, " +
        "with its data guard. Nothing in the cluster changes. Run it before you deploy either stack.",
    )
    .argument("<from>", "the stack that deployed them")
    .argument("<to>", "the stack that declares them now")
    .action(async (from: string, to: string, flags: RepairFlags) => {
      const { moveState } = require("./move") as typeof import("./move");
      process.exitCode = await moveState(from, to, flags);
    });
  withRepairFlags(state.command("recover"))
    .summary("bring state back in line after a deploy that failed or was killed")
    .description(
      "Record objects that a deploy created but did not save, keep guarded data that it marked as tainted, " +
        "and clear Helm operations that it left unfinished. It reads no secret value, and deletes no workload or data.",
    )
    .argument("[stacks...]", "names or globs (default: all)")
    .option("--unlock <id>", "first release this lock, whose deploy you know to have ended")
    .action(async (stacks: string[], flags: RecoverFlags) => {
      const { recoverState } = require("./recover") as typeof import("./recover");
      process.exitCode = await recoverState(stacks, flags);
    });
}
