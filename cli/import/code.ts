import { isObject } from "../shared/json";

/** TypeScript that is printed as it is. Everything else in a value is data, and is quoted. */
export class Code {
  constructor(readonly print: (printer: Printer) => string) {}
}

export interface Printer {
  /** Notes that the program needs this export of the library. */
  use(name: string): string;
  variable(statement: Statement): string;
  stackId(namespace: string | undefined): string;
}

/** The order in which a stack's statements are printed, so that each name is declared before it is used. */
export const SECTIONS = [
  "scope",
  "config",
  "accounts",
  "workloads",
  "services",
  "rules",
  "manifests",
  "drift",
] as const;
export type Section = (typeof SECTIONS)[number];

export interface Statement {
  readonly section: Section;
  /** The words that name its variable, if other statements refer to it. */
  readonly words: readonly string[];
  value: Code;
  /** Whether it is printed only if something refers to it. */
  onlyIfUsed?: boolean;
  comment?: string;
}

/** A use of the variable that holds a statement's value. */
export class Reference extends Code {
  constructor(readonly statement: Statement) {
    super((printer) => printer.variable(statement));
  }
}

/** A template whose values are printed as expressions. */
export function code(text: TemplateStringsArray, ...values: readonly unknown[]): Code {
  return new Code((printer) => String.raw({ raw: text }, ...values.map((value) => print(value, printer))));
}

export const library = (name: string): Code => new Code((printer) => printer.use(name));

/** A call that leaves out the undefined arguments at its end. */
export function call(callee: Code, ...args: readonly unknown[]): Code {
  const given = args.slice(0, args.findLastIndex((value) => value !== undefined) + 1);
  return new Code((printer) => `${callee.print(printer)}(${given.map((value) => print(value, printer)).join(", ")})`);
}

/** Several lines are easier to read as a template, which can hold anything but control and separator characters. */
function printText(text: string): string {
  if (!/\n./s.test(text) || /[^\P{C}\n\t]|[\p{Zl}\p{Zp}]/u.test(text)) return JSON.stringify(text);
  return `\`${text.replace(/[\\`]|\$(?=\{)/g, "\\$&")}\``;
}

function printKey(key: string): string {
  // Anywhere but in brackets, `__proto__` would set the prototype.
  return key === "__proto__" ? '["__proto__"]' : JSON.stringify(key);
}

export function print(value: unknown, printer: Printer): string {
  if (value instanceof Code) return value.print(printer);
  if (typeof value === "string") return printText(value);
  if (Array.isArray(value)) return `[${value.map((item) => print(item, printer)).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? "undefined";
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${entries.map(([key, field]) => `${printKey(key)}: ${print(field, printer)}`).join(", ")}}`;
}
