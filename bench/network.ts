import { stringify } from "yaml";
import { builtCommand, Project } from "../__tests__/support/project";
import { objectFromConfig } from "../cli/shared/kubernetes-object";
import type { TerraformConfig } from "../cli/shared/project";
import { Deployment, KubernetesStack, Namespace } from "../constructs";
import { format, measure, printTable, sideBySide, type BenchOptions } from "./measure";

const CALLS = 3;

/** Closed namespaces, each in a stack. A workload calls its next two neighbours, and one in the next namespace. */
function synthesize(project: Project, workloads: number, namespaces: number): string[] {
  const names = Array.from({ length: namespaces }, (_, index) => `team-${index}`);
  project.synth((app) => {
    const size = workloads / namespaces;
    const all = names.flatMap((name) => {
      const stack = new KubernetesStack(app, name, {
        cluster: { connection: { auth: { kind: "kubeconfig", context: "bench" } }, network: { cni: "calico" } },
        backend: { kind: "local", directory: ".state" },
      });
      const namespace = new Namespace(stack, name);
      const containers = [{ image: "example.com/app:1", ports: [{ port: 8080 }], env: { TEAM: name } }];
      return Array.from({ length: size }, (_, index) => new Deployment(namespace, `app-${index}`, { containers }));
    });
    all.forEach((workload, index) => {
      workload.allowTo([1, 2, size + 3].flatMap((step) => all[(index + step) % all.length] ?? []));
    });
  });
  return names;
}

/** The same objects, Services included, in the forms in which people have them. */
function writeManifests(project: Project, stacks: readonly string[]): void {
  const items = stacks
    .flatMap((name) => Object.entries(project.stack(name).json<TerraformConfig>().resource ?? {}))
    .flatMap(([type, resources]) => Object.values(resources).flatMap((config) => objectFromConfig(type, config) ?? []));
  project.write({
    "documents.yaml": items.map((item) => stringify(item)).join("---\n"),
    "list.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }, null, 4),
  });
}

export async function run({ quick }: BenchOptions): Promise<void> {
  const command = [process.execPath, await builtCommand(), "network", "--json"];
  const sizes = quick
    ? [[100, 5]]
    : [
        [1000, 50],
        [1000, 1],
        [5000, 250],
      ];
  const rows = [];
  for (const [workloads = 0, namespaces = 0] of sizes) {
    const project = new Project();
    writeManifests(project, synthesize(project, workloads, namespaces));
    const analyse =
      (...args: string[]) =>
      async () => {
        const result = await measure([...command, ...args], { cwd: project.directory });
        const { connections } = JSON.parse(result.stdout) as { connections: { toKind: string }[] };
        const found = connections.filter(({ toKind }) => toKind === "Deployment").length;
        if (found !== workloads * CALLS) throw new Error(`Found ${found} connections, not ${workloads * CALLS}.`);
        return result;
      };
    const results = await sideBySide(
      {
        "synthesized stacks": analyse("--skip-synth"),
        "YAML documents": analyse("--manifests", "documents.yaml"),
        "JSON list": analyse("--manifests", "list.json"),
      },
      { rounds: quick ? 1 : 5 },
    );
    for (const [source, { seconds, cpuSeconds, peakMegabytes }] of Object.entries(results)) {
      rows.push({
        Workloads: workloads,
        Namespaces: namespaces,
        Source: source,
        Time: format.seconds(seconds),
        CPU: format.seconds(cpuSeconds),
        Memory: format.megabytes(peakMegabytes),
      });
    }
  }
  printTable("keelson network, in closed namespaces with three calls for each workload", rows);
}
