const { readFileSync } = require("node:fs");
const Sequencer = require("@jest/test-sequencer").default;

/** @type {[RegExp, number][]} Calls that start real programs, with a rough cost in seconds. */
const COSTS = [
  [/support\/node\b/g, 90],
  [/support\/isolated-network\b/g, 60],
  [/"npm"/g, 15],
  [/\.(apply|tryApply|destroy|plan|expectEmptyPlan|keelson)\(/g, 3],
];

/** @param {string} path */
function estimatedSeconds(path) {
  const source = readFileSync(path, "utf8");
  return COSTS.reduce((sum, [call, seconds]) => sum + (source.match(call)?.length ?? 0) * seconds, 0);
}

/**
 * Longest files first, so that no worker is left alone with a long one at the end. Jest knows durations only from
 * an earlier run, and a fresh machine has had none.
 */
module.exports = class LongestFirst extends Sequencer {
  /** @param {import("@jest/test-result").Test[]} tests */
  sort(tests) {
    const seconds = new Map(tests.map(({ path }) => [path, estimatedSeconds(path)]));
    return tests.toSorted((a, b) => (seconds.get(b.path) ?? 0) - (seconds.get(a.path) ?? 0));
  }
};
