// Importing this module installs the npm packages and builds, so that a script can then use the command's own code.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { compile } from "./compile.mjs";
import { installPackages } from "./packages.mjs";
import { root, say } from "./process.mjs";

await installPackages();
await compile();

export const load = createRequire(join(root, "dist", "index.js"));

/** @type {typeof import("../cli/shared/errors.js")} */
export const errors = load("./cli/shared/errors.js");
/** @type {typeof import("../cli/sandbox/toolchain.js")} */
export const tools = load("./cli/sandbox/toolchain.js");
/** @type {typeof import("../cli/sandbox/provider-mirror.js")} */
const { withProviderMirror } = load("./cli/sandbox/provider-mirror.js");

/** @param {() => Promise<number>} work Gives the exit status. */
export async function main(work) {
  try {
    process.exitCode = await work();
  } catch (error) {
    say(errors.describeFailure(error));
    process.exitCode = errors.ExitStatus.error;
  }
}

/**
 * The environment for cdktf and the `keelson` command: the toolchain if it is installed, else the user's own tools.
 * @param {{ mirror?: boolean }} [options]
 * @returns {NodeJS.ProcessEnv}
 */
export function toolEnvironment({ mirror = true } = {}) {
  const toolchain = new tools.Toolchain(root);
  const ownSettings = existsSync(process.env.TF_CLI_CONFIG_FILE ?? "");
  const env =
    mirror && !ownSettings ? withProviderMirror(toolchain, join(root, ".keelson", "terraform")) : toolchain.env;
  const installed = ["terraform", "tofu"].find((name) => tools.findProgram(name, env));
  return {
    ...env,
    TERRAFORM_BINARY_NAME: env.TERRAFORM_BINARY_NAME || installed,
    CHECKPOINT_DISABLE: "1",
    // At INFO and below, the Kubernetes provider logs the objects that it sends, Secrets too.
    ...(env.TF_LOG && !env.TF_LOG_PROVIDER && { TF_LOG_PROVIDER: "WARN" }),
    // cdktf would otherwise put conda's builds of the providers into the cache that all the user's projects share.
    ...(toolchain.exists && mirror && { CDKTF_DISABLE_PLUGIN_CACHE_ENV: "true" }),
  };
}

/** Installs the toolchain of the tests and benchmarks. Without a conda tool, what needs it is skipped. */
export async function installTestToolchain() {
  const toolchain = new tools.Toolchain(root);
  await toolchain.install([tools.ENVIRONMENT_FILE, join(root, "__tests__", "support", "environment.yml")]);
  if (!toolchain.exists) say(`There is no toolchain, so whatever needs it cannot run. ${tools.CONDA_ADVICE}`);
}
