import { UserError } from "../shared/errors";
import { run, type SubprocessOptions } from "../shared/subprocess";

/** Git's standard output, or undefined when it fails. */
export async function tryGit(args: readonly string[], cwd: string): Promise<string | undefined> {
  const { status, stdout } = await run("git", args, { cwd });
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}

export async function git(args: readonly string[], options: SubprocessOptions): Promise<string> {
  const { status, stdout, stderr } = await run("git", args, options);
  if (status !== 0) throw new UserError(`git ${args[0]} failed in ${options.cwd}: ${stderr.trim()}`);
  return stdout.replace(/\n$/, "");
}

/** The commit at which the checked-out branch left `ref`: what a pull request is compared with. */
export async function forkPoint(ref: string, cwd: string): Promise<string> {
  const commit = await tryGit(["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`], cwd);
  if (commit === undefined) {
    await git(["rev-parse", "--git-dir"], { cwd });
    throw new UserError(`Git has no commit "${ref}". Check the name, or fetch it: a CI checkout needs fetch-depth: 0.`);
  }
  // A shallow clone may not reach back to where the two met.
  return (await tryGit(["merge-base", commit, "HEAD"], cwd)) ?? commit;
}
