import { renameSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { type App, TerraformVariable } from "cdktf";
import { Construct } from "constructs";
import { type Backend, ConfigMap, Deployment, HelmChart, KubernetesStack, Namespace } from "keelson";
import { Peer, Secret, SecretValue } from "keelson";
import { echoChart, filesUnder } from "../../support/fixtures";
import { Project } from "../../support/project";

function stackOn(scope: Construct, id: string, context = "dev", backend?: Backend): KubernetesStack {
  return new KubernetesStack(scope, id, {
    cluster: { connection: { auth: { kind: "kubeconfig", path: "kube/config", context } }, network: { cni: "calico" } },
    backend: backend ?? { kind: "local", directory: ".state" },
  });
}

const synthOf = (define: (app: App) => unknown) => () => new Project().synth(define);
const withChart = (app: App) =>
  new HelmChart(new Namespace(stackOn(app, "shop"), "shop"), "cache", { chart: "./chart" });

test.each<[string, (shop: Namespace, token: string) => unknown, RegExp]>([
  ["a name", (shop, name) => new ConfigMap(shop, "settings", { name }), /name is known only during a deploy/],
  ["a chart's path", (shop, path) => new HelmChart(shop, "cache", { chart: `./${path}` }), /chart is known only/],
  [
    "a CIDR with exceptions",
    (shop, cidr) =>
      new Deployment(shop, "web", { containers: [{ image: "web:1" }] }).allowTo(
        Peer.cidr(cidr, { except: ["10.0.0.0/24"] }),
        {
          ports: [{ port: 443 }],
        },
      ),
    /cidr.* is known only/i,
  ],
])("a token as %s, which synth must read, is refused by the prop's name", (_, use, message) => {
  const synth = synthOf((app) => {
    const stack = stackOn(app, "shop");
    use(new Namespace(stack, "shop"), new TerraformVariable(stack, "later", {}).stringValue);
  });
  expect(synth).toThrow(message);
});

test("two objects of one kind and name are an error that names both", () => {
  const synth = synthOf((app) => {
    const shop = new Namespace(stackOn(app, "shop"), "shop");
    new ConfigMap(shop, "first", { name: "settings" });
    new ConfigMap(shop, "second", { name: "settings" });
  });
  expect(synth).toThrow(/second.*also declared by.*first/);
});

test("a-b in c and b in c-a have different addresses", () => {
  const project = new Project();
  project.synth((app) => {
    const stack = stackOn(app, "shop");
    new ConfigMap(new Namespace(stack, "c"), "a-b");
    new ConfigMap(new Namespace(stack, "c-a"), "b");
  });
  const { resource } = project.stack("shop").json<{ resource: Record<string, object> }>();
  expect(Object.keys(resource.kubernetes_config_map_v1 ?? {})).toHaveLength(2);
});

test("two folders give the same bytes, and a local chart travels with the stack", () => {
  const [one, other] = [1, 2].map(() => {
    const project = new Project({ files: echoChart("chart") });
    project.synth(withChart);
    return filesUnder(project.path("cdktf.out"));
  });
  expect(one).toEqual(other);
  expect(Object.keys(one ?? {})).toContainEqual(expect.stringMatching(/^stacks\/shop\/.*templates\/settings.yaml$/));
});

test("renaming a file of a local chart changes the release", () => {
  const project = new Project({ files: echoChart("chart") });
  const release = () => {
    project.synth(withChart);
    return project.stack("shop").json<{ resource: { helm_release: object } }>().resource.helm_release;
  };
  const before = release();
  expect(release()).toEqual(before);
  renameSync(project.path("chart/templates/settings.yaml"), project.path("chart/templates/_settings.yaml"));
  expect(release()).not.toEqual(before);
});

test("a value from another stack, as a key, as text or as a number, makes that stack a dependency", () => {
  const project = new Project();
  const dependencies = project.synth((app) => {
    const later = new TerraformVariable(stackOn(app, "upstream"), "later", {});
    const uses: ((namespace: Namespace) => unknown)[] = [
      (scope) => new ConfigMap(scope, "settings", { data: { [later.stringValue]: "key" } }),
      (scope) => new ConfigMap(scope, "settings", { data: { text: `a ${later.stringValue}` } }),
      (scope) => new Deployment(scope, "web", { minReadySeconds: later.numberValue, containers: [{ image: "web:1" }] }),
    ];
    return uses.map((use, index) => {
      const stack = stackOn(app, `user-${index}`);
      use(new Namespace(stack, `user-${index}`));
      return stack.dependencies;
    });
  });
  expect(dependencies.map((stacks) => stacks.map(({ node }) => node.id))).toEqual(Array(3).fill(["upstream"]));
  expect(JSON.stringify(project.stack("upstream").json().output)).toContain("var.later");
});

test.each(["resource", "stack"])("an override of the %s merges into what a construct wrote", (level) => {
  const project = new Project();
  project.synth((app) => {
    const stack = stackOn(app, "shop");
    const { resource } = new ConfigMap(new Namespace(stack, "shop"), "settings", { data: { kept: "1" } });
    if (level === "resource") resource?.addOverride("data.added", "2");
    else stack.addOverride("resource.kubernetes_config_map_v1.shop_settings.data.added", "2");
  });
  expect(project.stack("shop").json()).toHaveProperty("resource.kubernetes_config_map_v1.shop_settings.data", {
    kept: "1",
    added: "2",
  });
});

test("two stacks cannot share a state", () => {
  const backend = { kind: "cloud", organization: "acme", workspace: "one", remoteRuns: false } as const;
  expect(synthOf((app) => ["a", "b"].map((id) => stackOn(app, id, "dev", backend)))).toThrow(/uses the same state/);
});

test("two stacks of one id under different parents are an error", () => {
  const synth = synthOf((app) => ["east", "west"].map((id) => stackOn(new Construct(app, id), "shop")));
  expect(synth).toThrow(/west\/shop.*east\/shop.*same id/);
});

test("one secret variable for two clusters is refused, unless it is declared shared", () => {
  const synth = (shared: boolean) =>
    synthOf((app) => {
      for (const context of ["staging", "production"]) {
        const data = { key: SecretValue.variable("licence", { shared }) };
        new Secret(new Namespace(stackOn(app, context, context), "shop"), "licence", { data });
      }
    });
  expect(synth(false)).toThrow(/"licence" is used for the clusters "staging" and "production"/);
  expect(synth(true)).not.toThrow();
});

test("the errors of all stacks are reported together", () => {
  const synth = synthOf((app) => ["a", "b"].map((id) => new Namespace(stackOn(app, id), `Bad_${id}`)));
  expect(synth).toThrow(/2 errors[^]*Bad_a[^]*Bad_b/);
});
