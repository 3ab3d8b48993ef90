import { Option, type Command } from "commander";
import type { NetworkFlags } from "./run";

const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function networkCommand(program: Command): void {
  program
    .command("network")
    .description("show who can reach whom, from the stacks, a live cluster or manifests")
    .argument("[stacks...]", "list the connections of these stacks (names or globs); default: all")
    .option("--skip-synth", "use the stacks that were last synthesized")
    .option("--live", "read the stacks' clusters; outside a project, kubectl's current context")
    .option("--context <name>", "with --live: read this kubeconfig context instead")
    .option("--kubeconfig <file>", "with --live: use this kubeconfig file instead")
    .addOption(
      new Option("--manifests <path>", "read a YAML or JSON file or folder; may be repeated")
        .argParser(repeatable)
        .conflicts("live"),
    )
    .option("-n, --namespace <name>", "list only connections with an end in it; may be repeated", repeatable)
    .option("--from <end>", "namespace/name, an address or a CIDR; with --to, answer yes or no")
    .option("--to <end>", "namespace/name, an address, a CIDR or a host name")
    .option("--port <port>", "with --from and --to: ask about one port or range, such as 443 or UDP/53")
    .option("--json", "print JSON")
    .addOption(new Option("--mermaid", "print a Mermaid graph").conflicts("json"))
    .addHelpText(
      "after",
      `
Examples:
  keelson network 'local-*'
  keelson network --from shop/web --to shop/db --port 5432
  keelson network --live --context production -n shop
  keelson network --manifests deploy/ --mermaid

Exit status: 0 for any result, a "no" included; 1 for an error.`,
    )
    .action(async (stacks: string[], flags: NetworkFlags) => {
      const { runNetwork } = require("./run") as typeof import("./run");
      await runNetwork(stacks, flags);
    });
}
