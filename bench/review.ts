import { closeSync, openSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { privateControlPlane } from "../__tests__/support/control-plane";
import { builtCommand } from "../__tests__/support/project";
import { Repository } from "../__tests__/support/repository";
import { gate } from "../cli/shared/concurrency";
import { RUNS_AT_ONCE } from "../cli/shared/terraform";
import { type BenchOptions, format, measure, printTable, sideBySide } from "./measure";

interface Plan {
  readonly resource_changes: readonly { readonly change: { readonly actions: readonly string[] } }[];
}

/** `bumped` is how many applications, from the first, get a new image and a new setting. */
function program(cluster: object, stacks: number, size: number, bumped: number): string {
  return `
    const { App } = require("cdktf");
    const { KubernetesStack } = require("keelson");
    const { applications } = require(${JSON.stringify(join(__dirname, "support", "applications.js"))});
    const { defineApplications } = require(${JSON.stringify(join(__dirname, "support", "keelson-applications.js"))});
    const app = new App();
    const props = { cluster: ${JSON.stringify(cluster)}, backend: { kind: "local", directory: ".state" }, waitForReady: false };
    const all = applications(${stacks * size}).map((each, index) => ({
      ...each,
      team: "team-" + Math.floor(index / ${size}),
      ...(index < ${bumped} && { image: each.image + "-next", files: { ...each.files, "next.conf": "on" } }),
    }));
    defineApplications(all, (team) => new KubernetesStack(app, team, props));
    app.synth();`;
}

/** Writes a real plan with all its lists repeated under other names, until it has `wanted` changes. */
function writeLargePlan(path: string, plan: Plan, wanted: number): number {
  const changes = plan.resource_changes.filter(({ change }) => change.actions[0] !== "no-op").length;
  const copies = Math.ceil(wanted / changes);
  const lists: string[] = [];
  const frame = JSON.stringify(plan, (key, value: unknown) => {
    const isResourceList = /^resource(s|_changes|_drift)$/.test(key) && JSON.stringify(value).startsWith('[{"address"');
    return isResourceList ? `@list-${lists.push(JSON.stringify(value).slice(1, -1))}` : value;
  });
  const file = openSync(path, "w");
  for (const [index, piece] of frame.split(/"@list-\d+"/).entries()) {
    writeSync(file, piece);
    const list = lists[index];
    for (let copy = 0; list !== undefined && copy < copies; copy++) {
      writeSync(
        file,
        `${copy === 0 ? "[" : ","}${list.replaceAll("team-0", `team-${copy}`)}${copy === copies - 1 ? "]" : ""}`,
      );
    }
  }
  closeSync(file);
  return copies * changes;
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const [stacks, size, changes, rounds] = quick ? [3, 4, 1000, 1] : [20, 25, 10_000, 3];
  const names = Array.from({ length: stacks }, (_, index) => `team-${index}`);
  const plane = await privateControlPlane();
  try {
    const repository = await Repository.create(program(plane.cluster, stacks, size, 0));
    const cwd = repository.directory;
    const keelson = [process.execPath, await builtCommand(), "review"];
    await repository.deploy();
    const creation = await repository.stack("team-0").plan();
    const limit = gate(RUNS_AT_ONCE);
    await Promise.all(names.map((name) => limit(() => repository.stack(name).apply())));

    await repository.program(program(plane.cluster, stacks, size, 1));
    const planEach = `xargs -P ${RUNS_AT_ONCE} -I{} terraform -chdir=cdktf.out/stacks/{} plan -input=false -lock=false`;
    const { review, everything } = await sideBySide(
      {
        async review() {
          const result = await measure([...keelson, "--base", "main"], { cwd });
          if (!result.stdout.includes(`Planned 1 of ${stacks} stacks`)) throw new Error(result.stdout);
          return result;
        },
        everything: () => measure(["sh", "-c", `node main.js && ls cdktf.out/stacks | ${planEach}`], { cwd }),
      },
      { rounds },
    );
    printTable(`Review of ${stacks} deployed stacks of ${size} applications, one changed (goal: 5x)`, [
      {
        "keelson review": format.seconds(review.seconds),
        [`Synth, and terraform plan of each, ${RUNS_AT_ONCE} at once`]: format.seconds(everything.seconds),
        Faster: format.ratio(everything.seconds / review.seconds),
        "In CPU time": format.ratio(everything.cpuSeconds / review.cpuSeconds),
      },
    ]);

    await repository.program(program(plane.cluster, stacks, size, size));
    await repository.deploy();
    const rows = [];
    for (const [kind, plan] of [
      ["Creates", creation],
      ["Updates", await repository.stack("team-0").plan()],
    ] as const) {
      const path = repository.path("cdktf.out", `${kind}.json`);
      const amount = writeLargePlan(path, plan as Plan, changes);
      const command = [...keelson, "--plan", path, "--output", `${path}.md`];
      const { render } = await sideBySide({ render: () => measure(command, { cwd }) }, { rounds });
      rows.push({
        Plan: `${kind}, ${amount}`,
        File: format.megabytes(statSync(path).size / 2 ** 20),
        Time: format.seconds(render.seconds),
        "CPU time": format.seconds(render.cpuSeconds),
        Memory: format.megabytes(render.peakMegabytes),
      });
    }
    printTable("Report from a large plan file (goal: 10,000 changes in 2 s and 500 MB)", rows);
  } finally {
    await plane.stop();
  }
}
