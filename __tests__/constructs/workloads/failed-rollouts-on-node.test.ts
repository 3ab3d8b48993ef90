// The tests run in order: a first deploy that fails, its fix, an update that fails, and its fix.
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { Deployment, HelmChart, KubernetesStack, Namespace, StatefulSet } from "keelson";
import { BUSYBOX_IMAGE, TestNode, whyNoNode } from "../../support/node";
import { plannedActions, Project } from "../../support/project";
import { describeWith } from "../../support/requirements";
import { eventually } from "../../support/run";

const MISTYPED = `${BUSYBOX_IMAGE}-mistyped`;

const CHART = {
  "chart/Chart.yaml": "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
  "chart/templates/deployment.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: { name: cache }
spec:
  selector: { matchLabels: { app: cache } }
  template:
    metadata: { labels: { app: cache } }
    spec:
      containers: [{ name: cache, image: "{{ .Values.image }}" }]
`,
};

describeWith([whyNoNode()], "rollouts that fail", () => {
  let node: TestNode;
  let project: Project;

  function synth(image: string) {
    // Long enough for every object to be written, however slow the machine.
    const timeoutSeconds = image === MISTYPED ? 10 : 200;
    project.synth((app) => {
      const backend = { kind: "local", directory: ".state" } as const;
      const stack = new KubernetesStack(app, "shop", { cluster: node.cluster, backend });
      const shop = new Namespace(stack, "shop", { securityLevel: "baseline" });
      const mounts = { "/data": { claim: { size: "1Gi" } } };
      new Deployment(shop, "web", { timeoutSeconds, containers: [{ image }] });
      new Deployment(shop, "uploads", { timeoutSeconds, containers: [{ image, mounts }] });
      new StatefulSet(shop, "db", { timeoutSeconds, containers: [{ image, mounts }] });
      new StatefulSet(shop, "manual", { strategy: "OnDelete", containers: [{ image: BUSYBOX_IMAGE }] });
      new HelmChart(shop, "cache", { chart: "./chart", values: { image }, timeoutSeconds });
    });
    return project.stack("shop");
  }

  const kubectl = (...args: string[]) => node.kubectl("--namespace=shop", ...args);
  const claims = () => kubectl("get", "pvc", "--output=jsonpath={.items[*].metadata.uid}");
  const ready = async () => {
    const row = '{range .items[*]}{.metadata.name}={.status.readyReplicas}{" "}{end}';
    return (await kubectl("get", "deployments,statefulsets", `--output=jsonpath=${row}`)).trim();
  };
  const ALL_READY = "cache=1 uploads=1 web=1 db=1 manual=1";

  beforeAll(async () => {
    node = await TestNode.start();
    project = new Project({ prefix: node.prefix, files: CHART });
  });
  afterAll(() => node?.stop());

  test("a first deploy with a mistyped image fails, and Helm removes what it installed", async () => {
    const { status, output } = await synth(MISTYPED).tryApply();
    expect(status).toBe(1);
    expect([...output.matchAll(/with \w+\.shop_(\w+),/g)].map(([, name]) => name).toSorted()).toEqual([
      "cache",
      "db",
      "uploads",
      "web",
    ]);
    expect(await node.client.exists("deployment", "cache", "shop")).toBe(false);
  });

  test("the deploy after the fix succeeds, on the same claims", async () => {
    const before = await claims();
    await synth(BUSYBOX_IMAGE).apply();
    expect(await ready()).toBe(ALL_READY);
    expect(await kubectl("get", "statefulset/db", "--output=jsonpath={.spec.revisionHistoryLimit}")).toBe("10");
    expect(before.split(" ")).toHaveLength(2);
    expect(await claims()).toBe(before);
    await project.stack("shop").expectEmptyPlan();
  });

  test("an update with a mistyped image fails, the old pods keep serving, and Helm rolls back", async () => {
    await kubectl("exec", "db-0", "--", "touch", "/data/kept");
    expect((await synth(MISTYPED).tryApply()).status).toBe(1);
    expect(await ready()).toMatch(/cache=1 .* web=1/);
    expect(await kubectl("get", "deployment/cache", "--output=jsonpath={..image}")).toBe(BUSYBOX_IMAGE);
  });

  test("Terraform then plans nothing for the workloads, and drift reports them unhealthy", async () => {
    const planned = Object.keys(plannedActions(await project.stack("shop").plan()));
    expect(planned.filter((address) => address.startsWith("kubernetes_"))).toEqual([]);
    await eventually(async () => {
      const { stdout } = await project.keelson(["drift", "--skip-synth", "--json"]);
      const findings: { type: string; name: string }[] = JSON.parse(stdout).stacks[0].findings;
      const unhealthy = findings.filter(({ type }) => type === "unhealthy").map(({ name }) => name);
      expect(unhealthy.toSorted()).toEqual(["db", "uploads", "web"]);
    }, 20);
  });

  test("the deploy after that fix succeeds too, with no pod deleted by hand", async () => {
    await synth(BUSYBOX_IMAGE).apply();
    await eventually(async () => expect(await ready()).toBe(ALL_READY));
    expect(await kubectl("exec", "db-0", "--", "ls", "/data")).toBe("kept\n");
    await project.stack("shop").expectEmptyPlan();
  });
});
