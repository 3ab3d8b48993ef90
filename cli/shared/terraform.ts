import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, homedir } from "node:os";
import { join } from "node:path";
import { withTemporaryFolder } from "./cleanup";
import { cached } from "./collections";
import { gate } from "./concurrency";
import { UserError } from "./errors";
import { parseJsonObject, readTextIfPresent } from "./json";
import { exclusively } from "./lock";
import type { ProjectStack } from "./project";
import { run } from "./subprocess";

export function terraformBinary(): string {
  return process.env["TERRAFORM_BINARY_NAME"] || "terraform";
}

/** Each run can hold a gigabyte of provider, and spends much of its time waiting for an API. */
export const RUNS_AT_ONCE = Math.max(2, Math.min(8, availableParallelism()));
const running = gate(RUNS_AT_ONCE);
const usingPluginCache = gate(1);
const initialised = new WeakMap<ProjectStack, Promise<void>>();

/**
 * The commands keep their own record of the backend. Overwriting the one in `.terraform` would make a later
 * `cdktf deploy` miss that the backend has changed, and start from an empty state instead of offering to migrate.
 */
const dataFolder = (stack: ProjectStack): string => join(stack.directory, ".terraform", "keelson");

interface Outcome {
  readonly stdout: string;
  /** Terraform's own words, when it failed. */
  readonly error?: string;
}

function attempt(stack: ProjectStack, args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<Outcome> {
  return running(() =>
    // Providers leave their sockets behind when they are killed.
    withTemporaryFolder(async (scratch) => {
      const { status, stdout, stderr } = await run(terraformBinary(), args, {
        cwd: stack.directory,
        ifMissing: "Install Terraform 1.11 or later, or set TERRAFORM_BINARY_NAME (to tofu, say).",
        env: {
          ...process.env,
          TF_DATA_DIR: dataFolder(stack),
          TF_IN_AUTOMATION: "1",
          TF_INPUT: "0",
          CHECKPOINT_DISABLE: "1",
          TMPDIR: scratch,
          ...env,
        },
      });
      return status === 0 ? { stdout } : { stdout, error: stderr.trim() || `It ended with status ${status}.` };
    }),
  );
}

function failure(stack: ProjectStack, command: string | undefined, error: string): UserError {
  return new UserError(`${terraformBinary()} ${command} failed in stack ${stack.name}:\n${error}`);
}

/** Runs Terraform in a stack's folder, after `init` if that is needed, whatever its exit status. */
export async function tryTerraform(stack: ProjectStack, args: readonly string[]): Promise<Outcome> {
  await initialise(stack);
  return attempt(stack, args);
}

/** The standard output of a Terraform command that must succeed. */
export async function terraform(stack: ProjectStack, args: readonly string[]): Promise<string> {
  const { stdout, error } = await tryTerraform(stack, args);
  if (error !== undefined) throw failure(stack, args[0], error);
  return stdout;
}

/** Runs `terraform init` unless the backend, providers and modules are those of the last time. */
function initialise(stack: ProjectStack): Promise<void> {
  return cached(initialised, stack, async () => {
    const stamp = join(dataFolder(stack), "initialised");
    const upToDate = (): boolean => readTextIfPresent(stamp) === fingerprint(stack);
    if (upToDate()) return;
    mkdirSync(dataFolder(stack), { recursive: true });
    await exclusively(stamp, async () => {
      if (upToDate()) return;
      rmSync(stamp, { force: true });
      const cache = pluginCache();
      // Terraform does not guard its plugin cache against two writers.
      await (cache === undefined
        ? runInit(stack)
        : usingPluginCache(() => exclusively(join(cache, ".keelson"), () => runInit(stack))));
      writeFileSync(stamp, fingerprint(stack));
    });
  });
}

function fingerprint(stack: ProjectStack): string {
  const { terraform: settings, module = {} } = stack.config;
  const modules = Object.entries(module).map(([name, { source, version }]) => [name, source, version]);
  const lock = readTextIfPresent(join(stack.directory, ".terraform.lock.hcl"));
  const inputs = [terraformBinary(), settings, modules, lock, process.env["TF_CLI_ARGS_init"]];
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
}

async function runInit(stack: ProjectStack): Promise<void> {
  const data = dataFolder(stack);
  // With no record of an earlier backend, Terraform has nothing to migrate.
  rmSync(join(data, "terraform.tfstate"), { force: true });
  // Providers are large, so they are shared with cdktf.
  mkdirSync(join(data, "..", "providers"), { recursive: true });
  if (!existsSync(join(data, "providers"))) symlinkSync(join("..", "providers"), join(data, "providers"));
  // Otherwise a stack with no lock file yet rewrites a cached provider that another stack is running.
  const env = { TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE: "true" };
  const args = ["init", "-input=false", "-no-color"];
  let { error } = await attempt(stack, args, env);
  // The lock file is generated, so a new provider version in the code overrules it, as it does in cdktf.
  if (error?.includes("-upgrade")) ({ error } = await attempt(stack, [...args, "-upgrade"], env));
  if (error !== undefined) throw failure(stack, "init", error);
}

function pluginCache(): string | undefined {
  const settings = process.env["TF_CLI_CONFIG_FILE"] ? [process.env["TF_CLI_CONFIG_FILE"]] : [];
  if (settings.length === 0) settings.push(join(homedir(), ".terraformrc"), join(homedir(), ".tofurc"));
  const text = settings.map(readTextIfPresent).join("\n");
  const configured = /^\s*plugin_cache_dir\s*=\s*"(.+)"/m.exec(text)?.[1];
  const folder =
    process.env["TF_PLUGIN_CACHE_DIR"] || configured?.replace(/\$\{?(\w+)\}?/g, (_, name) => process.env[name] ?? "");
  return folder && existsSync(folder) ? folder : undefined;
}

export interface PlanOptions {
  readonly refreshOnly?: boolean;
  /** Default: true. */
  readonly refresh?: boolean;
  /** Default: everything. */
  readonly targets?: readonly string[];
}

export interface PlanResult<T> {
  /** The output of `terraform show -json`. */
  readonly plan: T;
  /** Set when Terraform stopped early but saved what it had, as it does at `prevent_destroy`. */
  readonly error?: string;
}

/** Plans with no lock and no write to state. Throws when Terraform saved no plan. */
export async function planStack<T>(stack: ProjectStack, options: PlanOptions = {}): Promise<PlanResult<T>> {
  await initialise(stack);
  return withTemporaryFolder(async (folder) => {
    const file = join(folder, "plan");
    const { error } = await attempt(stack, [
      "plan",
      "-input=false",
      "-lock=false",
      "-no-color",
      `-out=${file}`,
      ...(options.refreshOnly ? ["-refresh-only"] : []),
      ...(options.refresh === false ? ["-refresh=false"] : []),
      ...(options.targets ?? []).map((address) => `-target=${address}`),
    ]);
    if (error !== undefined && !existsSync(file)) throw failure(stack, "plan", error);
    const shown = await attempt(stack, ["show", "-json", "-no-color", file]);
    if (shown.error !== undefined) throw failure(stack, error === undefined ? "show" : "plan", error ?? shown.error);
    const remedy = "If Terraform runs through a wrapper that prints, turn that off.";
    return { plan: parseJsonObject<T>(shown.stdout, `The plan of stack ${stack.name}`, remedy), error };
  });
}
