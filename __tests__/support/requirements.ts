import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "@jest/globals";
import { SANDBOX_PROGRAMS } from "../../cli/sandbox/sandbox";
import { findProgram } from "../../cli/sandbox/toolchain";

/** Why a test cannot run here, or undefined if it can. */
export type Requirement = string | undefined;

function programs(...names: string[]): Requirement {
  const missing = names.filter((name) => findProgram(name) === undefined);
  return missing.length > 0 ? `${missing.join(", ")} not on PATH (\`npm test\` installs the toolchain)` : undefined;
}

export const needs = {
  programs,
  terraform: (): Requirement => programs("terraform"),
  /** What `control-plane.ts` and `project.ts` run. */
  controlPlane: (): Requirement => programs(...SANDBOX_PROGRAMS, "kubectl", "terraform"),
  root: (): Requirement => (process.getuid?.() === 0 ? undefined : "not running as root"),
  linux: (): Requirement => (process.platform === "linux" ? undefined : "not running on Linux"),
  reference: (): Requirement =>
    existsSync(process.env.KEELSON_REFERENCE ?? "") ? undefined : "KEELSON_REFERENCE names no folder of reference data",
  that: (met: boolean, reason: string): Requirement => (met ? undefined : reason),
};

/** A path in the published reference data. Read it only under `needs.reference()`. */
export function referencePath(...segments: string[]): string {
  return join(process.env.KEELSON_REFERENCE ?? "KEELSON_REFERENCE-is-unset", ...segments);
}

/** Registers a visible skip, or under KEELSON_FORBID_SKIPS=1 a failure, if a requirement is unmet. */
function skipped(requirements: readonly Requirement[], name: string): boolean {
  const reasons = requirements.filter((reason) => reason !== undefined).join("; ");
  if (reasons === "") return false;
  const forbidden = process.env.KEELSON_FORBID_SKIPS === "1";
  if (!forbidden) process.stderr.write(`SKIPPED ${name}: ${reasons}\n`);
  const register = forbidden ? test : test.skip;
  register(`${name} (${reasons})`, () => {
    throw new Error(`Cannot run, and KEELSON_FORBID_SKIPS is set: ${reasons}`);
  });
  return true;
}

/** `describe`, whose body is not even evaluated unless every requirement is met. */
export function describeWith(requirements: readonly Requirement[], name: string, body: () => void): void {
  const register = describe;
  if (!skipped(requirements, name)) register(name, body);
}

/** `test`, if every requirement is met. */
export function testWith(
  requirements: readonly Requirement[],
  name: string,
  body: () => void | Promise<void>,
  timeoutMilliseconds?: number,
): void {
  const register = test;
  if (!skipped(requirements, name)) register(name, async () => body(), timeoutMilliseconds);
}
