import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { ConfigMap, HelmChart, KubernetesStack, Namespace, SecretValue } from "keelson";
import { ChartRegistry } from "../../support/chart-registry";
import { sharedControlPlane } from "../../support/control-plane";
import { filesUnder } from "../../support/fixtures";
import { plannedActions, Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";

const SECRET = '{c4nary,"a"\\b=$0 ${x}';
const VALUES = {
  "dotted.key": "a,b",
  no: "no",
  version: "1.10",
  count: 12,
  on: true,
  list: [{ a: "${HOME}" }],
  text: "line\n\u0085e\u0301😀 %{x}",
};
const chart = (extra = "") => ({
  "chart/Chart.yaml": "apiVersion: v2\nname: echo\nversion: 1.0.0\n",
  "chart/templates/NOTES.txt": "{{ toJson .Values }}",
  "chart/templates/values.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  values: {{ toJson .Values | b64enc }}\n${extra}`,
});

describeWith([needs.controlPlane(), needs.programs("helm", "openssl")], "HelmChart", () => {
  let plane, ns, project;
  const synth = (define) =>
    project.synth((app) => {
      const stack = new KubernetesStack(app, "main", {
        cluster: plane.cluster,
        backend: { kind: "local", directory: ".state" },
        waitForReady: false,
      });
      define(Namespace.existing(stack, ns));
    });
  const valuesOf = async (name) =>
    JSON.parse(Buffer.from((await plane.get("configmap", name, ns)).data.values, "base64").toString());

  beforeEach(async () => {
    plane = await sharedControlPlane();
    ns = await plane.createNamespace("helm");
    const env = {};
    project = new Project({ files: chart(), env });
    Object.assign(env, {
      HELM_CACHE_HOME: project.path(".helm"),
      HELM_CONFIG_HOME: project.path(".helm"),
      DOCKER_CONFIG: project.path(".helm"),
    });
  });

  test("values arrive as typed, with tokens; an edited template is a diff", async () => {
    const define = (scope) => {
      new HelmChart(scope, "plain", { chart: "./chart", values: VALUES });
      const quoted = new ConfigMap(scope, "source", { data: { key: 'a "quoted"\nvalue' } }).resource.getStringAttribute(
        "data.key",
      );
      new HelmChart(scope, "tokens", { chart: "./chart", values: { ...VALUES, text: `\${x} ${quoted}` } });
    };
    synth(define);
    const stack = project.stack("main");
    await stack.apply();
    await stack.expectEmptyPlan();
    expect(await valuesOf("plain")).toEqual(VALUES);
    expect(await valuesOf("tokens")).toEqual({ ...VALUES, text: '${x} a "quoted"\nvalue' });

    project.write(chart("  added: later\n"));
    synth(define);
    expect(plannedActions(await stack.plan())).toEqual({
      [`helm_release.${ns}_plain`]: "update",
      [`helm_release.${ns}_tokens`]: "update",
    });
    await stack.apply();
    expect((await plane.get("configmap", "plain", ns)).data.added).toBe("later");
    await stack.destroy();
    expect(await plane.exists("configmap", "plain", ns)).toBe(false);
  });

  test("a secret value is in no file, survives other upgrades, and rotates with the revision", async () => {
    const stack = project.stack("main");
    const deploy = async (secret, replicas, revision) => {
      synth(
        (scope) =>
          new HelmChart(scope, "app", {
            chart: "./chart",
            revision,
            values: { replicas, auth: { user: "u", "pass.word": SecretValue.variable("password") } },
          }),
      );
      const { output } = await stack.apply({ env: { TF_VAR_password: secret } });
      expect(output + (await stack.state()) + JSON.stringify(stack.json())).not.toContain("c4nary");
      expect(await valuesOf("app")).toEqual({ replicas, auth: { user: "u", "pass.word": secret } });
    };
    await deploy(SECRET, 1, undefined);
    await stack.expectEmptyPlan();
    await deploy(SECRET, 2, undefined);
    await deploy("c4nary-2", 2, 2);
    await stack.expectEmptyPlan();
  });

  test("a chart comes from a repository at its exact version", async () => {
    const server = createServer((request, response) =>
      response.end(readFileSync(project.path("repository", request.url))),
    );
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    try {
      const repository = `http://127.0.0.1:${server.address().port}`;
      for (const version of ["1.0.0", "1.1.0"])
        await project.run(["helm", "package", "chart", "--version", version, "-d", "repository"]);
      await project.run(["helm", "repo", "index", "repository"]);
      synth((scope) => new HelmChart(scope, "app", { chart: "echo", repository, version: "1.0.0", values: { a: 1 } }));
      const stack = project.stack("main");
      await stack.apply();
      await stack.expectEmptyPlan();
      expect(await valuesOf("app")).toEqual({ a: 1 });
      expect(
        JSON.parse(await stack.state()).resources.find(({ type }) => type === "helm_release").instances[0].attributes
          .metadata.version,
      ).toBe("1.0.0");
    } finally {
      server.close();
    }
  });

  test("a chart comes from an OCI registry, whose password is saved only as a Helm login, and only if asked", async () => {
    await project.run(["helm", "package", "chart"]);
    const login = { username: "robot", password: "c4nary-registry" };
    const registry = await ChartRegistry.start("echo", "1.0.0", readFileSync(project.path("echo-1.0.0.tgz")), login);
    try {
      const credentials = { username: login.username, password: SecretValue.variable("registry") };
      const chartWith = (more) => (scope) =>
        new HelmChart(scope, "app", {
          chart: registry.chart,
          version: "1.0.0",
          credentials: { ...credentials, ...more },
          values: { a: 1 },
        });
      expect(() => synth(chartWith({}))).toThrow("Pass saveLogin: true");
      synth(chartWith({ saveLogin: true }));
      const stack = project.stack("main");
      const env = { SSL_CERT_FILE: registry.certificateFile, TF_VAR_registry: login.password };
      expect((await stack.tryApply({ env: { ...env, TF_VAR_registry: "wrong" } })).stderr).toContain("401");
      await stack.apply({ env });
      await stack.expectEmptyPlan({ env });
      expect(await valuesOf("app")).toEqual({ a: 1 });
      const spellings = [login.password, btoa(`${login.username}:${login.password}`)];
      const files = Object.entries(filesUnder(project.directory));
      expect(files.filter(([, text]) => spellings.some((each) => text.includes(each))).map(([path]) => path)).toEqual([
        ".helm/registry/config.json",
      ]);
    } finally {
      await registry.stop();
    }
  });
});
