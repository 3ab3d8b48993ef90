import { type Command, Option } from "commander";

export const DEFAULT_SANDBOX_DIRECTORY = ".keelson/sandbox";

export function sandboxCommand(program: Command): void {
  const sandbox = program
    .command("sandbox")
    .summary("start or stop a real Kubernetes control plane, with no nodes")
    .description("A real, rootless Kubernetes control plane on loopback. It has no nodes, so no pods run there.");
  const directory = () =>
    new Option("--dir <path>", "the folder of its data, credentials and logs").default(DEFAULT_SANDBOX_DIRECTORY);

  sandbox
    .command("up")
    .description("Start the sandbox, unless it is running. Installs its programs with conda if they are missing.")
    .addOption(directory())
    .option("--json", "print the kubeconfig's path, the context and the endpoint as JSON")
    .action(async (flags) => (await import("./run.js")).up(flags));

  sandbox
    .command("down")
    .description("Stop the sandbox. Its data is kept for the next `up`.")
    .addOption(directory())
    .option("--delete-data", "also delete its objects, credentials and logs")
    .action(async (flags) => (await import("./run.js")).down(flags));
}
