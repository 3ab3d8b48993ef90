// `npm run keelson`, `cdktf` and `kubectl`: the program itself, with the toolchain on PATH.
import { join } from "node:path";
import { contextSettings } from "./context.mjs";
import { packageCommand, root, run } from "./process.mjs";
import { load, main, toolEnvironment, tools } from "./setup.mjs";

const [tool, ...args] = process.argv.slice(2);

await main(async () => {
  if (tool === "kubectl") {
    /** @type {typeof import("../cli/sandbox/command.js")} */
    const { DEFAULT_SANDBOX_DIRECTORY } = load("./cli/sandbox/command.js");
    const env = await tools.environmentWith(["kubectl"], root);
    const sandbox = join(root, DEFAULT_SANDBOX_DIRECTORY);
    // As a flag, a missing kubeconfig is an error. As a variable, it would send kubectl to localhost:8080.
    return run(["kubectl", `--kubeconfig=${sandbox}/kubeconfig`, `--cache-dir=${sandbox}/cache`, ...args], { env });
  }
  const context = process.env.KEELSON_CONTEXT;
  const env = { ...toolEnvironment(), ...(context ? contextSettings(context) : {}) };
  const keelson = [process.execPath, join(root, "dist", "cli", "main.js")];
  return run([...(tool === "cdktf" ? packageCommand("cdktf-cli", "cdktf") : keelson), ...args], { env });
});
