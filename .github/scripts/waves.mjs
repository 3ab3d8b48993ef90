// Prints `waves=[[…], …]`: the project's stacks, each in the first wave after all that it depends on.
// Its argument is the number of waves that the workflow has jobs for.
import { createRequire } from "node:module";

/** @type {typeof import("../../cli/shared/project.js")} */
const { loadProject } = createRequire(import.meta.url)("../../dist/cli/shared/project.js");

/** @type {string[][]} */
const waves = [];
/** @type {Map<string, number>} */
const depths = new Map();
for (const { name, dependencies } of (await loadProject()).stacks) {
  const depth = Math.max(-1, ...dependencies.map((upstream) => depths.get(upstream.name) ?? 0)) + 1;
  depths.set(name, depth);
  (waves[depth] ??= []).push(name);
}
if (waves.length > Number(process.argv[2])) {
  console.error(`The stacks need ${waves.length} waves. Add jobs to .github/workflows/deploy-environment.yml.`);
  process.exit(1);
}
console.log(`waves=${JSON.stringify(waves)}`);
