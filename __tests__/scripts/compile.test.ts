import { cpSync, existsSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { output, run } from "../support/run";
import { REPOSITORY, scratchDirectory, writeFiles } from "../support/scratch";

let cwd: string;
const SYNTH = [process.execPath, "scripts/synth.mjs"];
const greeting = (text: string) => ({ "stacks/greeting.ts": `export const greeting: string = ${text};` });

beforeAll(() => {
  const compilerOptions = { module: "node20", types: [], rootDir: ".", noEmitOnError: true, skipLibCheck: true };
  cwd = scratchDirectory("build", {
    "package.json": "{}",
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["stacks"] }),
    "stacks/main.ts": 'import { greeting } from "./greeting"; console.log(greeting);',
    "stacks/old.ts": "export {};",
    ...greeting('"first"'),
  });
  cpSync(join(REPOSITORY, "scripts"), join(cwd, "scripts"), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(cwd, "node_modules"));
});

test("several synths that build at once all run whole code", async () => {
  expect(await Promise.all([1, 2, 3].map(() => output(SYNTH, { cwd })))).toEqual(["first\n", "first\n", "first\n"]);
});

test("an edit is compiled even if it carries an old time", async () => {
  writeFiles(cwd, greeting('"later"'));
  utimesSync(join(cwd, "stacks/greeting.ts"), 0, 0);
  expect(await output(SYNTH, { cwd })).toBe("later\n");
});

test("a deleted source leaves no output behind", async () => {
  expect(existsSync(join(cwd, "dist/stacks/old.js"))).toBe(true);
  rmSync(join(cwd, "stacks/old.ts"));
  await output(SYNTH, { cwd });
  expect(existsSync(join(cwd, "dist/stacks/old.js"))).toBe(false);
});

test("a type error stops every synth, and the previous code never runs", async () => {
  writeFiles(cwd, greeting("1"));
  const refusal = { status: 1, stdout: "", stderr: expect.stringContaining("greeting.ts") };
  expect(await run(SYNTH, { cwd })).toMatchObject(refusal);
  expect(await run(SYNTH, { cwd })).toMatchObject(refusal);
});
