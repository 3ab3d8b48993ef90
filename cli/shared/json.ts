import { readFileSync } from "node:fs";
import { messageOf, UserError } from "./errors";

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A file's text with no byte order mark, or undefined when there is no such file. */
export function readTextIfPresent(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** The parser's own message can quote the text, which may be a state file, so only the position is passed on. */
export function parseJsonObject<T>(text: string, source: string, remedy: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const position = /at position \d+/.exec(messageOf(error))?.[0];
    throw new UserError(`${source} is not valid JSON in UTF-8${position ? ` (${position})` : ""}. ${remedy}`);
  }
  if (!isObject(value)) throw new UserError(`${source} does not hold a JSON object. ${remedy}`);
  return value as T;
}

export function readJsonIfPresent<T>(path: string, remedy: string): T | undefined {
  const text = readTextIfPresent(path);
  return text === undefined ? undefined : parseJsonObject<T>(text, path, remedy);
}
