// `keelson drift --skip-synth` beside `terraform plan -refresh-only`, on one state, with the controllers running.
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { KubernetesStack } from "keelson";
import { type ControlPlane, privateControlPlane } from "../__tests__/support/control-plane";
import { builtCommand, Project } from "../__tests__/support/project";
import { eventually } from "../__tests__/support/run";
import type { StackReport } from "../cli/drift/findings";
import { cached } from "../cli/shared/collections";
import { gate } from "../cli/shared/concurrency";
import { type BenchOptions, format, measure, printTable, sideBySide } from "./measure";
import { type Application, applications } from "./support/applications";
import { APPLICATIONS_PER_STACK } from "./support/contenders";
import { defineApplications } from "./support/keelson-applications";

/** Edits one object in a hundred, of several kinds, and gives their names. */
async function editOnePercent(plane: ControlPlane, all: readonly Application[], objects: number): Promise<string[]> {
  const count = Math.ceil(objects / 100);
  const edited: string[] = [];
  for (let index = 0; index < count; index++) {
    const { name, team, stateful } = all[Math.floor(((index + 0.5) * all.length) / count)] as Application;
    const edits = [
      [`${stateful ? "StatefulSet" : "Deployment"}/${name}`, ["set", "image"], `${name}=registry.example.com/other:1`],
      [`ConfigMap/${name}-files`, ["patch"], '--patch={"data":{"part-0.conf":"edited"}}'],
      [`Service/${name}`, ["label"], "edited=yes"],
    ] as const;
    const [object, verb, argument] = edits[index % edits.length] ?? edits[0];
    await plane.kubectl(["--namespace", team, ...verb, object, argument]);
    edited.push(object);
  }
  return edited.toSorted();
}

/** A backlog in the controllers would take the processor from whichever contender ran first. */
function controllersCaughtUp(plane: ControlPlane, all: readonly Application[]): Promise<void> {
  return eventually(async () => {
    const template = "--output=jsonpath={.items[*].status.replicas}";
    const counts = await plane.kubectl(["get", "deployments,statefulsets", "--all-namespaces", template]);
    deepStrictEqual(counts.split(" ").filter(Boolean).length, all.length);
  }, 1800);
}

interface StateFile {
  readonly resources: readonly { readonly type: string; readonly name: string; readonly instances: unknown[] }[];
}

/** One stack with all the applications. They are deployed in small ones, which takes minutes less, and the states joined. */
async function deployAsOneStack(plane: ControlPlane, all: readonly Application[]): Promise<Project> {
  const project = new Project();
  const props = {
    cluster: plane.cluster,
    backend: { kind: "local", directory: ".state" },
    waitForReady: false,
  } as const;
  const parts = project.synth((app) =>
    Array.from({ length: Math.ceil(all.length / APPLICATIONS_PER_STACK) }, (_, index) => {
      const stack = new KubernetesStack(app, `part-${index}`, props);
      defineApplications(all.slice(index * APPLICATIONS_PER_STACK, (index + 1) * APPLICATIONS_PER_STACK), () => stack);
      return project.stack(stack.node.id);
    }),
  );
  const limit = gate(availableParallelism());
  await Promise.all(parts.map((part) => limit(() => part.apply())));

  const states = parts.map(({ name }): StateFile =>
    JSON.parse(readFileSync(project.path(".state", `${name}.tfstate`), "utf8")),
  );
  const joined = new Map<string, StateFile["resources"][number]>();
  for (const resource of states.flatMap(({ resources }) => resources)) {
    cached(joined, `${resource.type}.${resource.name}`, () => ({ ...resource, instances: [] })).instances.push(
      ...resource.instances,
    );
  }
  const state = { ...states[0], resources: [...joined.values()], check_results: null };
  project.write({ ".state/bench.tfstate": JSON.stringify(state, null, 2) });
  project.synth((app) => {
    const stack = new KubernetesStack(app, "bench", props);
    defineApplications(all, () => stack);
  });
  await project.stack("bench").init();
  return project;
}

async function measureSize(plane: ControlPlane, count: number, rounds: number) {
  const all = applications(count);
  const project = await deployAsOneStack(plane, all);
  const stack = project.stack("bench");
  await controllersCaughtUp(plane, all);

  const command = [process.execPath, await builtCommand(), "drift", "--skip-synth", "--json"];
  let objects = 0;
  const compare = async (edited: readonly string[]) => {
    const { drift, plan } = await sideBySide(
      {
        async drift() {
          const result = await measure(command, { cwd: project.directory, statuses: [edited.length > 0 ? 2 : 0] });
          const [report] = (JSON.parse(result.stdout) as { stacks: StackReport[] }).stacks;
          deepStrictEqual(report?.findings.map(({ kind, name }) => `${kind}/${name}`).toSorted(), edited);
          objects = report?.checked ?? 0;
          return result;
        },
        plan: () =>
          measure(["terraform", "plan", "-refresh-only", "-input=false", "-no-color"], { cwd: stack.directory }),
      },
      { rounds, warmUp: rounds > 1 },
    );
    return {
      Applications: count,
      Objects: objects,
      Edited: edited.length,
      "keelson drift": format.seconds(drift.seconds),
      "terraform plan -refresh-only": format.seconds(plan.seconds),
      "Speed-up": format.ratio(plan.seconds / drift.seconds),
      "Drift, memory": format.megabytes(drift.peakMegabytes),
      "Terraform, memory": format.megabytes(plan.peakMegabytes),
    };
  };
  return [await compare([]), await compare(await editOnePercent(plane, all, objects))];
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const rows = [];
  for (const count of quick ? [10] : [100, 1000]) {
    const plane = await privateControlPlane();
    try {
      rows.push(...(await measureSize(plane, count, quick || count > 100 ? 1 : 3)));
    } finally {
      await plane.stop();
    }
  }
  printTable("Drift (medians of three at 100, one run at 1,000; memory includes kubectl and the providers)", rows);
}
