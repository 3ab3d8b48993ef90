// A first deploy, synth included: Keelson in small stacks, beside hand-written bindings in one.
import { deepStrictEqual } from "node:assert";
import { availableParallelism } from "node:os";
import { privateControlPlane } from "../__tests__/support/control-plane";
import { type BenchOptions, format, measure, type Measurement, printTable } from "./measure";
import { APPLICATIONS_PER_STACK, CDKTF, OFFLINE, projectOf, type Tool } from "./support/contenders";

const AT_ONCE = availableParallelism();
const IN_EACH_STACK = "terraform -chdir={} init -no-color && terraform -chdir={} apply -auto-approve -no-color";

const COMMANDS = {
  "cdktf deploy": [...CDKTF, "deploy", "*", "--auto-approve", `--parallelism=${AT_ONCE}`, ...OFFLINE],
  "terraform apply": [
    "sh",
    "-c",
    `"$@" synth && ls -d cdktf.out/stacks/* | xargs -P ${AT_ONCE} -I{} sh -c '${IN_EACH_STACK}'`,
    "sh",
    ...CDKTF,
  ],
};

/** Each deploy gets a new control plane, so that none pays for another's objects. */
async function deploy(command: readonly string[], tool: Tool, count: number): Promise<Measurement> {
  const plane = await privateControlPlane();
  try {
    const project = projectOf(tool, plane, count, APPLICATIONS_PER_STACK);
    const result = await measure(command, { cwd: project.directory, env: { CI: "true" } });
    const workloads = await plane.kubectl(["get", "deployments,statefulsets", "--all-namespaces", "--output=name"]);
    deepStrictEqual(workloads.trim().split("\n").length, count);
    return result;
  } finally {
    await plane.stop();
  }
}

const cell = ({ seconds, peakMegabytes }: Measurement) =>
  `${format.seconds(seconds)}, ${format.megabytes(peakMegabytes)}`;

export async function run({ quick }: BenchOptions): Promise<void> {
  for (const [name, command] of Object.entries(COMMANDS).toReversed()) {
    const rows = [];
    for (const count of quick ? [10] : [100, 1000]) {
      const keelson = await deploy(command, "keelson", count);
      // cdktf's time for showing a plan grows faster than the plan, and for this one is past twenty minutes.
      const bindings = name === "cdktf deploy" && count > 100 ? undefined : await deploy(command, "bindings", count);
      rows.push({
        Applications: count,
        Stacks: Math.ceil(count / APPLICATIONS_PER_STACK),
        Keelson: cell(keelson),
        "Bindings, one stack": bindings ? cell(bindings) : "not run",
        "Speed-up": bindings ? format.ratio(bindings.seconds / keelson.seconds) : "",
      });
    }
    printTable(`First ${name} (one run each)`, rows);
  }
}
