import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { App } from "cdktf";
import { output, run, type RunOptions, type RunResult, succeeded } from "./run";
import { REPOSITORY, scratchDirectory, writeFiles } from "./scratch";

export interface ProjectOptions {
  /** @default "terraform" */
  readonly binary?: "terraform" | "tofu";
  /** Put before every command, such as `nsenter …`. */
  readonly prefix?: readonly string[];
  /** Added to the environment of every command. */
  readonly env?: NodeJS.ProcessEnv;
  /** Files to start with, by path in the project. */
  readonly files?: Readonly<Record<string, string>>;
}

export interface CommandOptions extends Omit<RunOptions, "cwd"> {
  /** More arguments for Terraform. */
  readonly args?: readonly string[];
}

export interface ResourceChange {
  readonly address: string;
  readonly type: string;
  readonly change: {
    readonly actions: readonly string[];
    readonly before: Record<string, unknown> | null;
    readonly after: Record<string, unknown> | null;
  };
}

/** The output of `terraform show -json` for a saved plan. */
export interface Plan {
  readonly resource_changes?: readonly ResourceChange[];
  readonly resource_drift?: readonly ResourceChange[];
  readonly output_changes?: Record<string, { readonly actions: readonly string[] }>;
  readonly errored?: boolean;
}

/** What a plan would do, by address: `create`, `update`, `delete`, `delete+create` and so on. No-ops are left out. */
export function plannedActions(plan: Plan): Record<string, string> {
  const actions = (plan.resource_changes ?? []).map(({ address, change }) => [address, change.actions.join("+")]);
  return Object.fromEntries(actions.filter(([, action]) => action !== "no-op"));
}

const UNATTENDED = ["-input=false", "-no-color"];
const LINKED_PACKAGES = ["cdktf", "cdktf-cli", "constructs", "@cdktf", ".bin"];

let built: Promise<string> | undefined;

/** Brings dist/ up to date, and gives the path of the `keelson` command. */
export function builtCommand(): Promise<string> {
  built ??= output([process.execPath, join(REPOSITORY, "scripts", "build.mjs")]).then(() =>
    join(REPOSITORY, "dist", "cli", "main.js"),
  );
  return built;
}

/** One synthesized stack, and real Terraform in its folder. Each command runs `init` first if that is needed. */
export class ProjectStack {
  readonly directory: string;
  private initialisedFor?: string;

  constructor(
    private readonly project: Project,
    readonly name: string,
  ) {
    this.directory = join(project.directory, "cdktf.out", "stacks", name);
  }

  /** A JSON file of the stack's folder. */
  json<T = Record<string, unknown>>(file: "cdk.tf.json" | "keelson.json" = "cdk.tf.json"): T {
    return JSON.parse(readFileSync(join(this.directory, file), "utf8"));
  }

  /** Runs only when the backend or the providers changed: it hashes every provider, which is most of its cost. */
  async init(options: CommandOptions = {}): Promise<void> {
    const { terraform, module } = this.json();
    const settings = JSON.stringify([terraform, module]);
    if (settings === this.initialisedFor && existsSync(join(this.directory, ".terraform"))) return;
    succeeded(await this.run(["init", ...UNATTENDED], options), `init of ${this.name}`);
    this.initialisedFor = settings;
  }

  /** Any Terraform command, whatever its exit status. */
  async terraform(args: readonly string[], options: CommandOptions = {}): Promise<RunResult> {
    await this.init({ env: options.env });
    return this.run(args, options);
  }

  tryApply(options?: CommandOptions): Promise<RunResult> {
    return this.terraform(["apply", "-auto-approve", ...UNATTENDED], options);
  }

  async apply(options?: CommandOptions): Promise<RunResult> {
    return succeeded(await this.tryApply(options), `apply of ${this.name}`);
  }

  tryDestroy(options?: CommandOptions): Promise<RunResult> {
    return this.terraform(["destroy", "-auto-approve", ...UNATTENDED], options);
  }

  async destroy(options?: CommandOptions): Promise<RunResult> {
    return succeeded(await this.tryDestroy(options), `destroy of ${this.name}`);
  }

  /** Saves the plan as `plan` in the stack's folder. */
  tryPlan(options?: CommandOptions): Promise<RunResult> {
    return this.terraform(["plan", "-out=plan", ...UNATTENDED], options);
  }

  async plan(options: CommandOptions = {}): Promise<Plan> {
    succeeded(await this.tryPlan(options), `plan of ${this.name}`);
    return this.read(["show", "-json", "plan"], options);
  }

  /** Throws, with the plan, if an apply would change anything. */
  async expectEmptyPlan(options?: CommandOptions): Promise<void> {
    const result = await this.terraform(["plan", "-detailed-exitcode", ...UNATTENDED], options);
    if (result.status === 2) throw new Error(`The plan of ${this.name} is not empty:\n${result.output}`);
    succeeded(result, `plan of ${this.name}`);
  }

  async outputs(options: CommandOptions = {}): Promise<Record<string, unknown>> {
    const outputs = await this.read<Record<string, { value: unknown }>>(["output", "-json"], options);
    return Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]));
  }

  /** The text of the state. */
  async state(options?: CommandOptions): Promise<string> {
    return succeeded(await this.terraform(["state", "pull"], options), `state pull of ${this.name}`).stdout;
  }

  private async read<T>(args: readonly string[], { env }: CommandOptions): Promise<T> {
    return JSON.parse(succeeded(await this.terraform(args, { env }), args.join(" ")).stdout);
  }

  private run(args: readonly string[], options: CommandOptions): Promise<RunResult> {
    return this.project.run([this.project.binary, ...args, ...(options.args ?? [])], {
      ...options,
      cwd: this.directory,
    });
  }
}

/** A cdktf project in a scratch folder, which is deleted when the run ends. */
export class Project {
  readonly directory: string;
  readonly binary: string;
  private readonly stacks = new Map<string, ProjectStack>();

  constructor(private readonly options: ProjectOptions = {}) {
    this.binary = options.binary ?? "terraform";
    this.directory = scratchDirectory("project");
    // Until `program` gives it a real one, the app does nothing, and commands find what `synth` wrote.
    this.setApp("true");
    this.write(options.files ?? {});
  }

  path(...segments: string[]): string {
    return join(this.directory, ...segments);
  }

  write(files: Readonly<Record<string, string | Uint8Array>>): void {
    writeFiles(this.directory, files);
  }

  /** Synthesizes in this process, from the project's folder, into cdktf.out. Call it again to change the program. */
  synth<T>(define: (app: App) => T): T {
    const previous = process.cwd();
    process.chdir(this.directory);
    try {
      const app = new App({ outdir: this.path("cdktf.out"), stackTraces: false });
      const result = define(app);
      app.synth();
      return result;
    } finally {
      process.chdir(previous);
    }
  }

  /** Makes this TypeScript, which imports the built "keelson", the app that `keelson` and cdktf run. */
  async program(source: string): Promise<void> {
    await builtCommand();
    const { transformSync } = await import("@swc/core");
    const { code } = transformSync(source, {
      jsc: { parser: { syntax: "typescript" }, target: "es2022" },
      module: { type: "commonjs" },
    });
    this.write({ "main.js": code });
    this.setApp("node main.js");
    if (existsSync(this.path("node_modules"))) return;
    mkdirSync(this.path("node_modules"));
    symlinkSync(REPOSITORY, this.path("node_modules", "keelson"));
    for (const name of LINKED_PACKAGES) {
      symlinkSync(join(REPOSITORY, "node_modules", name), this.path("node_modules", name));
    }
  }

  stack(name: string): ProjectStack {
    const stack = this.stacks.get(name) ?? new ProjectStack(this, name);
    this.stacks.set(name, stack);
    return stack;
  }

  /** Runs the built `keelson` command here, whatever its exit status. */
  async keelson(args: readonly string[], options?: RunOptions): Promise<RunResult> {
    return this.run([process.execPath, await builtCommand(), ...args], options);
  }

  /** Runs any command here, with the project's prefix and environment. */
  run(command: readonly string[], options: RunOptions = {}): Promise<RunResult> {
    const { prefix = [], env } = this.options;
    const cwd = options.cwd ?? this.directory;
    // Entering a mount namespace resets the working directory.
    const enter = prefix.length > 0 ? [...prefix, "env", `--chdir=${cwd}`] : [];
    return run([...enter, ...command], {
      ...options,
      cwd,
      // Terraform and its providers are short-lived, and spend much of their time collecting garbage.
      env: { GOGC: "400", TERRAFORM_BINARY_NAME: this.binary, ...env, ...options.env },
    });
  }

  private setApp(app: string): void {
    this.write({ "cdktf.json": JSON.stringify({ language: "typescript", app, sendCrashReports: false }) });
  }
}
