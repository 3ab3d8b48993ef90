const { readFileSync } = require("node:fs");

// Jest cannot require() an ES module, so those packages go through the compiler with our own code.
const { packages } = JSON.parse(readFileSync(`${__dirname}/package-lock.json`, "utf8"));
const esModules = Object.keys(packages)
  .filter((path) => path !== "" && !packages[path].dev && !packages[path].optional)
  .filter((path) => JSON.parse(readFileSync(`${__dirname}/${path}/package.json`, "utf8")).type === "module")
  .map((path) => path.split("node_modules/").at(-1));

module.exports = {
  roots: ["<rootDir>/__tests__", "<rootDir>/constructs", "<rootDir>/cli", "<rootDir>/stacks"],
  testMatch: ["<rootDir>/__tests__/**/*.test.ts"],
  transform: { "\\.[jt]s$": ["@swc/jest", { jsc: { target: "es2022" } }] },
  transformIgnorePatterns: [`/node_modules/(?!(${esModules.join("|")})/)`],
  moduleNameMapper: {
    "^keelson$": "<rootDir>/constructs/index.ts",
    "^keelson/package.json$": "<rootDir>/package.json",
    "^keelson/(.+)$": "<rootDir>/constructs/$1/index.ts",
  },
  globalSetup: "<rootDir>/__tests__/support/global-setup.ts",
  testSequencer: "<rootDir>/__tests__/support/sequencer.js",
  // A missing snapshot fails, instead of being written. `-u` still writes it.
  ci: true,
  maxWorkers: 2,
  workerIdleMemoryLimit: "2GB",
  testTimeout: 300_000,
};
