import { readFileSync } from "node:fs";
import { afterEach, beforeAll, expect, test } from "@jest/globals";
import * as keelson from "keelson";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { GitHubStandIn } from "../../support/github";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { eventually, succeeded } from "../../support/run";
import { CHART, drift, Editor, expectClean, follow, LOCAL } from "./support";

const name = uniqueName("found");
const theirs = uniqueName("theirs");
const LICENCE = "licence-7f3a9c";
const core = `/api/v1/namespaces/${name}`;
const deployment = (id: string, namespace = name) => `/apis/apps/v1/namespaces/${namespace}/deployments/${id}`;
const inPod = (spec: object) => ({ spec: { template: { spec } } });
const containers = [{ image: "registry.example/app:1", env: { MODE: "live" }, resources: { cpu: "100m" } }];

const byHand = (id: string, namespace: string) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: id, namespace },
  spec: {
    selector: { matchLabels: { app: id } },
    template: {
      metadata: { labels: { app: id } },
      spec: { containers: [{ name: id, image: "registry.example/app:1" }] },
    },
  },
});

describeWith([needs.controlPlane(), needs.programs("helm")], "keelson drift", () => {
  const project = new Project({ files: CHART });
  const shop = project.stack("shop");
  const withSecrets = { env: { TF_VAR_licence: LICENCE } };
  let plane: ControlPlane;
  let alice: Editor;
  const kubectl = (...args: string[]) => plane.kubectl(["-n", name, ...args]);

  function synth(options: { rules?: keelson.DriftRule[]; revision?: number } = {}): void {
    const { rules = [], revision } = options;
    project.synth((app) => {
      const props = { cluster: plane.cluster, backend: LOCAL, waitForReady: false };
      const stack = new keelson.KubernetesStack(app, "shop", props);
      const namespace = new keelson.Namespace(stack, name, { securityLevel: "baseline" });
      const licence = keelson.SecretValue.variable("licence");
      new keelson.ConfigMap(namespace, "settings", { data: { colour: "red", size: "small" } });
      new keelson.GeneratedSecret(namespace, "login");
      new keelson.Secret(namespace, "licence", { data: { key: licence }, revision });
      new keelson.Deployment(namespace, "web", { containers, replicas: 2 });
      new keelson.Deployment(namespace, "scaled", { containers, autoscale: { min: 2, max: 9, cpuPercent: 70 } });
      new keelson.Deployment(namespace, "external", { containers, replicas: "external" });
      new keelson.HelmChart(namespace, "cache", { chart: "./chart", values: { size: "large", licence } });
      for (const rule of rules) keelson.ignoreDrift(stack, rule);

      const team = new keelson.KubernetesStack(app, "team", props);
      new keelson.ConfigMap(keelson.Namespace.existing(team, name), "from-another-stack", { data: { a: "b" } });
      const other = keelson.Namespace.existing(team, theirs);
      new keelson.Deployment(other, "adopted", { containers, adopt: true, selector: { app: "adopted" } });
      keelson.Deployment.existing(other, "patched").patch({
        env: { patched: { ADDED: "yes" } },
        labels: { team: "shop" },
      });
    });
  }

  /** Follows every remedy, and gives the check that found them. */
  async function expectMended(...expected: string[]) {
    const check = await drift(project);
    expect(check.summary).toEqual(expected);
    expect(check.status).toBe(2);
    await follow(
      project,
      check.findings.map(({ remedy }) => remedy),
      withSecrets,
    );
    return check;
  }

  beforeAll(async () => {
    plane = await sharedControlPlane();
    alice = new Editor(plane, "alice");
    await plane.kubectl(["create", "namespace", theirs]);
    const adopted = byHand("adopted", theirs);
    // The provider has no attribute for it, so kubectl stays its owner.
    Object.assign(adopted.spec.template.spec, { setHostnameAsFQDN: true });
    await plane.apply([adopted, byHand("patched", theirs)]);
    synth();
    await shop.apply(withSecrets);
    await project.stack("team").apply();
  });

  afterEach(async () => {
    synth();
    await expectClean(project);
  });

  test("it needs no secret variable, and leaves the state as it is", async () => {
    const state = () => readFileSync(project.path(".state", "shop.tfstate"), "utf8");
    const before = state();
    const { stacks, stdout } = await expectClean(project);
    expect(JSON.parse(stdout).schemaVersion).toBe(1);
    expect(stacks.map((stack) => stack.name)).toEqual(["shop", "team"]);
    expect(state()).toBe(before);
  });

  test("status, autoscaling, a restart, controllers' annotations and adoption are no drift", async () => {
    await kubectl("rollout", "restart", "deployment/web", "deployment/cache");
    await kubectl("scale", "--replicas=8", "deployment/scaled", "deployment/external");
    await alice.patch(`${deployment("web")}/status`, { status: { collisionCount: 3 } });
    await new Editor(plane, "backup-operator").patch(deployment("web"), {
      metadata: { annotations: { "example.com/saved": "today" } },
    });
    await plane.kubectl(["-n", theirs, "rollout", "restart", "deployment/adopted", "deployment/patched"]);
    const adopted = await alice.must("GET", deployment("adopted", theirs));
    expect(JSON.stringify(adopted.metadata)).toContain("kubectl-client-side-apply");
    await expectClean(project);
    await alice.patch(deployment("web"), { metadata: { annotations: { "example.com/saved": null } } });
  });

  test("a change names the field, both values, the writer and the time", async () => {
    await kubectl("set", "image", "deployment/web", "web=registry.example/app:2");
    await kubectl("scale", "--replicas=5", "deployment/web");
    const { stdout } = await project.keelson(["drift", "--skip-synth", "shop"]);
    expect(stdout).toMatch(
      /containers\[name=web\]\.image\n +expected +"registry.example\/app:1"\n +live +"registry.example\/app:2"/,
    );
    const { findings } = await expectMended("changed Deployment/web");
    expect(findings[0]).toMatchObject({ address: `kubernetes_deployment_v1.${name}_web`, namespace: name });
    expect(findings[0]?.fields).toEqual([
      { path: "spec.replicas", expected: 2, live: 5, changedBy: [{ manager: "kubectl" }] },
      {
        path: "spec.template.spec.containers[name=web].image",
        expected: "registry.example/app:1",
        live: "registry.example/app:2",
        changedBy: [{ manager: "kubectl-set", time: expect.stringMatching(/^\d{4}-.*Z$/) }],
      },
    ]);
  });

  test("it finds what a plan cannot, also after a later deploy has recorded the new versions", async () => {
    await kubectl("set", "image", "deployment/cache", "cache=registry.example/cache:8");
    await alice.patch(deployment("web"), inPod({ hostUsers: false }));
    await alice.patch(`${core}/secrets/licence`, { stringData: { key: "pirated-copy" } });
    const spec = { podSelector: {}, ingress: [{}] };
    await plane.apply([
      {
        apiVersion: "networking.k8s.io/v1",
        kind: "NetworkPolicy",
        metadata: { name: "allow-all", namespace: name },
        spec,
      },
    ]);
    expect((await shop.apply()).stdout).toContain("0 added, 0 changed, 0 destroyed");

    const printed = await Promise.all(
      [[], ["--json"], ["--markdown"]].map((format) => project.keelson(["drift", "--skip-synth", ...format])),
    );
    for (const secret of [LICENCE, "pirated-copy"].flatMap((text) => [text, btoa(text)])) {
      expect(printed.map(({ output }) => output).join()).not.toContain(secret);
    }
    synth({ revision: 2 });
    const { findings } = await expectMended(
      "unmanaged NetworkPolicy/allow-all",
      "changed Deployment/cache",
      "changed Deployment/web",
      "changed Secret/licence",
    );
    expect(findings.map(({ changedBy }) => changedBy[0]?.manager)).toEqual([
      "kubectl-client-side-apply",
      "kubectl-set",
      "alice",
      "alice",
    ]);
    expect(findings[3]?.remedy.summary).toContain("Raise this secret's revision");
    expect((await plane.get("secret", "licence", name)).data).toEqual({ key: btoa(LICENCE) });
    synth();
    await shop.apply(withSecrets);
  });

  test("a field or key that is removed, which leaves no writer behind, is reported", async () => {
    await alice.patch(`${core}/configmaps/settings`, { data: { size: null } });
    await alice.patch(
      deployment("web"),
      inPod({ containers: [{ name: "web", securityContext: { allowPrivilegeEscalation: null } }] }),
    );
    await alice.patch(deployment("cache"), inPod({ containers: [{ name: "cache", readinessProbe: null }] }));
    const { findings } = await expectMended(
      "changed ConfigMap/settings",
      "changed Deployment/cache",
      "changed Deployment/web",
    );
    expect(findings[0]?.fields).toEqual([{ path: "data.size", expected: "small", live: null, changedBy: [] }]);
  });

  test("a remedy says when it makes a new password, and offers to keep the live one", async () => {
    const { data } = await plane.get("secret", "login", name);
    await alice.patch(`${core}/secrets/login`, { data: { password: null } });
    await shop.apply();
    const [removed] = (await drift(project)).findings;
    expect(removed?.remedy.warning).toContain("generates a new password");
    expect(removed?.remedy.alternative).toBeUndefined();

    await alice.patch(`${core}/secrets/login`, { data });
    const [restored] = (await drift(project)).findings;
    await follow(project, [restored?.remedy.alternative ?? { commands: [] }]);
    expect((await plane.get("secret", "login", name)).data).toEqual(data);
  });

  test("no report shows a chart's secret value, or a credential that was added by hand", async () => {
    await kubectl(
      "set",
      "env",
      "deployment/cache",
      "PLAN=free-edition",
      "DB_PASSWORD=hunter2",
      "URL=pg://app:hunter3@db",
    );
    const { stdout, findings } = await expectMended("changed Deployment/cache");
    expect(findings[0]?.fields).toHaveLength(3);
    expect(stdout).not.toMatch(new RegExp(`${LICENCE}|free-edition|hunter`));
  });

  test("a release that was upgraded by hand, and a chart's deleted object, are reported", async () => {
    const connection = ["--kubeconfig", plane.kubeconfig, "--kube-context", plane.context, "-n", name];
    succeeded(
      await project.run(["helm", "upgrade", "cache", "./chart", "--reuse-values", "--set=size=tiny", ...connection]),
      "helm",
    );
    await expectMended("changed HelmRelease/cache");
    await kubectl("delete", "service/cache");
    await expectMended("deleted Service/cache");
  });

  test("only the patched fields of someone else's object count", async () => {
    await plane.kubectl(["-n", theirs, "set", "env", "deployment/patched", "OTHER=theirs", "ADDED=no"]);
    await plane.kubectl(["-n", theirs, "label", "deployment/patched", "team-", "owner=them"]);
    const { findings } = await expectMended("changed Deployment/patched", "changed Deployment/patched");
    expect(findings.flatMap(({ fields }) => fields.map(({ path }) => path)).toSorted()).toEqual([
      "metadata.labels.team",
      "spec.template.spec.containers[name=patched].env[name=ADDED].value",
    ]);
  });

  test("unmanaged leaves out other stacks' objects, even unselected ones, and what controllers make", async () => {
    await plane.apply([byHand("stray", name)]);
    await kubectl("create", "serviceaccount", "bare");
    await new Editor(plane, "cert-manager-certificates-issuing").must("POST", `${core}/secrets`, {
      metadata: { name: "tls" },
      stringData: { a: "b" },
    });
    await eventually(async () => expect(await kubectl("get", "pods", "-l", "app=stray", "-o=name")).not.toBe(""));
    expect((await drift(project, ["sh*"])).summary).toEqual([
      "unmanaged Deployment/stray",
      "unmanaged ServiceAccount/bare",
    ]);
    await expectMended("unmanaged Deployment/stray", "unmanaged ServiceAccount/bare");
  });

  test("an object that was made again by hand is reported, though it looks the same", async () => {
    const { data } = await alice.must("GET", `${core}/configmaps/settings`);
    await alice.must("DELETE", `${core}/configmaps/settings`);
    await alice.must("POST", `${core}/configmaps`, { metadata: { name: "settings" }, data });
    const { findings } = await expectMended("changed ConfigMap/settings");
    expect(findings[0]?.fields).toMatchObject([{ path: "metadata.uid", changedBy: [{ manager: "alice" }] }]);
  });

  test("a rule hides its fields and no others, until it expires", async () => {
    await alice.patch(`${core}/configmaps/settings`, { data: { colour: "blue", size: "huge" } });
    const rule = { reason: "Tuned by support", kind: "ConfigMap", fields: ["data.col*"] };
    synth({ rules: [{ ...rule, expires: "2999-01-01" }] });
    const { stacks } = await expectMended("changed ConfigMap/settings");
    expect(stacks[0]?.ignored).toMatchObject([{ name: "settings", fields: ["data.colour"], reason: rule.reason }]);
    expect((await plane.get("configmap", "settings", name)).data).toEqual({ colour: "blue", size: "small" });
    await expectClean(project);

    synth({ rules: [{ ...rule, expires: "2020-01-01" }] });
    expect((await expectMended("changed ConfigMap/settings")).stacks[0]?.notes).toEqual([
      expect.stringContaining("expired on 2020-01-01"),
    ]);
  });

  test("--issue keeps one issue up to date, and closes it when all is clean", async () => {
    const github = await GitHubStandIn.start();
    const publish = (...stacks: string[]) => drift(project, ["--issue", ...stacks], { env: github.env });
    try {
      for (const colour of ["blue", "green"]) {
        await alice.patch(`${core}/configmaps/settings`, { data: { colour } });
        expect((await publish()).status).toBe(2);
        expect(github.issues).toMatchObject([{ state: "open", body: expect.stringContaining(colour) }]);
      }
      await publish("team");
      expect(github.issues).toMatchObject([{ state: "open" }]);
      await expectMended("changed ConfigMap/settings");
      await publish("--issue-key", "staging");
      expect(github.issues).toMatchObject([{ state: "open" }]);
      expect((await publish()).status).toBe(0);
      expect(github.issues).toMatchObject([{ state: "closed" }]);
    } finally {
      await github.stop();
    }
  });
});
