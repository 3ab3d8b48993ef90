import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../shared/errors";

const GRACE_MILLISECONDS = 10_000;
const LOG_LINES_SHOWN = 8;

/** A program that runs in the background in a folder, where it has a pid file and a log. */
export class Daemon {
  private readonly pidFile: string;
  private readonly logFile: string;

  constructor(
    readonly program: string,
    private readonly directory: string,
  ) {
    this.pidFile = join(directory, `${program}.pid`);
    this.logFile = join(directory, `${program}.log`);
  }

  /** Its process id while it runs. After a crash or a reboot, the recorded id may belong to something else. */
  get pid(): number | undefined {
    try {
      const pid = Number(readFileSync(this.pidFile, "utf8"));
      return pid > 1 && this.isOurs(pid) ? pid : undefined;
    } catch {
      return undefined;
    }
  }

  get log(): string {
    return existsSync(this.logFile) ? readFileSync(this.logFile, "utf8") : "";
  }

  async start(args: readonly string[], env: NodeJS.ProcessEnv): Promise<void> {
    const log = openSync(this.logFile, "w", 0o600);
    // The programs make files of their own, such as the serving key, and inherit this mask.
    const mask = process.umask(0o077);
    const child = spawn(this.program, args, { cwd: this.directory, env, detached: true, stdio: ["ignore", log, log] });
    process.umask(mask);
    closeSync(log);
    if (child.pid !== undefined) writeFileSync(this.pidFile, String(child.pid), { mode: 0o600 });
    child.unref();
    await once(child, "spawn").catch((error: unknown) => {
      throw new UserError(`Cannot start ${this.program}: ${messageOf(error)}`);
    });
  }

  /** Resolves to whether it was running. */
  async stop(): Promise<boolean> {
    const wasRunning = this.signal("SIGTERM");
    const deadline = Date.now() + GRACE_MILLISECONDS;
    while (this.pid !== undefined) {
      if (Date.now() > deadline) this.signal("SIGKILL");
      await sleep(25);
    }
    rmSync(this.pidFile, { force: true });
    return wasRunning;
  }

  /** Returns whether it was running. */
  signal(signal: NodeJS.Signals): boolean {
    const { pid } = this;
    try {
      return pid !== undefined && process.kill(pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ESRCH") return false;
      throw error;
    }
  }

  failure(what: string): UserError {
    const tail = this.log.trimEnd().split("\n").slice(-LOG_LINES_SHOWN).join("\n");
    return new UserError(`${this.program} ${what}. The end of ${this.logFile}:\n${tail}`);
  }

  private isOurs(pid: number): boolean {
    if (process.platform === "linux") {
      // The working directory follows a project that is moved, and tells a copy of the project from its original.
      const commandLine = readFileSync(`/proc/${pid}/cmdline`, "utf8");
      return readlinkSync(`/proc/${pid}/cwd`) === this.directory && commandLine.includes(this.program);
    }
    const { stdout } = spawnSync("ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8" });
    return stdout.includes(this.program) && stdout.includes(this.directory);
  }
}
