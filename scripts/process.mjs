import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** @param {string} message Shown on standard error, which leaves standard output to results. */
export function say(message) {
  process.stderr.write(`${message}\n`);
}

/**
 * Runs a program on this terminal, and gives its exit status. A signal reaches the program and does not end this
 * process first, so that Terraform can save its state and nothing is left behind.
 * @param {string[]} command
 * @param {import("node:child_process").SpawnOptions} [options]
 * @returns {Promise<number>}
 */
export async function run([program = "", ...args], options = {}) {
  const child = spawn(program, args, { cwd: root, stdio: "inherit", ...options });
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    // A terminal interrupts the program itself, and a second interrupt makes Terraform abandon its work.
    if (signal !== "SIGINT" || !process.stdin.isTTY) child.kill(signal);
  };
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) process.on(signal, forward);
  try {
    const [status] = await once(child, "exit");
    return status ?? 130;
  } finally {
    for (const signal of signals) process.off(signal, forward);
  }
}

/**
 * The command that runs a program of an installed package.
 * @param {string} name The package.
 * @param {string} [program]
 */
export function packageCommand(name, program = name) {
  const folder = join(root, "node_modules", name);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return [process.execPath, join(folder, typeof bin === "string" ? bin : bin[program])];
}
