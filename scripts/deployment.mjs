import { join } from "node:path";
import { contextSettings } from "./context.mjs";
import { packageCommand, root, run, say } from "./process.mjs";
import { errors, load, toolEnvironment, tools } from "./setup.mjs";

/** @typedef {import("../cli/shared/project.js").ProjectStack} ProjectStack */

/** @type {typeof import("../cli/shared/project.js")} */
const { loadProject, selectStacks } = load("./cli/shared/project.js");
/** @type {typeof import("../cli/sandbox/sandbox.js")} */
const { SANDBOX_PROGRAMS, startSandbox } = load("./cli/sandbox/sandbox.js");
/** @type {typeof import("../cli/sandbox/command.js")} */
const { DEFAULT_SANDBOX_DIRECTORY } = load("./cli/sandbox/command.js");
/** @type {typeof import("commander")} */
const { Command, Option } = load("commander");

export const environmentOption = () =>
  new Option("--env <names>", 'environments in stacks/environments, with commas, or "all"').env("KEELSON_ENV");

/** @param {string} name */
export function scriptCommand(name) {
  const help = "put the local environment on this context of your kubeconfig, instead of the sandbox";
  return new Command(`${name} --`).addOption(new Option("--context <name>", help).env("KEELSON_CONTEXT"));
}

/**
 * Chooses what stacks/main.ts defines, for this process and its children.
 * @param {{ env?: string, context?: string }} flags
 */
export function chooseTarget({ env = "local", context }) {
  if (context !== undefined && !/(^|,)\s*(local|all)\s*(,|$)/.test(env)) {
    throw new errors.UserError(`--context is for the local environment only. "${env}" names its own clusters.`);
  }
  // Only the flag releases data, never a variable left in the shell.
  delete process.env.KEELSON_RELEASE_DATA;
  Object.assign(process.env, { KEELSON_ENV: env }, context === undefined ? {} : contextSettings(context));
}

/** @param {string[]} patterns Names or globs. With none, every stack. */
export async function synthesize(patterns) {
  /** @type {typeof import("../cli/shared/progress.js")} */
  const { withProgress } = load("./cli/shared/progress.js");
  return selectStacks(await withProgress((progress) => loadProject({ directory: root, progress })), patterns);
}

/** @param {ProjectStack} stack */
function isOnSandbox({ file, directory }) {
  const auth = file?.cluster?.connection.auth;
  if (auth?.kind !== "kubeconfig" || typeof auth.path !== "string") return false;
  return join(directory, auth.path) === join(root, DEFAULT_SANDBOX_DIRECTORY, "kubeconfig");
}

/**
 * Installs what these synthesized stacks need and starts the sandbox if they use it. Gives a way to run cdktf.
 * @param {ProjectStack[]} stacks
 */
export async function prepareCdktf(stacks) {
  const onSandbox = stacks.some(isOnSandbox);
  if (onSandbox || !process.env.TERRAFORM_BINARY_NAME)
    await new tools.Toolchain(root).install([tools.ENVIRONMENT_FILE]);

  // A worker checks the providers that it downloads against the lock file, which conda's builds would not match.
  const remote = stacks.some(({ file }) => file?.backend.kind === "cloud" && file.backend.remoteRuns);
  const env = toolEnvironment({ mirror: !remote });
  const programs = [env.TERRAFORM_BINARY_NAME ?? "terraform", ...(onSandbox ? SANDBOX_PROGRAMS : [])];
  const missing = programs.filter((program) => !tools.findProgram(program, env));
  if (missing.length > 0) {
    throw new errors.UserError(
      [
        `The stacks are synthesized in cdktf.out/, but cannot be deployed without ${missing.join(", ")}.`,
        tools.findConda() ? "Put what is missing on PATH." : tools.CONDA_ADVICE,
        "With Terraform or OpenTofu 1.11 or later and a cluster of your own, no conda is needed:",
        "  npm start -- --context NAME",
      ].join("\n"),
    );
  }
  if (onSandbox) {
    await startSandbox(join(root, DEFAULT_SANDBOX_DIRECTORY), { env, onStart: () => say("Starting the sandbox…") });
  }
  // `terraform providers lock` ignores mirrors, and only a worker on another platform needs what it adds.
  const flags = ["--skip-synth", ...(remote ? [] : ["--skip-provider-lock"])];
  if (!process.stdout.isTTY && !process.stdin.isTTY) {
    // Otherwise cdktf redraws its status line after every line of a log.
    env.CI ||= "true";
    flags.push("--no-color");
  }
  /** @param {string[]} args */
  return (...args) => run([...packageCommand("cdktf-cli", "cdktf"), ...args, ...flags], { env });
}
