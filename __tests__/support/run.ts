import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

export interface RunOptions {
  readonly cwd?: string;
  /** Added to the test's environment. `undefined` unsets a variable. */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  /** The user and group to run as, which takes root. */
  readonly uid?: number;
}

export interface RunResult {
  /** Null if a signal ended the program. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** Standard output, then standard error. */
  readonly output: string;
}

/** Runs a program to its end, whatever its exit status. It does not block, so servers in the test keep answering. */
export async function run(command: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const [program = "", ...args] = command;
  const { cwd, uid } = options;
  const child = spawn(program, args, { cwd, uid, gid: uid, env: { ...process.env, ...options.env } });
  // A program may end without reading its input.
  child.stdin.on("error", () => {}).end(options.input);
  const [[status], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { status, stdout, stderr, output: stdout + stderr };
}

/** Throws, with the program's output, unless it succeeded. */
export function succeeded(result: RunResult, what: string): RunResult {
  if (result.status !== 0) throw new Error(`${what} ended with status ${result.status}:\n${result.output}`);
  return result;
}

/** Runs a program that must succeed, and gives its standard output. */
export async function output(command: readonly string[], options: RunOptions = {}): Promise<string> {
  return succeeded(await run(command, options), command.join(" ")).stdout;
}

/** Repeats `check` until it stops throwing, for what a controller does in its own time. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutSeconds = 120): Promise<T> {
  const deadline = Date.now() + timeoutSeconds * 1000;
  for (let pause = 100; ; pause = Math.min(pause * 1.5, 2000)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}
