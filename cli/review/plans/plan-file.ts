import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { messageOf, UserError } from "../../shared/errors";
import { Bytes } from "./bytes";
import { DEEPEST_NESTING, JsonSlice, MalformedJson } from "./json-slices";
import { type PlanContents, readPlan, REMEDY } from "./plan";

const LARGEST_MIB = 1024;
const BYTE_ORDER_MARK = "\ufeff";

export interface PlanFile {
  readonly stack: string;
  readonly path: string;
}

/** Each argument is `FILE` or `STACK=FILE`. A file names its stack, or its folder does when that tells them apart. */
export function namePlanFiles(files: readonly string[]): PlanFile[] {
  const stem = (path: string) => basename(path).replace(/(\.(tfplan|plan))?\.json$/i, "");
  const stems = files.map(stem);
  const named = files.map((path) => {
    const [, stack, rest] = /^([\w.-]+)=(.+)$/s.exec(path) ?? [];
    if (stack && rest && !statSync(path, { throwIfNoEntry: false })) return { stack, path: rest };
    const isShared = stems.indexOf(stem(path)) !== stems.lastIndexOf(stem(path));
    return { stack: path === "-" ? "plan" : isShared ? basename(dirname(resolve(path))) : stem(path), path };
  });
  const twice = named.find(({ stack }, index) => named.findIndex((other) => other.stack === stack) !== index);
  if (twice) throw new UserError(`Two plans would be called "${twice.stack}". Name each: --plan STACK=FILE.`);
  return named;
}

export function readPlanFile(path: string): PlanContents {
  const source = path === "-" ? "Standard input" : path;
  const file = path === "-" ? 0 : reading(source, () => openSync(path, "r"));
  try {
    return parsePlan(bytesOf(file, source), source);
  } finally {
    if (file !== 0) closeSync(file);
  }
}

function parsePlan(bytes: Bytes, source: string): PlanContents {
  const markLength = Buffer.byteLength(BYTE_ORDER_MARK);
  const start = bytes.text(0, markLength) === BYTE_ORDER_MARK ? markLength : 0;
  try {
    const members = new JsonSlice(bytes, start).members();
    return readPlan(source, {
      has: (key) => members.has(key),
      value(...path) {
        let slice = members.get(path[0] ?? "");
        for (const key of path.slice(1)) slice = slice?.members().get(key);
        return slice?.parse();
      },
      *items(key) {
        for (const item of members.get(key)?.items() ?? []) yield item.parse();
      },
    });
  } catch (error) {
    if (!(error instanceof MalformedJson)) throw error;
    throw new UserError(`${source} ${diagnose(bytes.text(start, start + 200, "latin1"), error)} ${REMEDY}`);
  }
}

function reading<T>(source: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new UserError(`Cannot read ${source}: ${messageOf(error)}`);
  }
}

function bytesOf(file: number, source: string): Bytes {
  const stats = fstatSync(file);
  // A pipe can be read only once.
  const bytes = stats.isFile()
    ? new Bytes(stats.size, (start, end) => {
        const window = Buffer.allocUnsafe(end - start);
        return window.subarray(0, readSync(file, window, 0, window.length, start));
      })
    : Bytes.of(reading(source, () => readFileSync(file)));
  if (bytes.length <= LARGEST_MIB * 2 ** 20) return bytes;
  throw new UserError(`${source} is larger than ${LARGEST_MIB} MiB. Split the stack, or plan a part with -target.`);
}

function diagnose(head: string, { problem, offset }: MalformedJson): string {
  if (head.trim() === "") return "is empty.";
  if (head.startsWith("PK")) return "is a binary plan.";
  if (head.slice(0, 4).includes("\0")) return "is not UTF-8; Windows PowerShell's > writes UTF-16.";
  if (/^\s*\{\s*"@level"/.test(head)) return "is the log of `terraform plan -json`, which has no values.";
  if (problem === "too-deep") return `is nested more than ${DEEPEST_NESTING} deep.`;
  if (problem === "truncated") return `is truncated: it ends in the middle, after ${offset} bytes.`;
  return /^\s*\{/.test(head) ? `is not valid JSON, near byte ${offset}.` : "is not a JSON object.";
}
