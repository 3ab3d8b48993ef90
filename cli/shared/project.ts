import { existsSync, rmSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { STACK_FILE_NAME, STACK_FILE_VERSION, type StackFile } from "../../constructs/terraform/formats/stack-file";
import { UserError } from "./errors";
import { type JsonObject, parseJsonObject, readJsonIfPresent } from "./json";
import type { Progress } from "./progress";
import { run } from "./subprocess";

/** The parts of a `cdk.tf.json` that the commands read. */
export interface TerraformConfig {
  readonly terraform?: {
    readonly backend?: Readonly<Record<string, JsonObject>>;
    readonly cloud?: JsonObject;
    readonly required_providers?: JsonObject;
  };
  readonly provider?: Readonly<Record<string, readonly JsonObject[]>>;
  /** By type, then by name. */
  readonly resource?: Readonly<Record<string, Readonly<Record<string, JsonObject>>>>;
  readonly data?: Readonly<Record<string, Readonly<Record<string, JsonObject>>>>;
  readonly module?: Readonly<Record<string, JsonObject>>;
  readonly variable?: Readonly<Record<string, JsonObject>>;
  readonly output?: Readonly<Record<string, JsonObject>>;
  readonly [block: string]: unknown;
}

export interface ProjectStack {
  readonly name: string;
  /** Absolute. Terraform runs here. */
  readonly directory: string;
  /** The stacks that this one depends on directly. */
  readonly dependencies: readonly ProjectStack[];
  /** Its `keelson.json`, or undefined for a plain cdktf stack. Read on first use. */
  readonly file: StackFile | undefined;
  /** Its `cdk.tf.json`. Read on first use. */
  readonly config: TerraformConfig;
}

export interface Project {
  /** The folder of cdktf.json. */
  readonly root: string;
  readonly outdir: string;
  /** Each comes after those that it depends on. */
  readonly stacks: readonly ProjectStack[];
}

export interface ProjectOptions {
  /** Where to start looking for cdktf.json, such as another checkout. Default: the working directory. */
  readonly directory?: string;
  /** Another output folder. Local state is addressed relative to the usual one, so keep this at the same depth. */
  readonly outdir?: string;
  readonly skipSynth?: boolean;
  readonly progress?: Progress;
}

interface Settings {
  readonly app?: unknown;
  readonly output?: string;
  readonly context?: JsonObject;
  readonly terraformModules?: readonly (string | { readonly source: string })[];
}

interface ManifestStack {
  readonly name: string;
  readonly constructPath: string;
  readonly workingDirectory: string;
  readonly synthesizedStackPath: string;
  readonly dependencies?: readonly string[];
  readonly annotations?: readonly { constructPath: string; level: string; message: string }[];
}

const SETTINGS_FILE = "cdktf.json";
const SYNTHESIZE_AGAIN = "Synthesize again: run the command without --skip-synth.";

/** The nearest folder at or above `directory` that has a cdktf.json. */
export function findProjectRoot(directory = process.cwd()): string {
  for (let folder = resolve(directory); ; folder = dirname(folder)) {
    if (existsSync(join(folder, SETTINGS_FILE))) return folder;
    if (folder === dirname(folder)) {
      throw new UserError(
        `There is no ${SETTINGS_FILE} in ${resolve(directory)} or above it. Run this in a cdktf project.`,
      );
    }
  }
}

export async function loadProject(options: ProjectOptions = {}): Promise<Project> {
  const root = findProjectRoot(options.directory);
  const settings = readJsonIfPresent<Settings>(join(root, SETTINGS_FILE), "Mend it and try again.") ?? {};
  const outdir = resolve(root, options.outdir ?? settings.output ?? "cdktf.out");
  const manifestPath = join(outdir, "manifest.json");
  if (!options.skipSynth) {
    options.progress?.update("Synthesizing");
    // Or an app that writes nothing would pass for one that wrote the previous stacks.
    rmSync(manifestPath, { force: true });
    await synthesize(root, outdir, settings);
  }
  const manifest = readJsonIfPresent<{ stacks?: Record<string, ManifestStack> }>(manifestPath, SYNTHESIZE_AGAIN);
  if (!manifest) {
    const remedy = options.skipSynth ? SYNTHESIZE_AGAIN : "The app must call app.synth(), and not set its own outdir.";
    throw new UserError(`${manifestPath} does not exist. ${remedy}`);
  }
  const entries = Object.values(manifest.stacks ?? {});
  reportAnnotations(entries, options.skipSynth ? undefined : options.progress);
  return { root, outdir, stacks: linkStacks(outdir, entries) };
}

/** Gives the app what cdktf-cli gives it, without the seconds that cdktf-cli takes to start. */
async function synthesize(root: string, outdir: string, settings: Settings): Promise<void> {
  if (typeof settings.app !== "string") {
    throw new UserError(`${join(root, SETTINGS_FILE)} has no "app". Set it to the command that runs your stacks.`);
  }
  const context = {
    ...settings.context,
    ...parseJsonObject<JsonObject>(
      process.env["CDKTF_CONTEXT_JSON"] || "{}",
      "CDKTF_CONTEXT_JSON",
      "Mend or unset it.",
    ),
    cdktfRelativeModules: (settings.terraformModules ?? [])
      .map((module) => (typeof module === "string" ? module : module.source))
      .filter((source) => /^\.\.?\//.test(source)),
  };
  const { status, stdout, stderr } = await run(settings.app, [], {
    cwd: root,
    shell: true,
    env: {
      NODE_OPTIONS: "--max-old-space-size=4096",
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("TF_VAR_"))),
      PATH: [process.env["PATH"], join(root, "node_modules", ".bin")].join(delimiter),
      CDKTF_OUTDIR: outdir,
      CDKTF_CONTEXT_JSON: JSON.stringify(context),
      CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS: "true",
      SYNTH_HCL_OUTPUT: "false",
    },
  });
  if (status !== 0) throw new UserError(`Synthesis failed (${settings.app}):\n${(stdout + stderr).trim()}`);
}

function reportAnnotations(entries: readonly ManifestStack[], progress: Progress | undefined): void {
  const annotations = entries.flatMap((entry) => entry.annotations ?? []);
  const at = (level: string): string[] =>
    annotations.filter((note) => note.level === level).map((note) => `[${note.constructPath}] ${note.message}`);
  for (const warning of at("@cdktf/warn")) progress?.log(`Warning: ${warning}`);
  const errors = at("@cdktf/error");
  if (errors.length > 0) throw new UserError(`Synthesis failed:\n${errors.join("\n")}`);
}

function linkStacks(outdir: string, entries: readonly ManifestStack[]): ProjectStack[] {
  // The manifest names a dependency by its construct path, not by its stack's name.
  const byPath = new Map(entries.map((entry) => [entry.constructPath, entry]));
  const linked = new Map<ManifestStack, ProjectStack>();
  const link = (entry: ManifestStack): ProjectStack => {
    const known = linked.get(entry);
    if (known) return known;
    const upstream = (entry.dependencies ?? []).flatMap((path) => byPath.get(path) ?? []);
    const stack = openStack(outdir, entry, upstream.map(link));
    linked.set(entry, stack);
    return stack;
  };
  entries.forEach(link);
  return [...linked.values()];
}

function openStack(outdir: string, entry: ManifestStack, dependencies: readonly ProjectStack[]): ProjectStack {
  const directory = join(outdir, entry.workingDirectory);
  let file: StackFile | undefined;
  let config: TerraformConfig | undefined;
  return {
    name: entry.name,
    directory,
    dependencies,
    get file() {
      return (file ??= readStackFile(join(directory, STACK_FILE_NAME)));
    },
    get config() {
      const path = join(outdir, entry.synthesizedStackPath);
      config ??= readJsonIfPresent<TerraformConfig>(path, SYNTHESIZE_AGAIN);
      if (!config) throw new UserError(`${path} does not exist. ${SYNTHESIZE_AGAIN}`);
      return config;
    },
  };
}

function readStackFile(path: string): StackFile | undefined {
  const file = readJsonIfPresent<StackFile>(path, SYNTHESIZE_AGAIN);
  if (file && file.schemaVersion !== STACK_FILE_VERSION) {
    throw new UserError(
      `${path} has format ${String(file.schemaVersion)}, and this command reads format ${STACK_FILE_VERSION}. ` +
        "Use the keelson command of the package that the project depends on: npx keelson.",
    );
  }
  return file;
}

/** Whether a stack's name is one of `patterns` or matches one as a glob. With no patterns, every name does. */
export function matchesStack(name: string, patterns: readonly string[]): boolean {
  if (patterns.length === 0 || patterns.includes(name)) return true;
  const globs = patterns.filter((pattern) => /[^\w.-]/.test(pattern));
  return globs.length > 0 && (require("picomatch") as typeof import("picomatch")).isMatch(name, globs);
}

/** The stacks that names or globs select, upstream first; all when there are none. Each pattern must match a stack. */
export function selectStacks(project: Project, patterns: readonly string[]): ProjectStack[] {
  const names = project.stacks.map((stack) => stack.name);
  const unmatched = patterns.find((pattern) => !names.some((name) => matchesStack(name, [pattern])));
  if (unmatched !== undefined) {
    throw new UserError(`No stack matches "${unmatched}". The stacks are: ${names.join(", ") || "(none)"}.`);
  }
  return project.stacks.filter((stack) => matchesStack(stack.name, patterns));
}

/** Every stack that this one depends on, directly or not, upstream first. */
export function upstreamOf(stack: ProjectStack): ProjectStack[] {
  const found = new Set<ProjectStack>();
  const visit = (dependency: ProjectStack): void => {
    if (found.has(dependency)) return;
    dependency.dependencies.forEach(visit);
    found.add(dependency);
  };
  stack.dependencies.forEach(visit);
  return [...found];
}
