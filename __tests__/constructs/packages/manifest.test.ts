import { KubernetesStack, Manifest, Namespace } from "keelson";
import { sharedControlPlane, uniqueName } from "../../support/control-plane";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { widgetDefinition } from "../../support/widgets";

describeWith([needs.controlPlane()], "Manifest", () => {
  const ns = uniqueName("manifest");
  const group = `${ns}.example.com`;
  const definition = widgetDefinition(group, { shellCommand: { type: "string" } });
  const file = [
    "\ufeff---",
    "# nothing",
    "---",
    `apiVersion: ${group}/v1`,
    "kind: Widget",
    "metadata: { name: one, creationTimestamp: null }",
    "spec:",
    "  shellCommand: echo ${HOME}",
    "status: {}",
    "---",
    "apiVersion: v1",
    "kind: ConfigMap",
    "metadata: { name: one }",
    "data: { camelCase: x, value: '' }",
    "---",
    "apiVersion: apps/v1",
    "kind: Deployment",
    "metadata: { name: one }",
    "spec:",
    "  replicas: 0",
    "  minReadySeconds: 0",
    "  selector: { matchLabels: { app: one } }",
    "  template:",
    "    metadata: { labels: { app: one }, annotations: {}, creationTimestamp: null }",
    "    spec:",
    "      hostNetwork: false",
    "      securityContext: {}",
    "      tolerations: []",
    "      volumes: [{ name: v, emptyDir: { sizeLimit: 1024Mi } }]",
    "      containers:",
    "        - { name: a, image: 'a:1', env: [{ name: A, value: '' }], resources: { limits: { cpu: 0.5 } },",
    "            volumeMounts: [{ name: v, mountPath: /v, readOnly: false }] }",
    "",
  ].join("\r\n");

  async function synth(project, layers) {
    const { cluster } = await sharedControlPlane();
    return project.synth((app) => {
      const stacks = layers.map(
        (id) => new KubernetesStack(app, id, { cluster, backend: { kind: "local", directory: ".state" } }),
      );
      new Manifest(stacks[0], "definition", { object: definition, waitFor: { conditions: ["Established"] } });
      new Manifest(new Namespace(stacks.at(-1), ns), "widgets", { file: "widgets.yaml" });
      return stacks;
    });
  }

  test("a definition and an object of it in one stack are refused, with the layer to use", async () => {
    await expect(synth(new Project({ files: { "widgets.yaml": file } }), ["main"])).rejects.toThrow(
      /Widget is defined by \[main\/definition\].*<env>-operators/,
    );
  });

  test("a file's objects deploy after their definition's stack, and a deploy undoes an edit", async () => {
    const plane = await sharedControlPlane();
    const project = new Project({ files: { "widgets.yaml": file } });
    const [operators, platform] = await synth(project, ["operators", "platform"]);
    expect(platform.dependsOn(operators)).toBe(true);
    await project.stack("operators").apply();
    const stack = project.stack("platform");
    await stack.apply();
    await stack.expectEmptyPlan();
    await plane.kubectl([
      "-n",
      ns,
      "patch",
      `widgets.${group}`,
      "one",
      "--type=merge",
      "-p",
      '{"spec":{"shellCommand":"x"}}',
    ]);
    await stack.apply();
    expect((await plane.get(`widgets.${group}`, "one", ns)).spec).toEqual({ shellCommand: "echo ${HOME}" });
    expect((await plane.get("configmap", "one", ns)).data).toEqual({ camelCase: "x", value: "" });
  });

  test("a kind whose name suggests the wrong scope deploys with `namespaced`, and is imported with it", async () => {
    const plane = await sharedControlPlane();
    const home = uniqueName("scopes");
    const apiVersion = `${home}.example.com/v1`;
    for (const [kind, scope] of [
      ["ClusterWidget", "Namespaced"],
      ["Fleet", "Cluster"],
    ]) {
      const { metadata, spec, ...rest } = widgetDefinition(`${home}.example.com`, {});
      const plural = `${kind.toLowerCase()}s`;
      const name = metadata.name.replace("widgets", plural);
      await plane.apply(
        JSON.stringify({ ...rest, metadata: { name }, spec: { ...spec, scope, names: { kind, plural } } }),
      );
      await plane.kubectl(["wait", "--for=condition=Established", `crd/${name}`]);
    }
    const project = new Project();
    const declare = (stated) =>
      project.synth((app) => {
        const backend = { kind: "local", directory: ".state" };
        const namespace = new Namespace(new KubernetesStack(app, "main", { cluster: plane.cluster, backend }), home);
        for (const kind of ["ClusterWidget", "Fleet"]) {
          const object = { apiVersion, kind, metadata: { name: "one" } };
          new Manifest(namespace, kind, { object, namespaced: stated ? kind === "ClusterWidget" : undefined });
        }
      });
    declare(false);
    const { output } = await project.stack("main").tryPlan();
    expect(output).toContain("Namespace required");
    expect(output).toContain("Cluster level resource cannot take namespace");
    declare(true);
    await project.stack("main").apply();
    await project.stack("main").expectEmptyPlan();
    expect(await plane.list(`clusterwidgets.${home}.example.com`, home)).toHaveLength(1);

    const live = ["--live", "-n", home, "--kubeconfig", plane.kubeconfig, "--context", plane.context];
    const imported = new Project();
    await imported.program((await imported.keelson(["import", ...live])).stdout);
    await imported.run(["node", "main.js"]);
    const { resource_changes: changes } = await imported.stack(`imported-${home}`).plan();
    expect(changes.find(({ type }) => type === "kubernetes_manifest").change.importing.id).toContain(
      `namespace=${home}`,
    );
  });
});

function synthesized(define) {
  const project = new Project();
  project.synth((app) => {
    const cluster = { connection: { auth: { kind: "kubeconfig", context: "none" } }, network: { cni: "other" } };
    define(new KubernetesStack(app, "main", { cluster, backend: { kind: "local", directory: ".state" } }));
  });
  return project.stack("main").json();
}

test.each([
  ["k0s.k0sproject.io/v1beta1", "ClusterConfig", "kube-system"],
  ["cluster.x-k8s.io/v1beta1", "ClusterClass", "kube-system"],
  ["cert-manager.io/v1", "ClusterIssuer", undefined],
  ["rbac.authorization.k8s.io/v1", "ClusterRole", undefined],
])("%s %s that names a namespace gets %s", (apiVersion, kind, namespace) => {
  const object = { apiVersion, kind, metadata: { name: "one", namespace: "kube-system" } };
  const [{ manifest }] = Object.values(
    synthesized((stack) => new Manifest(stack, "one", { object })).resource.kubernetes_manifest,
  );
  expect(manifest.metadata.namespace).toBe(namespace);
});

test("a custom object that is forgotten and still declared is refused", () => {
  const identity = { apiVersion: "acme.example/v1", kind: "Queue", name: "one" };
  const define = (stack) => {
    new Manifest(stack, "one", {
      object: { apiVersion: identity.apiVersion, kind: "Queue", metadata: { name: "one" } },
    });
    stack.forget(identity);
  };
  expect(() => synthesized(define)).toThrow("Queue/one is forgotten but still declared");
});
