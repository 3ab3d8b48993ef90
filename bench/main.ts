// Each bench/<topic>.ts exports `async function run(options: BenchOptions)`. It runs in the tests' surroundings,
// so it may use the control plane, projects and scratch folders of __tests__/support. Shared code is in support/.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { parse } from "node:path";
import { Argument, Command } from "commander";
import setUp from "../__tests__/support/global-setup";
import { describeFailure } from "../cli/shared/errors";
import type { BenchOptions } from "./measure";

const TOPICS = readdirSync(__dirname)
  .map((file) => parse(file))
  .filter(({ name, ext }) => ext === ".js" && name !== "main" && name !== "measure")
  .map(({ name }) => name);

async function runTopics(topics: readonly string[], options: BenchOptions): Promise<void> {
  setUp();
  const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, Node ${process.version}`);
  for (const topic of topics.length > 0 ? topics : TOPICS) {
    process.stderr.write(`Measuring ${topic}…\n`);
    try {
      await require(`./${topic}.js`).run(options);
    } catch (error) {
      process.stderr.write(`The ${topic} benchmark failed: ${describeFailure(error)}\n`);
      process.exitCode = 1;
    }
  }
}

void new Command("npm run bench --")
  .addArgument(new Argument("[topics...]", "what to measure; everything if none is given").choices(TOPICS))
  .option("--quick", "small sizes and few rounds, to see that the benchmarks work", false)
  .action(runTopics)
  .parseAsync();
