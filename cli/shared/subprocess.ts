// Built on node:child_process because loading execa takes longer than a whole drift check of a small stack.
import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { atExit } from "./cleanup";
import { UserError } from "./errors";

export interface SubprocessOptions {
  readonly cwd?: string;
  /** The whole environment. */
  readonly env?: NodeJS.ProcessEnv;
  readonly shell?: boolean;
  /** What to tell the user when the program is not installed. */
  readonly ifMissing?: string;
}

export interface Finished {
  /** Null when a signal ended it. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Subprocess {
  readonly child: ChildProcessByStdio<null, Readable, Readable>;
  readonly finished: Promise<Finished>;
  readonly stop: () => void;
}

/** Starts a program in a process group of its own, so that its plugins end with it when the command is interrupted. */
export function start(command: string, args: readonly string[], options: SubprocessOptions = {}): Subprocess {
  const { ifMissing, ...spawnOptions } = options;
  // Registered first, so that no signal can arrive between the start of the process and its handler.
  let pid: number | undefined = undefined;
  const stop = atExit(() => {
    try {
      if (pid !== undefined) process.kill(-pid, "SIGKILL");
    } catch {
      // The whole group has ended already.
    }
  });
  const child = spawn(command, args, { ...spawnOptions, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  pid = child.pid;
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
  const finished = new Promise<Finished>((resolve, reject) => {
    child.on("error", (error: NodeJS.ErrnoException) => {
      const reason = error.code === "ENOENT" ? `it is not on PATH. ${ifMissing ?? "Install it."}` : error.message;
      reject(new UserError(`Cannot run ${command}: ${reason}`));
    });
    child.on("close", (status) =>
      resolve({ status, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() }),
    );
  }).finally(stop);
  return { child, finished, stop };
}

export function run(command: string, args: readonly string[], options?: SubprocessOptions): Promise<Finished> {
  return start(command, args, options).finished;
}
