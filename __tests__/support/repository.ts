import { Project, type ProjectOptions } from "./project";
import { type RunOptions, type RunResult, succeeded } from "./run";

/** A cdktf project that is also a Git repository. */
export class Repository extends Project {
  static async create(source: string, options: ProjectOptions = {}): Promise<Repository> {
    const repository = new Repository({
      ...options,
      env: { GIT_CONFIG_GLOBAL: "/dev/null", GITHUB_STEP_SUMMARY: undefined, ...options.env },
    });
    repository.write({ ".gitignore": "node_modules\ncdktf.out\n.state\n" });
    await repository.program(source);
    await repository.git("init", "--initial-branch=main");
    await repository.commit("Start");
    await repository.git("switch", "--create", "change");
    return repository;
  }

  async git(...args: string[]): Promise<string> {
    const author = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"];
    return succeeded(await this.run(["git", ...author, ...args]), `git ${args[0]}`).stdout;
  }

  async commit(message: string): Promise<void> {
    await this.git("add", "--all");
    await this.git("commit", "--allow-empty", "--message", message);
  }

  async deploy(...stacks: string[]): Promise<void> {
    succeeded(await this.run([process.execPath, "main.js"]), "synth");
    for (const name of stacks) await this.stack(name).apply();
  }

  /** Reviews this program, uncommitted, against main. */
  async review(source: string, args: readonly string[] = [], options?: RunOptions): Promise<RunResult> {
    await this.program(source);
    return this.keelson(["review", "--base", "main", ...args], options);
  }
}
