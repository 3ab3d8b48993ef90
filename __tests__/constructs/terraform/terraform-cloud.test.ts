import { rmSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { type App, DataResource } from "cdktf";
import {
  type Authentication,
  type Backend,
  ConfigMap,
  HelmChart,
  KubernetesStack,
  Namespace,
  Secret,
  SecretValue,
  Stack,
} from "keelson";
import { GoogleStack, VmwareCluster } from "keelson/gke-onprem";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { plannedActions, Project } from "../../support/project";
import { describeWith, needs, testWith } from "../../support/requirements";
import { TerraformCloud } from "../../support/terraform-cloud";
import { expectSelfContained, outsideReferences } from "../../support/terraform-cloud/self-contained";
import { PROJECT, VMWARE } from "../gke-onprem/fixtures";

const LICENCE = "licence-0f9d2c";
const FILES = {
  "files/motd.txt": "Welcome",
  "charts/cache/Chart.yaml": "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
  "charts/cache/templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: from-chart }\n",
};

describeWith([needs.controlPlane(), needs.programs("openssl")], "stacks on Terraform Cloud", () => {
  const namespace = uniqueName("remote");
  let cloud: TerraformCloud;
  let plane: ControlPlane;
  let project: Project;

  function synth(greeting: string): void {
    project.write(FILES);
    project.synth((app) => {
      const backend = { kind: "cloud", hostname: cloud.hostname, organization: cloud.organization } as const;
      const upstream = new Stack(app, "cluster", { backend: { ...backend, remoteRuns: false } });
      const server = new DataResource(upstream, "server", { input: { endpoint: plane.endpoint, ca: plane.caBundle } });
      const connection = {
        endpoint: server.getStringAttribute("output.endpoint"),
        caBundle: server.getStringAttribute("output.ca"),
        auth: { kind: "token", token: SecretValue.variable("token") },
      } as const;
      const stack = new KubernetesStack(app, "shop", {
        cluster: { connection, network: { cni: "calico" } },
        backend: { ...backend, remoteRuns: true, workspace: "production-shop" },
        waitForReady: false,
      });
      const shop = new Namespace(stack, namespace);
      new ConfigMap(shop, "settings", { data: { greeting }, files: { motd: "files/motd.txt" } });
      new Secret(shop, "licence", { data: { key: SecretValue.variable("licence") } });
      new HelmChart(shop, "cache", { chart: "./charts/cache" });
    });
    // The stand-in's worker shares this disk, so what a real one would lack has to be gone.
    for (const folder of ["files", "charts"]) rmSync(project.path(folder), { recursive: true });
  }

  beforeAll(async () => {
    [cloud, plane] = await Promise.all([TerraformCloud.start(), sharedControlPlane()]);
    project = new Project({ env: cloud.env });
    cloud.workspace("production-shop", {
      remoteRuns: true,
      env: { TF_VAR_token: plane.token, TF_VAR_licence: LICENCE },
    });
    synth("hello");
  });
  afterAll(() => cloud.stop());

  test("a stack with local runs makes its workspace, and keeps its state and outputs there under a lock", async () => {
    await project.stack("cluster").apply();
    const workspace = cloud.workspace("cluster");
    expect(workspace).toMatchObject({ locked: false, locksTaken: 1 });
    expect(workspace.state?.resources).toContainEqual(expect.objectContaining({ type: "terraform_data" }));
    expect(Object.values(await project.stack("cluster").outputs())).toContain(plane.endpoint);
    expect(cloud.runs).toEqual([]);
    await project.stack("cluster").expectEmptyPlan();
  });

  test("a workspace that is locked stops a run", async () => {
    cloud.workspace("cluster").lock();
    expect((await project.stack("cluster").tryApply()).output).toContain("Error acquiring the state lock");
    cloud.workspace("cluster").locked = false;
  });

  test("a remote run cannot read a state that is not shared with it", async () => {
    const { status, output } = await project.stack("shop").tryApply();
    expect(status).toBe(1);
    expect(output).toMatch(/not authorized to\s+read\s+the\s+state/);
  });

  test("a remote run connects with another stack's outputs, and deploys a local chart, a file and a secret", async () => {
    cloud.workspace("cluster", { sharedWith: ["production-shop"] });
    await project.stack("shop").apply();
    expect(cloud.runs.at(-1)?.status).toBe("applied");
    expect(await plane.exists("configmap", "from-chart", namespace)).toBe(true);
    expect((await plane.get("configmap", "settings", namespace)).data).toEqual({ greeting: "hello", motd: "Welcome" });
    expect((await plane.get("secret", "licence", namespace)).data).toEqual({ key: btoa(LICENCE) });
  });

  test("a later run, in another folder, plans only what changed", async () => {
    synth("goodbye");
    const actions = plannedActions(await project.stack("shop").plan());
    expect(actions).toEqual({ [`kubernetes_config_map_v1.${namespace}_settings`]: "update" });
    expect(cloud.unknownRequests).toEqual([]);
  });

  test("no secret is in a stored state, plan or log", () => {
    const states = [...cloud.workspaces.values()].flatMap((workspace) => workspace.states);
    const stored = [...states, ...cloud.runs.flatMap((run) => [run.planJson, run.plan.log, run.apply.log])].join();
    expect(stored).toContain("goodbye");
    for (const secret of [LICENCE, btoa(LICENCE), plane.token]) expect(stored).not.toContain(secret);
  });

  test("the remote stack's folder validates alone, and refers to nothing outside itself", async () => {
    await expectSelfContained(project, "shop");
  });
});

describe("remote runs refuse what a worker lacks", () => {
  const project = new Project();
  const remote: Backend = { kind: "cloud", organization: "acme", remoteRuns: true };
  const token = { kind: "token", token: SecretValue.variable("token") } as const;
  const shop = (app: App, auth: Authentication, backend = remote, endpoint = "https://cluster.test") =>
    new KubernetesStack(app, "shop", {
      cluster: { connection: { auth, endpoint }, network: { cni: "calico" } },
      backend,
    });

  test.each<[Authentication, string]>([
    [{ kind: "kubeconfig", context: "production" }, "kubeconfig file"],
    [{ kind: "exec", command: "aws" }, 'program "aws"'],
    [{ kind: "custom", forTerraform: () => ({ kind: "exec", command: "./login" }) }, 'program "./login"'],
  ])("%j, which local runs accept", (auth, lacking) => {
    expect(() => project.synth((app) => shop(app, auth))).toThrow(`A Terraform Cloud worker has no ${lacking}`);
    project.synth((app) => shop(app, auth, { ...remote, remoteRuns: false }));
    const stack = project.stack("shop");
    expect(outsideReferences(stack.json(), stack.directory, project.directory)).not.toEqual([]);
  });

  test("another stack's local state", () => {
    const define = (app: App) => {
      const upstream = new Stack(app, "cluster", { backend: { kind: "local", directory: ".state" } });
      shop(app, token, remote, new DataResource(upstream, "server", {}).id);
    };
    expect(() => project.synth(define)).toThrow('worker has no local state of the stack "cluster"');
  });

  testWith([needs.terraform()], "but a GKE cluster behind Connect Gateway needs none of it", async () => {
    project.synth((app) => {
      const fleet = new GoogleStack(app, "fleet", { backend: remote, project: PROJECT });
      const gateway = { serviceAccount: "deployer@acme-fleet.iam.gserviceaccount.com" };
      const cluster = new VmwareCluster(fleet, "main", { ...VMWARE, gateway });
      new Namespace(new KubernetesStack(app, "gke-shop", { cluster, backend: remote }), "shop");
    });
    for (const name of ["fleet", "gke-shop"]) await expectSelfContained(project, name);
  });
});
