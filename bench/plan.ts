// A plan of deployed applications, as Keelson declares them and as cdk8s-plus does through cdktf-cdk8s.
import { privateControlPlane, type PrivateControlPlane } from "../__tests__/support/control-plane";
import { succeeded } from "../__tests__/support/run";
import type { TerraformConfig } from "../cli/shared/project";
import { type BenchOptions, format, measure, printTable, sideBySide } from "./measure";
import { CDKTF, OFFLINE, projectOf, type Tool } from "./support/contenders";

async function deployed(tool: Tool, plane: PrivateControlPlane, count: number) {
  const project = projectOf(tool, plane, count);
  succeeded(await project.run([...CDKTF, "synth"]), "cdktf synth");
  const stack = project.stack("bench");
  await stack.init();
  // cdktf-cdk8s orders nothing, so the namespaces go first.
  const namespaces = Object.keys(stack.json<TerraformConfig>().resource?.["kubernetes_manifest"] ?? {}).filter((name) =>
    name.includes("-Namespace-"),
  );
  if (namespaces.length > 0)
    await stack.apply({ args: namespaces.map((name) => `-target=kubernetes_manifest.${name}`) });
  await measure(["terraform", "apply", "-auto-approve", "-input=false"], {
    cwd: stack.directory,
    env: { GOGC: "400" },
  });
  return {
    // With -detailed-exitcode, a plan that is not empty fails the benchmark.
    plan: () =>
      measure(["terraform", "plan", "-detailed-exitcode", "-input=false", "-no-color"], { cwd: stack.directory }),
    diff: () => measure([...CDKTF, "diff", "bench", ...OFFLINE], { cwd: project.directory, env: { CI: "true" } }),
  };
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const count = quick ? 10 : 100;
  const [ours, theirs] = [await privateControlPlane(), await privateControlPlane()];
  try {
    const contenders = {
      keelson: await deployed("keelson", ours, count),
      cdk8s: await deployed("cdk8s", theirs, count),
    };
    const rows = [];
    for (const [command, key] of [
      ["terraform plan", "plan"],
      ["cdktf diff", "diff"],
    ] as const) {
      const runs = { keelson: contenders.keelson[key], cdk8s: contenders.cdk8s[key] };
      const { keelson, cdk8s } = await sideBySide(runs, { rounds: 1, warmUp: false });
      rows.push({
        Command: command,
        Keelson: format.seconds(keelson.seconds),
        "cdk8s-plus": format.seconds(cdk8s.seconds),
        "Speed-up": format.ratio(cdk8s.seconds / keelson.seconds),
        "Keelson, memory": format.megabytes(keelson.peakMegabytes),
        "cdk8s-plus, memory": format.megabytes(cdk8s.peakMegabytes),
      });
    }
    printTable(`Plan of ${count} deployed applications in one stack (one run each)`, rows);
  } finally {
    await Promise.all([ours.stop(), theirs.stop()]);
  }
}
