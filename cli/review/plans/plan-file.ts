import { readFileSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { messageOf, UserError } from "../../shared/errors";
import { DEEPEST_NESTING, JsonSlice, MalformedJson } from "./json-slices";
import { type PlanContents, readPlan, REMEDY } from "./plan";

const LARGEST_MIB = 1024;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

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
  const bytes = readBytes(path, source);
  const start = bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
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
    throw new UserError(`${source} ${diagnose(bytes.subarray(start), error)} ${REMEDY}`);
  }
}

function readBytes(path: string, source: string): Buffer {
  try {
    if (path === "-" || statSync(path).size <= LARGEST_MIB * 2 ** 20) return readFileSync(path === "-" ? 0 : path);
  } catch (error) {
    throw new UserError(`Cannot read ${source}: ${messageOf(error)}`);
  }
  throw new UserError(`${source} is larger than ${LARGEST_MIB} MiB. Split the stack, or plan a part with -target.`);
}

function diagnose(bytes: Buffer, { problem, offset }: MalformedJson): string {
  const head = bytes.toString("latin1", 0, 200);
  if (head.trim() === "") return "is empty.";
  if (head.startsWith("PK")) return "is a binary plan.";
  if (head.slice(0, 4).includes("\0")) return "is not UTF-8; Windows PowerShell's > writes UTF-16.";
  if (/^\s*\{\s*"@level"/.test(head)) return "is the log of `terraform plan -json`, which has no values.";
  if (problem === "too-deep") return `is nested more than ${DEEPEST_NESTING} deep.`;
  if (problem === "truncated") return `is truncated: it ends in the middle, after ${offset} bytes.`;
  return /^\s*\{/.test(head) ? `is not valid JSON, near byte ${offset}.` : "is not a JSON object.";
}
