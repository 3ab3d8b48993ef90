import { InputError } from "./errors";
import { firstRepeated } from "./plain-data";

/** `use` completes the sentence "Use …". */
export function checkPattern(prop: string, value: string, pattern: RegExp, use: string): string {
  if (typeof value === "string" && pattern.test(value)) return value;
  throw new InputError(`${prop} is ${JSON.stringify(value)}. Use ${use}.`);
}

export function checkChoice<T extends string>(prop: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  throw new InputError(`${prop} is ${JSON.stringify(value)}. Use one of: ${choices.join(", ")}.`);
}

export function checkDistinct(what: string, values: readonly string[]): void {
  const twice = firstRepeated(values);
  if (twice !== undefined) throw new InputError(`${what} "${twice}" is given twice. Remove or change one.`);
}

/** For a list that must not be empty, often because that would match everything. */
export function checkList<T>(prop: string, items: readonly T[] | undefined, most = Infinity): readonly T[] {
  if (!items?.length) throw new InputError(`${prop} is empty. Give at least one.`);
  if (items.length > most) throw new InputError(`${prop} has ${items.length} entries. Use at most ${most}.`);
  return items;
}
