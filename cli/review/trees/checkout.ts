import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { git, tryGit } from "../git";

/**
 * Writes a commit's files into `target`. It uses an index of its own, and no `git worktree`, so that the repository
 * is left exactly as it was, however the command ends.
 */
export async function exportCommit(repository: string, commit: string, target: string): Promise<void> {
  mkdirSync(target, { recursive: true });
  const options = { cwd: repository, env: { ...process.env, GIT_INDEX_FILE: join(target, ".keelson-index") } };
  const settings = ["core.sparseCheckout", "core.splitIndex", "core.fsmonitor"].flatMap((key) => [
    "-c",
    `${key}=false`,
  ]);
  await git([...settings, "read-tree", commit], options);
  await git([...settings, "checkout-index", "--all", `--prefix=${target}/`], options);
  if (!existsSync(join(target, ".gitmodules"))) return;
  const entries = await git(["ls-files", "--stage", "-z"], options);
  for (const [, pinned = "", path = ""] of entries.matchAll(/(?:^|\0)160000 (\w+) \d\t([^\0]+)/g)) {
    const submodule = join(repository, path);
    const isThere = existsSync(join(submodule, ".git")) && (await tryGit(["cat-file", "-e", pinned], submodule)) === "";
    if (isThere) await exportCommit(submodule, pinned, join(target, path));
  }
}

/** Lends the copy what Git does not hold and a synth needs: installed packages and generated bindings. */
export function lendInstalledFiles(repository: string, project: string, copy: string, bindings: string): void {
  const inCopy = (path: string) => join(copy, relative(repository, path));
  const lend = (path: string, source = path) => {
    if (!existsSync(path) || lstatSync(inCopy(path), { throwIfNoEntry: false })) return;
    mkdirSync(dirname(inCopy(path)), { recursive: true });
    symlinkSync(source, inCopy(path), "junction");
  };
  lend(join(project, bindings));

  for (let folder = project; ; folder = dirname(folder)) {
    const modules = join(folder, "node_modules");
    const packages = existsSync(modules) ? packagesIn(modules) : [];
    // A workspace's package is the repository's own code, so the copy must use its own version of it.
    const isOwn = (path: string) => {
      const steps = existsSync(path) ? relative(repository, realpathSync(path)).split(sep) : [".."];
      return steps[0] !== ".." && !steps.includes("node_modules");
    };
    const own = new Set(packages.filter(({ isLink, path }) => isLink && isOwn(path)));
    if (own.size === 0) lend(modules);
    else for (const each of packages) lend(each.path, own.has(each) ? inCopy(realpathSync(each.path)) : each.path);
    if (folder === repository || folder === dirname(folder)) return;
  }
}

function packagesIn(folder: string): { path: string; isLink: boolean }[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.name.startsWith("@") && entry.isDirectory()
      ? packagesIn(path)
      : { path, isLink: entry.isSymbolicLink() };
  });
}
