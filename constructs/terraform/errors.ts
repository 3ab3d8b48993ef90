import { Token } from "cdktf";
import type { IConstruct } from "constructs";
import { perApp } from "./per-app";

/** Bad input, thrown by a pure function that has no construct at hand. {@link checked} collects it. */
export class InputError extends Error {}

const errorsOf = perApp(() => new Set<string>());

/** Records an error and carries on, so that one synth reports all stacks' errors. Name the value and the remedy. */
export function reportError(scope: IConstruct, message: string): void {
  errorsOf(scope).add(`[${scope.node.path}] ${message}`);
}

/** Runs `work`. An {@link InputError} is recorded against `scope`, and the result is then undefined. */
export function checked<T>(scope: IConstruct, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    reportError(scope, error.message);
    return undefined;
  }
}

export function throwCollectedErrors(scope: IConstruct): void {
  const errors = [...errorsOf(scope)];
  if (errors.length === 0) return;
  const count = errors.length === 1 ? "1 error" : `${errors.length} errors`;
  const failure = new Error(`Keelson found ${count}:\n${errors.map((error) => `  ${error}`).join("\n")}`);
  // The construct paths locate the errors; the frames would only point into synth.
  failure.stack = failure.message;
  throw failure;
}

/** Whether a value, or a part of a string, is known only during a Terraform run. */
export function hasToken(value: unknown): boolean {
  if (typeof value === "string") return value.includes("{TfToken[") || /-1\.\d{10,16}e\+289/.test(value);
  return Token.isUnresolved(value);
}

/** For a prop that is hashed, encoded, parsed or compared during synth. */
export function requireLiteral<T>(prop: string, value: T): T {
  if (hasToken(value)) {
    throw new InputError(`${prop} is known only during a deploy, but synth needs it. Give a plain value.`);
  }
  return value;
}

export function requireInteger(prop: string, value: number | undefined, min: number, max = 2 ** 31 - 1): void {
  if (value === undefined || hasToken(value)) return;
  if (!Number.isInteger(value) || value < min || value > max) {
    throw new InputError(`${prop} is ${JSON.stringify(value)}. Use a whole number from ${min} to ${max}.`);
  }
}
