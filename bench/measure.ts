import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { text } from "node:stream/consumers";

/** What each `bench/<topic>.ts` receives in its exported `async function run(options)`. */
export interface BenchOptions {
  /** Small sizes and few rounds: shows that the benchmark works, not how fast the product is. */
  readonly quick: boolean;
}

export interface Measurement {
  readonly seconds: number;
  /** Of the command and the children that it waited for. NaN outside Linux. */
  readonly cpuSeconds: number;
  /** The highest sum of resident memory over the command and its descendants. NaN outside Linux. */
  readonly peakMegabytes: number;
}

export interface MeasureOptions {
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** Any other exit status is an error, so that a quick failure never counts as a quick run. @default [0] */
  readonly statuses?: readonly number[];
}

const SAMPLE_MILLISECONDS = 10;
const WORTH_A_LINE_SECONDS = 5;
const TICKS_PER_SECOND = 100;

/** A process can end between two reads. */
function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const proc = (path: string) => orElse(() => readFileSync(`/proc/${path}`, "utf8"), "");

function kilobytes(pid: string, field: "VmRSS" | "VmHWM"): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(proc(`${pid}/status`))?.[1] ?? 0);
}

function family(pid: string): string[] {
  const threads = orElse(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads.flatMap((thread) => proc(`${pid}/task/${thread}/children`).split(" ").filter(Boolean));
  return [pid, ...children.flatMap(family)];
}

function childCpuSeconds(): number {
  const fields = proc("self/stat").split(") ").at(-1)?.split(" ") ?? [];
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

/** Runs a command once. */
export async function measure(
  command: readonly string[],
  { cwd, env, statuses = [0] }: MeasureOptions = {},
): Promise<Measurement & { readonly stdout: string }> {
  const [program = "", ...args] = command;
  const cpuBefore = childCpuSeconds();
  const start = performance.now();
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let peak = 0;
  const sampler = setInterval(() => {
    const pids = family(String(child.pid));
    const together = pids.reduce((sum, pid) => sum + kilobytes(pid, "VmRSS"), 0);
    // The kernel's high-water mark catches a single process's peak between two samples.
    peak = Math.max(peak, together, ...pids.map((pid) => kilobytes(pid, "VmHWM")));
  }, SAMPLE_MILLISECONDS);
  try {
    const [[status], stdout, stderr] = await Promise.all([
      once(child, "close"),
      text(child.stdout),
      text(child.stderr),
    ]);
    const seconds = (performance.now() - start) / 1000;
    if (!statuses.includes(status))
      throw new Error(`${command.join(" ")} ended with ${status}:\n${(stdout + stderr).slice(-4000)}`);
    if (seconds > WORTH_A_LINE_SECONDS) {
      process.stderr.write(`  ${format.seconds(seconds)}: ${command.map((word) => basename(word)).join(" ")}\n`);
    }
    return { seconds, cpuSeconds: childCpuSeconds() - cpuBefore, peakMegabytes: peak / 1024 || NaN, stdout };
  } finally {
    clearInterval(sampler);
  }
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** The medians of each contender. They take turns, so that a change in the machine's load falls on all alike. */
export async function sideBySide<Name extends string>(
  contenders: Readonly<Record<Name, () => Promise<Measurement>>>,
  { rounds, warmUp = true }: { readonly rounds: number; readonly warmUp?: boolean },
): Promise<Record<Name, Measurement>> {
  const entries = Object.entries<() => Promise<Measurement>>(contenders).map(([name, runOnce]) => ({
    name,
    runOnce,
    runs: [] as Measurement[],
  }));
  if (warmUp) for (const { runOnce } of entries) await runOnce();
  for (let round = 0; round < rounds; round++) {
    for (const { runOnce, runs } of entries) runs.push(await runOnce());
  }
  const medians = entries.map(({ name, runs }) => {
    const of = (field: keyof Measurement) => median(runs.map((run) => run[field]));
    return [name, { seconds: of("seconds"), cpuSeconds: of("cpuSeconds"), peakMegabytes: of("peakMegabytes") }];
  });
  return Object.fromEntries(medians);
}

export const format = {
  seconds: (value: number) => `${value.toFixed(2)} s`,
  megabytes: (value: number) => (Number.isNaN(value) ? "n/a" : `${value.toFixed(0)} MB`),
  ratio: (value: number) => `${value.toFixed(1)}x`,
};

/** Prints a Markdown table whose columns are the first row's keys. */
export function printTable(title: string, rows: readonly Readonly<Record<string, string | number>>[]): void {
  const columns = Object.keys(rows[0] ?? {});
  const body = rows.map((row) => columns.map((column) => String(row[column] ?? "")));
  const widths = columns.map((column, index) => Math.max(column.length, ...body.map((row) => row[index]?.length ?? 0)));
  const line = (cells: readonly string[]) => `| ${cells.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log([`\n${title}\n`, ...[columns, rule, ...body].map(line)].join("\n"));
}
