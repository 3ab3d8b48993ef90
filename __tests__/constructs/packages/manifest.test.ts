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
});
