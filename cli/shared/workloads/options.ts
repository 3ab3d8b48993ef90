import { type Command, Option } from "commander";

export const WORKLOAD_KINDS = ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"] as const;
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];

/** How `shell` and `logs` are told which pods are meant. */
export interface TargetOptions {
  readonly stack?: string;
  /** In lower case. */
  readonly kind?: string;
  readonly pod?: string;
  readonly container?: string;
  readonly skipSynth?: boolean;
}

export function withTargetOptions(command: Command): Command {
  const kinds = WORKLOAD_KINDS.map((kind) => kind.toLowerCase());
  return command
    .argument("<workload>", "its name, or namespace/name")
    .option("-s, --stack <stack>", "a stack's name or glob, when several stacks have the workload")
    .addOption(new Option("--kind <kind>", "when workloads of several kinds have the name").choices(kinds))
    .option("--pod <name>", "one of the workload's pods")
    .option("-c, --container <name>", "one of its containers")
    .option("--skip-synth", "use the stacks that were last synthesized");
}
