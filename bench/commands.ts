// Each command as a user calls it, synth included, on a usual project and on one ten times as large.
import { privateControlPlane } from "../__tests__/support/control-plane";
import { builtCommand } from "../__tests__/support/project";
import { type BenchOptions, format, measure, printTable } from "./measure";
import { APPLICATIONS_PER_STACK, CDKTF, OFFLINE, projectOf } from "./support/contenders";
import { timing } from "./support/timings";

const COMMANDS = ["sandbox", "drift", "review", "network", "import", "shell", "logs", "images", "state"];

async function timeCommands(keelson: readonly string[], count: number, rounds: number): Promise<Map<string, string>> {
  const plane = await privateControlPlane();
  try {
    const project = projectOf("keelson", plane, count, APPLICATIONS_PER_STACK);
    const options = { cwd: project.directory, env: { CI: "true" } };
    const deploy = [...CDKTF, "deploy", "*", "--auto-approve", "--parallelism=2", ...OFFLINE];
    const first = await measure(deploy, options);
    const kinds = "deployments,statefulsets,services,configmaps,networkpolicies,poddisruptionbudgets";
    project.write({ "all.yaml": await plane.kubectl(["get", kinds, "--all-namespaces", "--output=yaml"]) });
    const connection = ["--kubeconfig", plane.kubeconfig, "--context", plane.context];
    const commands = {
      "cdktf synth": [...CDKTF, "synth"],
      "cdktf diff, one stack": [...CDKTF, "diff", "bench", ...OFFLINE],
      "cdktf deploy, no change": deploy,
      "keelson drift": [...keelson, "drift"],
      "keelson network": [...keelson, "network"],
      "keelson network --live": [...keelson, "network", "--live"],
      "keelson state recover": [...keelson, "state", "recover"],
      "keelson import FILE": [...keelson, "import", "all.yaml", ...connection],
      "keelson import --live, one namespace": [...keelson, "import", "--live", "--namespace=team-0", ...connection],
    };
    const cells = new Map([
      ["cdktf deploy, first", `${format.seconds(first.seconds)}, ${format.megabytes(first.peakMegabytes)}`],
    ]);
    for (const [name, command] of Object.entries(commands)) cells.set(name, await timing(command, options, rounds));
    return cells;
  } finally {
    await plane.stop();
  }
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const keelson = [process.execPath, await builtCommand()];
  const rounds = quick ? 1 : 3;
  const columns = new Map<number, Map<string, string>>();
  for (const count of quick ? [10] : [10, 100]) columns.set(count, await timeCommands(keelson, count, rounds));
  const rows = [...(columns.get(10)?.keys() ?? [])].map((name) => ({
    Command: name,
    ...Object.fromEntries([...columns].map(([count, cells]) => [`${count} applications`, cells.get(name) ?? ""])),
  }));
  printTable("Commands (medians)", rows);

  const help = [{ Command: "node -e 0", Time: await timing([process.execPath, "-e", "0"], {}, rounds) }];
  for (const words of [[], ...COMMANDS.map((name) => [name])]) {
    help.push({
      Command: ["keelson", ...words, "--help"].join(" "),
      Time: await timing([...keelson, ...words, "--help"], {}, rounds),
    });
  }
  printTable("Help (medians)", help);
}
