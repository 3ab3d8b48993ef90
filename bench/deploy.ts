// A first `cdktf deploy`, synth included: Keelson in small stacks, beside hand-written bindings in one.
import { deepStrictEqual } from "node:assert";
import { availableParallelism } from "node:os";
import { privateControlPlane } from "../__tests__/support/control-plane";
import { type BenchOptions, format, measure, type Measurement, printTable } from "./measure";
import { APPLICATIONS_PER_STACK, CDKTF, OFFLINE, projectOf, type Tool } from "./support/contenders";

/** Each deploy gets a new control plane, so that none pays for another's objects. */
async function deploy(tool: Tool, count: number): Promise<Measurement> {
  const plane = await privateControlPlane();
  try {
    const project = projectOf(tool, plane, count, APPLICATIONS_PER_STACK);
    const command = [...CDKTF, "deploy", "*", "--auto-approve", `--parallelism=${availableParallelism()}`, ...OFFLINE];
    const result = await measure(command, { cwd: project.directory, env: { CI: "true" } });
    const workloads = await plane.kubectl(["get", "deployments,statefulsets", "--all-namespaces", "--output=name"]);
    deepStrictEqual(workloads.trim().split("\n").length, count);
    return result;
  } finally {
    await plane.stop();
  }
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const rows = [];
  for (const count of quick ? [10] : [100, 1000]) {
    const [keelson, bindings] = [await deploy("keelson", count), await deploy("bindings", count)];
    rows.push({
      Applications: count,
      Stacks: Math.ceil(count / APPLICATIONS_PER_STACK),
      Keelson: format.seconds(keelson.seconds),
      "Bindings, one stack": format.seconds(bindings.seconds),
      "Speed-up": format.ratio(bindings.seconds / keelson.seconds),
      "Keelson, memory": format.megabytes(keelson.peakMegabytes),
      "Bindings, memory": format.megabytes(bindings.peakMegabytes),
    });
  }
  printTable("First deploy (one run each)", rows);
}
