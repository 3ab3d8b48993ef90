import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { loadProject, selectStacks, upstreamOf } from "../../../cli/shared/project";
import { scratchDirectory } from "../../support/scratch";

const stack = (name: string, ...dependencies: string[]) => ({
  name,
  constructPath: `env/${name}`,
  workingDirectory: `stacks/${name}`,
  synthesizedStackPath: `stacks/${name}/cdk.tf.json`,
  dependencies: dependencies.map((other) => `env/${other}`),
});
const STACKS = { app: stack("dev-app", "dev-platform"), platform: stack("dev-platform", "base"), base: stack("base") };

/** A project whose app records its environment and copies a manifest into place. */
function project(settings: object = {}, stacks: object = STACKS): string {
  const app = 'mkdir -p "$CDKTF_OUTDIR" && env > env.txt && cp manifest.json "$CDKTF_OUTDIR"';
  return scratchDirectory("project", {
    // As an editor on Windows saves it.
    "cdktf.json": `\ufeff${JSON.stringify({ app, ...settings }, null, 2).replaceAll("\n", "\r\n")}`,
    "manifest.json": JSON.stringify({ stacks }),
    "deep/er/file": "",
  });
}

test("the app runs at the project's root, with its output folder and context", async () => {
  const root = project({ output: "out", context: { team: "shop" } });
  expect(await loadProject({ directory: join(root, "deep", "er") })).toMatchObject({ root, outdir: join(root, "out") });
  expect(readFileSync(join(root, "env.txt"), "utf8")).toContain('CDKTF_CONTEXT_JSON={"team":"shop"');
});

test("stacks are selected by name or glob, upstream first, and a pattern that matches none is an error", async () => {
  const loaded = await loadProject({ directory: project() });
  const names = (...patterns: string[]) => selectStacks(loaded, patterns).map(({ name }) => name);
  expect(names()).toEqual(["base", "dev-platform", "dev-app"]);
  expect(names("dev-*", "dev-app")).toEqual(["dev-platform", "dev-app"]);
  expect(() => names("base", "prod-*")).toThrow(
    'No stack matches "prod-*". The stacks are: base, dev-platform, dev-app.',
  );
  expect(selectStacks(loaded, ["dev-app"]).flatMap(upstreamOf)).toMatchObject([
    { name: "base" },
    { name: "dev-platform" },
  ]);
});

test("an app that fails, writes nothing or reports an error never passes for the last good one", async () => {
  const stale = (app: string) =>
    loadProject({
      directory: scratchDirectory("project", {
        "cdktf.json": JSON.stringify({ app }),
        "cdktf.out/manifest.json": "{}",
      }),
    });
  await expect(stale("echo broken >&2; exit 3")).rejects.toThrow(/Synthesis failed.*\nbroken/);
  await expect(stale("true")).rejects.toThrow("must call app.synth()");
  const annotations = [{ constructPath: "env/base", level: "@cdktf/error", message: "No." }];
  await expect(loadProject({ directory: project({}, { base: { ...stack("base"), annotations } }) })).rejects.toThrow(
    "[env/base] No.",
  );
  await expect(loadProject({ directory: project(), skipSynth: true })).rejects.toThrow("without --skip-synth");
});
