// Synth of the same objects by Keelson and by cdk8s-plus through cdktf-cdk8s: whole processes, compiled JavaScript.
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory } from "../__tests__/support/scratch";
import { objectFromConfig } from "../cli/shared/kubernetes-object";
import type { TerraformConfig } from "../cli/shared/project";
import { type BenchOptions, format, measure, printTable, sideBySide } from "./measure";

function objectsIn(project: string): string[] {
  const file = join(project, "cdktf.out", "stacks", "bench", "cdk.tf.json");
  const { resource = {} }: TerraformConfig = JSON.parse(readFileSync(file, "utf8"));
  return Object.entries(resource)
    .flatMap(([type, blocks]) => Object.values(blocks).flatMap((block) => objectFromConfig(type, block) ?? []))
    .map(({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`)
    .toSorted();
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const projects = { keelson: scratchDirectory("keelson"), cdk8s: scratchDirectory("cdk8s") };
  const rows = [];
  for (const count of quick ? [10] : [10, 100, 1000]) {
    const synth = (tool: keyof typeof projects) => () =>
      measure([process.execPath, join(__dirname, "support", `synth-${tool}.js`), String(count)], {
        cwd: projects[tool],
      });
    const { keelson, cdk8s } = await sideBySide(
      { keelson: synth("keelson"), cdk8s: synth("cdk8s") },
      { rounds: quick ? 1 : 5 },
    );
    const objects = objectsIn(projects.keelson);
    deepStrictEqual(objects, objectsIn(projects.cdk8s), "The two programs must declare the same objects.");
    rows.push({
      Applications: count,
      Objects: objects.length,
      Keelson: format.seconds(keelson.seconds),
      "cdk8s-plus": format.seconds(cdk8s.seconds),
      "Speed-up": format.ratio(cdk8s.seconds / keelson.seconds),
      "Keelson, memory": format.megabytes(keelson.peakMegabytes),
      "cdk8s-plus, memory": format.megabytes(cdk8s.peakMegabytes),
    });
  }
  printTable("Synth (medians)", rows);
}
