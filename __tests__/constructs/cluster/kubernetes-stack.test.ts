import { readFileSync } from "node:fs";
import { Aspects, TerraformResource, TerraformVariable } from "cdktf";
import { ConfigMap, Deployment, KubernetesStack, Namespace } from "keelson";
import { Project } from "../../support/project";

const cluster = {
  connection: { auth: { kind: "kubeconfig", path: "kubeconfig", context: "dev" } },
  network: { cni: "calico" },
};

function synth(define) {
  const project = new Project();
  project.synth((app) => {
    const stack = new KubernetesStack(app, "main", { cluster, backend: { kind: "local", directory: ".state" } });
    define(stack, new Namespace(stack, "shop"));
  });
  const { annotations } = JSON.parse(readFileSync(project.path("cdktf.out", "manifest.json"), "utf8")).stacks.main;
  return { resource: project.stack("main").json().resource, warnings: annotations.map(({ message }) => message) };
}

function application(stack, shop) {
  const settings = new ConfigMap(shop, "settings", { data: { a: "${HOME} } {", b: "1e5" } });
  const count = new TerraformVariable(stack, "replicas", {}).numberValue;
  new Deployment(shop, "fixed", { containers: [{ image: "a:1", ports: [{ port: 80 }], envFrom: [settings] }] });
  new Deployment(shop, "variable", { containers: [{ image: "a:1" }], minReadySeconds: count });
}

test("attributes that skip cdktf's search for tokens come out the same as through it", () => {
  const direct = synth(application);
  const searched = synth((stack, shop) => {
    stack.addOverride("resource.terraform_data", {});
    application(stack, shop);
  });
  expect(direct.resource).toEqual(searched.resource);
  expect(direct.resource.kubernetes_deployment_v1.shop_variable.spec.min_ready_seconds).toBe("${var.replicas}");
});

test("overrides reach an object from its resource, an aspect and its stack", () => {
  const replicas = (override) =>
    synth((stack, shop) => override(stack, new Deployment(shop, "web", { containers: [{ image: "a:1" }] }))).resource
      .kubernetes_deployment_v1.shop_web.spec;
  const visit = (node) => node instanceof TerraformResource && node.addOverride("spec.replicas", "7");
  for (const override of [
    (_stack, web) => visit(web.resource),
    (stack) => Aspects.of(stack).add({ visit }),
    (stack) => stack.addOverride("resource.kubernetes_deployment_v1.shop_web.spec.replicas", "7"),
  ]) {
    expect(replicas(override)).toMatchObject({
      replicas: "7",
      selector: { match_labels: { "keelson/deployment": "web" } },
    });
  }
});

test("synth warns of a large stack, and says how to split it", () => {
  const withMaps = (count) =>
    synth((_stack, shop) => Array.from({ length: count }, (_, index) => new ConfigMap(shop, `c${index}`))).warnings;
  expect(withMaps(500)).toEqual([]);
  expect(withMaps(700)).toEqual([expect.stringMatching(/702 resources.*a KubernetesStack of its own/)]);
});
