// One project as `cdktf init` makes it, which then moves to cdktn by the commands of docs/cdktn.md.
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { echoChart, filesUnder, NPM_SETTINGS, synthesizedExamples, tarball } from "../support/fixtures";
import { needs, describeWith } from "../support/requirements";
import { output, run } from "../support/run";
import { REPOSITORY, scratchDirectory } from "../support/scratch";

const TEMPLATE = join(REPOSITORY, "node_modules", "cdktf-cli", "bundle", "templates", "typescript");

/** The examples need the AWS and Google bindings, so they run in the repository, on this project's cdktf. */
const PRELOAD = `
const Module = require("node:module");
const replaced = new Map(["cdktf", "constructs"].map((name) => [name, require.resolve(name)]));
const { _resolveFilename } = Module;
Module._resolveFilename = (name, ...rest) => replaced.get(name) ?? _resolveFilename(name, ...rest);
`;

/** Every synthesized file. Terraform's JSON is parsed, as its spacing differs, and its version is set apart. */
function synthesized(stacks: string): { versions: string[]; files: Record<string, unknown> } {
  const versions = new Set<string>();
  const files = Object.entries(filesUnder(stacks)).map(([path, text]) => {
    if (basename(path) !== "cdk.tf.json") return [path, text];
    const config = JSON.parse(text);
    versions.add(config["//"].metadata.version);
    delete config["//"].metadata.version;
    return [dirname(path), config];
  });
  return { versions: [...versions], files: Object.fromEntries(files) };
}

function expectSameTerraform(withCdktf: string, withCdktn: string): void {
  const [before, after] = [synthesized(withCdktf), synthesized(withCdktn)];
  expect([before.versions, after.versions]).toEqual([["0.21.0"], ["0.24.0"]]);
  expect(after.files).toEqual(before.files);
}

describeWith([needs.programs("npm")], "a project with TypeScript 5 and no AWS or Google package", () => {
  let cwd: string;
  let typeErrors: string;

  beforeAll(async () => {
    cwd = scratchDirectory("customer", {
      "package.json": JSON.stringify({ name: "customer", private: true }),
      "tsconfig.json": readFileSync(join(TEMPLATE, "tsconfig.json"), "utf8"),
      "main.ts": readFileSync(join(__dirname, "program.ts"), "utf8"),
      "others.ts": 'export * as addons from "keelson/addons";\nexport * as bareMetal from "keelson/bare-metal";\n',
      "preload.js": PRELOAD,
      ...echoChart("charts/cache"),
    });
    const options = { cwd, env: NPM_SETTINGS };
    const synth = (outdir: string) => output([process.execPath, "main.js"], { cwd, env: { CDKTF_OUTDIR: outdir } });

    await output(["npm", "install", await tarball(), "cdktf@0.21.0", "typescript@5.9.3", "@types/node@20"], options);
    // The template skips the check of declaration files, which would turn a type that is missing into `any`.
    typeErrors = (await run(["npx", "tsc", "--skipLibCheck", "false", "--noEmitOnError", "false"], options)).output;
    await synth("before");

    const [, move = ""] = /```sh\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, "docs", "cdktn.md"), "utf8")) ?? [];
    await output(["sh", "-ec", move], options);
    await synth("after");
  }, 900_000);

  test("type-checks against the published declarations", () => {
    expect(typeErrors.split("\n").filter((line) => line.includes("error"))).toEqual([]);
  });

  test("gives the same Terraform after the move to cdktn", () => {
    expectSameTerraform(join(cwd, "before", "stacks"), join(cwd, "after", "stacks"));
  });

  test("has a cdktn that gives the same Terraform for every example environment", async () => {
    expectSameTerraform(await synthesizedExamples(), await synthesizedExamples(["--require", join(cwd, "preload.js")]));
  });
});
