import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { UserError } from "../shared/errors";
import { exclusively } from "../shared/lock";

const CONDA_TOOLS = ["micromamba", "mamba", "conda"];

export const CONDA_ADVICE =
  "Install micromamba (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html), " +
  "mamba or conda, and run this again: Keelson then installs its pinned tools into .keelson/.";

/** The pinned tools of `npm start`. The file is part of the package. */
export const ENVIRONMENT_FILE = join(dirname(require.resolve("keelson/package.json")), "environment.yml");

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

/** A shell set up for conda often has it only as a function, and names the program in a variable. */
export function findConda(): string | undefined {
  const { MAMBA_EXE, CONDA_EXE } = process.env;
  return [...CONDA_TOOLS.map((tool) => findProgram(tool)), MAMBA_EXE, CONDA_EXE].find(
    (path) => path !== undefined && isExecutable(path),
  );
}

/** A conda prefix with the pinned tools: the project's own, or the existing one that KEELSON_TOOLCHAIN names. */
export class Toolchain {
  readonly prefix: string;
  /** A prefix that the user named is used as it is, and never changed. */
  readonly isExternal: boolean;
  private readonly incomplete: string;

  constructor(project: string) {
    const external = process.env.KEELSON_TOOLCHAIN;
    this.isExternal = Boolean(external);
    this.prefix = external ? resolve(external) : resolve(project, ".keelson", "toolchain");
    this.incomplete = `${this.prefix}.incomplete`;
    if (this.isExternal && !existsSync(join(this.prefix, "bin"))) {
      throw new UserError(
        `KEELSON_TOOLCHAIN is ${external}, which has no bin folder. Name a conda prefix, or unset it.`,
      );
    }
  }

  get exists(): boolean {
    return existsSync(join(this.prefix, "bin")) && !existsSync(this.incomplete);
  }

  /** The caller's environment, with the toolchain first on PATH. */
  get env(): NodeJS.ProcessEnv {
    const folders = [this.exists && join(this.prefix, "bin"), process.env.PATH];
    return { ...process.env, PATH: folders.filter(Boolean).join(delimiter) };
  }

  /** Installs the packages of these environment files that are missing, if there is a conda tool to do it. */
  async install(environmentFiles: readonly string[]): Promise<void> {
    if (this.isExternal) return;
    const { parse } = await import("yaml");
    const pins = environmentFiles.flatMap((file): string[] => parse(readFileSync(file, "utf8")).dependencies);
    const conda = findConda();
    if (conda === undefined || this.missing(pins).length === 0) return;

    mkdirSync(dirname(this.prefix), { recursive: true });
    writeFileSync(join(dirname(this.prefix), ".gitignore"), "*\n");
    await exclusively(this.prefix, async () => {
      const missing = this.missing(pins);
      if (missing.length === 0) return;
      process.stderr.write(`Installing into ${this.prefix}: ${missing.join(", ")}\n`);
      const action = this.exists ? "install" : "create";
      if (action === "create") rmSync(this.prefix, { recursive: true, force: true });
      writeFileSync(this.incomplete, "");
      const args = [action, "--yes", "--prefix", this.prefix, "--override-channels", "--channel", "conda-forge"];
      const [status] = await once(spawn(conda, [...args, ...pins], { stdio: ["ignore", 2, 2] }), "exit");
      if (status !== 0) throw new UserError(`${conda} could not install the toolchain: see above, then try again.`);
      rmSync(this.incomplete);
    });
  }

  /** conda records each package as `conda-meta/<name>-<version>-<build>.json`. */
  private missing(pins: readonly string[]): string[] {
    const records = this.exists ? readdirSync(join(this.prefix, "conda-meta")) : [];
    return pins.filter((pin) => !records.some((record) => record.startsWith(`${pin.replace("=", "-")}-`)));
  }
}

/** An environment whose PATH has these programs: from the toolchain, from the user's PATH, or newly installed. */
export async function environmentWith(programs: readonly string[], project: string): Promise<NodeJS.ProcessEnv> {
  const toolchain = new Toolchain(project);
  const missing = () => programs.filter((program) => findProgram(program, toolchain.env) === undefined);
  if (missing().length > 0) await toolchain.install([ENVIRONMENT_FILE]);
  if (missing().length === 0) return toolchain.env;
  const remedy = toolchain.isExternal
    ? `Add them to ${toolchain.prefix}, or unset KEELSON_TOOLCHAIN.`
    : toolchain.exists
      ? `Delete ${toolchain.prefix} and run this again.`
      : CONDA_ADVICE;
  throw new UserError(`Cannot find ${missing().join(", ")}. ${remedy}`);
}
