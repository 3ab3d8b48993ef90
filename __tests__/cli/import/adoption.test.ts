import { readFileSync } from "node:fs";
import { join } from "node:path";
import { privateControlPlane } from "../../support/control-plane";
import { plannedActions, Project } from "../../support/project";
import { describeWith, needs, referencePath, testWith } from "../../support/requirements";
import { succeeded } from "../../support/run";
import { REPOSITORY } from "../../support/scratch";

const KINDS = "deploy,sts,ds,cj,job,svc,cm,secret,pvc,sa,role,rolebinding,netpol,ing,hpa,pdb";
const application = (name) => join(__dirname, "applications", `${name}.yaml`);

/** Less what the provider spells out, which means the same as leaving it out. */
function meaningOf(value, key = "") {
  if (Array.isArray(value)) {
    const items = value.map((item) => meaningOf(item));
    return ["volumes", "volumeMounts"].includes(key) ? items.toSorted((a, b) => a.name.localeCompare(b.name)) : items;
  }
  if (typeof value !== "object" || value === null) return value;
  const implied = {
    automountServiceAccountToken: true,
    enableServiceLinks: true,
    serviceAccount: "default",
    serviceAccountName: "default",
    shareProcessNamespace: false,
    mountPropagation: "None",
    allowPrivilegeEscalation: true,
    privileged: false,
    readOnlyRootFilesystem: false,
    optional: false,
    operator: "Equal",
    manualSelector: false,
    completionMode: "NonIndexed",
    backoffLimit: 6,
    completions: 1,
    parallelism: 1,
  };
  const said = Object.entries(value).filter(([name, field]) => implied[name] !== field && name !== "runAsNonRoot");
  return Object.fromEntries(said.map(([name, field]) => [name, meaningOf(field, name)]));
}

describeWith([needs.controlPlane()], "keelson import", () => {
  let plane;
  beforeAll(async () => {
    plane = await privateControlPlane();
  });
  afterAll(() => plane?.stop());

  /** Imports, type-checks and deploys, and expects the cluster to hold the same objects with the same meaning. */
  async function expectAdopted(namespace, args, expectedStatus = 0) {
    const project = new Project();
    const connection = ["--kubeconfig", plane.kubeconfig, "--context", plane.context];
    const snapshot = async () => {
      const objects = await plane.list(KINDS, namespace);
      const network = succeeded(
        await project.keelson(["network", "--live", "--json", "-n", namespace, ...connection]),
        "network",
      );
      return {
        objects: Object.fromEntries(
          objects.map(({ kind, metadata: { name, uid }, spec, data, binaryData }) => [
            `${kind}/${name}`,
            { uid, data, binaryData, spec: kind === "NetworkPolicy" ? undefined : meaningOf(spec) },
          ]),
        ),
        connections: JSON.parse(network.stdout).connections,
      };
    };
    const before = await snapshot();

    const imported = await project.keelson(["import", ...args, ...connection, "-n", namespace, "-o", "main.ts"]);
    expect({ status: imported.status, stderr: imported.stderr }).toMatchObject({ status: expectedStatus });
    const source = readFileSync(project.path("main.ts"), "utf8");
    await project.program(source);
    const options = [
      "--strict",
      "--noEmit",
      "--skipLibCheck",
      "--noUnusedLocals",
      "--module",
      "node20",
      "--types",
      "node",
    ];
    succeeded(
      await project.run([
        "node_modules/.bin/tsc",
        ...options,
        "--typeRoots",
        join(REPOSITORY, "node_modules/@types"),
        "main.ts",
      ]),
      "tsc",
    );
    succeeded(await project.run(["node", "main.js"]), "synth");

    const stack = project.stack(`imported-${namespace}`);
    const actions = Object.entries(plannedActions(await stack.plan()));
    expect(
      actions.filter(([address, action]) => action !== "update" && !address.startsWith("terraform_data.")),
    ).toEqual([]);
    succeeded(await stack.terraform(["apply", "-no-color", "plan"]), "apply");
    await stack.expectEmptyPlan();
    const drift = await project.keelson(["drift", stack.name, "--skip-synth", "--json"]);
    expect(JSON.parse(drift.stdout).stacks).toMatchObject([{ status: "clean", findings: [] }]);
    return { before, after: await snapshot(), source, stderr: imported.stderr, state: await stack.state() };
  }

  testWith([needs.reference()], "Online Boutique, from its files, becomes workloads and allowTo", async () => {
    const folder = referencePath("network", "onlineboutique_workloads", "manifests");
    await plane.kubectl(["apply", "-f", join(folder, "kubernetes-manifests.yaml"), "-f", join(folder, "netpols.yaml")]);
    const { before, after, source } = await expectAdopted("default", [folder, "--no-wait"]);
    expect(after).toEqual(before);
    expect(source.match(/^\w+\.allowTo\(\w+\);$/gm)).toHaveLength(15);
    expect(source).not.toContain("Manifest");
  });

  test("a stateful application, from its live namespace, keeps its claims and never shows its Secret", async () => {
    await plane.kubectl(["apply", "-f", application("wiki")]);
    await plane.kubectl(["-n", "wiki", "wait", "--for=create", "pod/postgres-0", "--timeout=60s"]);
    const { before, after, source, state } = await expectAdopted("wiki", ["--live"]);
    expect(after).toEqual(before);
    expect(source).toContain('Secret.existing(wiki, "db")');
    expect(source.match(/new Manifest\(\w+, "[\w-]+"/g)).toEqual(['new Manifest(wiki, "ingress-wiki"']);
    expect(source + state).not.toMatch(/c4nary|YzRuYXJ5/);
  });

  test("agents and batch work keep a field that has no prop, and the command lists it", async () => {
    await plane.kubectl(["create", "namespace", "telemetry"]);
    await plane.kubectl(["apply", "-n", "telemetry", "-f", application("telemetry")]);
    const { before, after, source, stderr } = await expectAdopted(
      "telemetry",
      [application("telemetry"), "--no-wait"],
      2,
    );
    // The pod now says what its service account said for it, and a CronJob's pods get a label for policies to select.
    before.objects["DaemonSet/agent"].spec.template.spec.automountServiceAccountToken = false;
    before.objects["CronJob/compact"].spec.jobTemplate.spec.template.metadata.labels = { "keelson/cronjob": "compact" };
    expect(after).toEqual(before);
    for (const text of [source, stderr])
      expect(text).toContain("Deployment telemetry/collector: spec.template.spec.initContainers[proxy].restartPolicy");
    expect(stderr).toContain("1 that Helm owns");
    expect(source).not.toContain("from-a-chart");
  });
});
