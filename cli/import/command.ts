import { type Command, Option } from "commander";
import type { ImportFlags } from "./run";

export function importCommand(program: Command): void {
  program
    .command("import")
    .description("write TypeScript that adopts objects which already exist")
    .argument("[paths...]", "YAML or JSON files, or folders of them")
    .option("--live", "read a namespace of a cluster instead; it only reads, and never a Secret's data")
    .option("-n, --namespace <name>", "the namespace to read; for files, that of objects which name none")
    .option("--context <name>", "the kubeconfig context of the cluster (default: the current one)")
    .option("--kubeconfig <file>", "the kubeconfig file (default: kubectl's)")
    .addOption(
      new Option("--cni <name>", "what enforces the cluster's network policies")
        .choices(["calico", "cilium", "aws-vpc-cni", "gke-dataplane-v2", "other"])
        .default("other"),
    )
    .option("--name <prefix>", "each namespace gets the stack <prefix>-<namespace>", "imported")
    .option("--no-wait", "do not let deploys wait for rollouts, as on a cluster with no nodes")
    .option("--environment", "write a file for stacks/environments/, not a whole program")
    .option("-o, --output <file>", "write to this new file instead of standard output")
    .addHelpText(
      "after",
      `
Examples:
  keelson import deploy/ -n shop -o main.ts
  keelson import --live -n shop --context production -o main.ts
  keelson import --live -n shop --environment -o stacks/environments/imported.ts

Exit status: 0 if all is expressed; 2 if the code is written, with a list of what is not; 1 for an error.`,
    )
    .action(async (paths: string[], flags: ImportFlags) => {
      const { runImport } = require("./run") as typeof import("./run");
      await runImport(paths, flags);
    });
}
