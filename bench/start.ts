// The repository as a newcomer meets it: `npm start` in a fresh clone and again, the sandbox, and each environment's synth.
import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { freshCheckout } from "../__tests__/support/fixtures";
import { type BenchOptions, format, measure, printTable } from "./measure";
import { timing } from "./support/timings";

export async function run({ quick }: BenchOptions): Promise<void> {
  const cwd = await freshCheckout();
  // A clone installs its own toolchain and mirror. The downloads come from the machine's package caches.
  const options = { cwd, env: { KEELSON_TOOLCHAIN: undefined, TF_CLI_CONFIG_FILE: undefined } };
  const rounds = quick ? 1 : 3;
  const once = async (...command: string[]) => format.seconds((await measure(command, options)).seconds);
  const sandbox = (action: string) => once(process.execPath, join("dist", "cli", "main.js"), "sandbox", action);
  printTable("Start", [
    { Command: "npm start, in a fresh clone", Time: await once("npm", "start") },
    { Command: "npm start, again", Time: await timing(["npm", "start"], options, rounds) },
    { Command: "keelson sandbox down", Time: await sandbox("down") },
    { Command: "keelson sandbox up", Time: await sandbox("up") },
  ]);
  await sandbox("down");

  const rows = [];
  for (const name of readdirSync(join(cwd, "stacks", "environments")).map((file) => parse(file).name)) {
    const Time = await timing(
      [process.execPath, join("scripts", "synth.mjs")],
      { cwd, env: { KEELSON_ENV: name } },
      rounds,
    );
    rows.push({ Environment: name, Time });
  }
  printTable("Synth of each environment, with the check for stale code (medians)", rows);
}
