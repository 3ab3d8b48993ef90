// The commands that need running pods or a registry, on the test node.
import { Deployment, KubernetesStack, Namespace } from "keelson";
import { BUSYBOX_IMAGE, TestNode, whyNoNode } from "../__tests__/support/node";
import { builtCommand, Project } from "../__tests__/support/project";
import { type BenchOptions, format, measure, printTable } from "./measure";
import { timing } from "./support/timings";

async function timeCommands(node: TestNode, count: number, rounds: number) {
  const names = Array.from({ length: count }, (_, index) => `program-${count}-${index}`);
  const project = new Project({
    prefix: node.prefix,
    files: Object.fromEntries(names.map((name) => [`${name}.ts`, `console.log("${name}");`])),
  });
  project.synth((app) => {
    const settings = { cluster: node.cluster, backend: { kind: "local", directory: ".state" } } as const;
    new Deployment(new Namespace(new KubernetesStack(app, "pods", settings), `pods-${count}`), "web", {
      replicas: count,
      terminationGracePeriodSeconds: 0,
      containers: [{ image: BUSYBOX_IMAGE, command: ["sh", "-c", "seq 1000; sleep 9999"] }],
    });
    const programs = new Namespace(new KubernetesStack(app, "programs", settings), "programs");
    for (const name of names)
      new Deployment(programs, name, { containers: [{ main: { path: `${name}.ts`, base: BUSYBOX_IMAGE } }] });
  });
  await project.stack("pods").apply();

  const command = [...node.prefix, process.execPath, await builtCommand()];
  const keelson = (name: string, ...args: string[]) => [...command, name, "--skip-synth", ...args];
  const options = { cwd: project.directory };
  return {
    "Pods, or images": count,
    "shell -- true": await timing(keelson("shell", `pods-${count}/web`, "--", "true"), options, rounds),
    "logs --no-follow": await timing(keelson("logs", `pods-${count}/web`, "--no-follow"), options, rounds),
    "images, all new": format.seconds((await measure(keelson("images"), options)).seconds),
    "images, all there": await timing(keelson("images"), options, rounds),
  };
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const obstacle = whyNoNode();
  if (obstacle) return console.log(`\nshell, logs and images are not measured: ${obstacle}.`);
  const node = await TestNode.start();
  try {
    const rows = [];
    for (const count of quick ? [2] : [2, 20]) rows.push(await timeCommands(node, count, quick ? 1 : 3));
    printTable("keelson shell, logs and images, with --skip-synth (medians)", rows);
  } finally {
    await node.stop();
  }
}
