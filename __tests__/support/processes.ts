import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { expect } from "@jest/globals";
import { eventually } from "./run";

const MARK = "KEELSON_TEST_COMMAND";

function read(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    // It has ended, or is another user's.
    return "";
  }
}

/** A command that a test interrupts. It has a process group and a temporary folder of its own. Linux only. */
export class RunningCommand {
  readonly child;
  /** Its exit status, or the signal that ended it. */
  readonly ended: Promise<number | string>;
  output = "";
  /** Short, because programs make sockets in it. */
  private readonly temporary = mkdtempSync("/tmp/keelson-test-");
  private readonly id = randomUUID();

  constructor([program = "", ...args]: readonly string[], options: { cwd: string; env?: NodeJS.ProcessEnv }) {
    const env = { ...process.env, ...options.env, TMPDIR: this.temporary, [MARK]: this.id };
    this.child = spawn(program, args, { cwd: options.cwd, env, detached: true });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on("data", (chunk) => (this.output += chunk));
    this.ended = once(this.child, "close").then(([status, signal]) => status ?? signal);
  }

  /** The command and all that it has started, found by a mark in their environment, wherever they have moved since. */
  processes(): { pid: number; command: string }[] {
    return readdirSync("/proc")
      .filter((pid) => /^\d+$/.test(pid) && read(pid, "environ").includes(`${MARK}=${this.id}`))
      .map((pid) => ({ pid: Number(pid), command: read(pid, "cmdline").replaceAll("\0", " ") }));
  }

  /** As a terminal does at Ctrl-C. */
  signalGroup(signal: NodeJS.Signals): void {
    process.kill(-Number(this.child.pid), signal);
  }

  /** As a power cut does. */
  async killAll(): Promise<void> {
    for (const { pid } of this.processes()) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It ended with its parent.
      }
    }
    await this.ended;
    rmSync(this.temporary, { recursive: true, force: true });
  }

  async expectNothingLeft(): Promise<void> {
    await this.ended;
    await eventually(() => expect(this.processes()).toEqual([]), 20);
    expect(readdirSync(this.temporary).filter((name) => name !== "node-compile-cache")).toEqual([]);
  }
}
