import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../shared/errors";
import { isObject, readJsonIfPresent, readTextIfPresent } from "../../shared/json";
import { loadProject, type ProjectStack, type TerraformConfig } from "../../shared/project";
import { localStatePath } from "../../shared/state";
import { isSame } from "../field-diff";
import { git } from "../git";
import { exportCommit, lendInstalledFiles } from "./checkout";

const CONFIG_FILE = "cdk.tf.json";
const LOCK_FILES = ["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"];

/** A stack of the base commit, as it would be had that commit been synthesized in the project's own folder. */
export interface BaseStack extends ProjectStack {
  readonly configText: string;
  /** Where it really was synthesized. */
  readonly synthesizedIn: string;
}

export interface BaseTree {
  readonly stacks: readonly BaseStack[];
  /** Set when the base was synthesized with other packages than it names, so that equal output proves nothing. */
  readonly changedLockFile?: string;
  /** Why it could not be synthesized. */
  readonly failure?: string;
}

/** Synthesizes a commit in `scratch`, which must stay until its stacks are no longer used. */
export async function synthesizeBase(projectRoot: string, commit: string, scratch: string): Promise<BaseTree> {
  const project = realpathSync(projectRoot);
  const repository = realpathSync(await git(["rev-parse", "--show-toplevel"], { cwd: project }));
  const copy = join(realpathSync(scratch), "base");
  await exportCommit(repository, commit, copy);
  const directory = join(copy, relative(repository, project));
  const lockFiles = LOCK_FILES.flatMap((name) => [name, join(relative(repository, project), name)]);
  const changedLockFile = lockFiles.find((file) => {
    const old = readTextIfPresent(join(copy, file));
    return old !== undefined && old !== readTextIfPresent(join(repository, file));
  });
  try {
    const settings = readJsonIfPresent<{ codeMakerOutput?: string }>(join(directory, "cdktf.json"), "");
    if (settings === undefined) return { stacks: [] };
    lendInstalledFiles(repository, project, copy, settings.codeMakerOutput ?? ".gen");
    const { stacks } = await loadProject({ directory });
    return { stacks: stacks.map((stack) => relocate(stack, copy, repository)), changedLockFile };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { stacks: [], failure: error.message.replaceAll(copy, "(base)") };
  }
}

function relocate(stack: ProjectStack, copy: string, repository: string): BaseStack {
  const moved = (text: string) =>
    text.replaceAll(JSON.stringify(copy).slice(1, -1), () => JSON.stringify(repository).slice(1, -1));
  const configText = moved(readFileSync(join(stack.directory, CONFIG_FILE), "utf8"));
  let config: TerraformConfig | undefined;
  return {
    name: stack.name,
    dependencies: stack.dependencies,
    configText,
    synthesizedIn: stack.directory,
    file: stack.file && JSON.parse(moved(JSON.stringify(stack.file))),
    get config() {
      return (config ??= JSON.parse(configText) as TerraformConfig);
    },
    // Local state lies in the real project. For any other, Terraform must run where the stack's files are.
    get directory() {
      return localStatePath(stack) === undefined ? stack.directory : join(repository, relative(copy, stack.directory));
    },
  };
}

/** Whether Terraform would be given the same, whatever the constructs' paths. */
export function isUnchanged(base: BaseStack, head: ProjectStack): boolean {
  const sameConfig =
    base.configText === readFileSync(join(head.directory, CONFIG_FILE), "utf8") ||
    isDeepStrictEqual(withoutMetadata(base.config, 3), withoutMetadata(head.config, 3));
  return (
    sameConfig &&
    isSame(base.file?.machines, head.file?.machines) &&
    haveSameFiles(join(base.synthesizedIn, "assets"), join(head.directory, "assets"))
  );
}

function withoutMetadata(value: unknown, levels: number): unknown {
  if (!isObject(value) || levels < 0) return value;
  const entries = Object.entries(value).filter(([key]) => key !== "//");
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutMetadata(item, levels - 1)]));
}

/** The hash in the path of a cdktf asset covers the contents of its files, and not their names. */
function haveSameFiles(a: string, b: string): boolean {
  const list = (folder: string) =>
    (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [])
      .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
      .sort();
  const files = list(a);
  return (
    isSame(files, list(b)) && files.every((path) => readFileSync(join(a, path)).equals(readFileSync(join(b, path))))
  );
}
