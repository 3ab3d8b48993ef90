import { join } from "node:path";
import { describe, test } from "@jest/globals";
import type { Requirement } from "./needs";

export { needs, type Requirement } from "./needs";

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
