import { TerraformVariable } from "cdktf";
import {
  Claim,
  ConfigMap,
  CronJob,
  DaemonSet,
  Deployment,
  HelmChart,
  KubernetesStack,
  LimitRange,
  Manifest,
  Namespace,
  Secret,
  SecretValue,
  Service,
  ServiceAccount,
  StatefulSet,
} from "keelson";
import { Project } from "../support/project";

const cluster = {
  connection: { auth: { kind: "kubeconfig", path: "kubeconfig", context: "dev" } },
  network: { cni: "calico" },
};
const image = "app:1";
const files = {
  "conf/inner/a": "",
  "big.bin": "x".repeat(2 ** 20 + 1),
  "chart/Chart.yaml": "name: a",
  "broken.yaml": "a: [",
};
const project = new Project({ files });

const web =
  (container, pod = {}) =>
  (shop) =>
    new Deployment(shop, "x", { containers: [{ image, ...container }], ...pod });
const other = (shop) => new Namespace(KubernetesStack.of(shop), "other");
const token = (shop) => new TerraformVariable(shop, "v", {}).stringValue;
const claim = (name) => ({ claim: { name, size: "1Gi" } });
const secret = SecretValue.variable("s");

test.each([
  ["memory in thousandths", web({ resources: { memory: "128m" } }), 'Did you mean "128Mi"'],
  ["a quantity with a wrong unit", web({ resources: { memory: "1GB" } }), 'resources.memory is "1GB"'],
  ["a request over its limit", web({ resources: { cpu: 2, limits: { cpu: "500m" } } }), "over its limit of 500m"],
  ["an undefined variable", web({ env: { A: undefined } }), "env.A is undefined"],
  ["a secret value as a variable", web({ env: { A: secret } }), "env.A must be one key of a Secret"],
  ["a port out of range", web({ ports: [{ port: 70000 }] }), "port is 70000"],
  ["a port given twice", web({ ports: [{ port: 80 }, { port: 80 }] }), "TCP/80 is given twice"],
  ["a probe with no port", web({ liveness: { http: "/" } }), "liveness has no port"],
  ["a relative mount", web({ mounts: { data: { emptyDir: {} } } }), "is not absolute"],
  ["two unnamed claims", web({ mounts: { "/a": claim(), "/b": claim() } }), "so they need names"],
  ["replicas on a one-node claim", web({ mounts: { "/a": claim() } }, { replicas: 2 }), "Use a StatefulSet"],
  ["no containers", web({}, { containers: [] }), "containers is empty"],
  ["negative replicas", web({}, { replicas: -1 }), "replicas is -1"],
  ["autoscaling with no request", web({}, { autoscale: { min: 1, max: 2 } }), "Give every container resources.cpu"],
  ["replicas beside autoscale", web({}, { replicas: 2, autoscale: { min: 1, max: 2 } }), "both replicas and autoscale"],
  ["a label that is a sentence", web({}, { labels: { a: "b c" } }), 'labels["a"] is "b c"'],
  ["a label of another selector", web({}, { podLabels: { "keelson/deployment": "db" } }), "belongs to a selector"],
  ["an empty selector", web({}, { selector: {} }), "would match every pod"],
  [
    "a toleration that cannot be read back",
    web({}, { tolerations: [{ key: "node.kubernetes.io/not-ready" }] }),
    "Leave its key out",
  ],
  ["TUN in a restricted namespace", web({ tun: true }), 'securityLevel: "privileged"'],
  ["root in a restricted namespace", web({ security: { user: 0 } }), 'securityLevel: "baseline"'],
  ["text that Terraform would alter", web({ args: ["e\u0301"] }), "Unicode form NFC"],
  [
    "a decimal file mode",
    (shop) => web({ mounts: { "/a": { files: new ConfigMap(shop, "c"), mode: 755 } } })(shop),
    "Write it in octal",
  ],
  [
    "a mount from another namespace",
    (shop) => web({ mounts: { "/a": new ConfigMap(other(shop), "c") } })(shop),
    'from the namespace "other"',
  ],
  [
    "a key of another namespace's Secret",
    (shop) => web({ env: { A: Secret.existing(other(shop), "s").key("a") } })(shop),
    'from the namespace "other"',
  ],
  [
    "a token as a selector",
    (shop) => web({}, { selector: { a: token(shop) } })(shop),
    "selector is known only during a deploy",
  ],
  ["the host of a workload with no Service", (shop) => web({})(shop).host, "it has no Service"],
  [
    "a key that is not there",
    (shop) => new ConfigMap(shop, "x", { data: { a: 1 } }).key("b"),
    'no key "b". Its keys are: a',
  ],
  ["a __proto__ key", (shop) => new ConfigMap(shop, "x", { data: JSON.parse('{"__proto__":"a"}') }), "__proto__"],
  ["a missing file", (shop) => new ConfigMap(shop, "x", { files: { a: "nowhere" } }), 'files["a"] cannot be read'],
  ["a file over 1 MiB", (shop) => new ConfigMap(shop, "x", { files: { a: "big.bin" } }), "the limit is 1048576"],
  ["a nested folder", (shop) => new ConfigMap(shop, "x", { folder: "conf" }), "a ConfigMap is flat"],
  ["a name in upper case", (shop) => new ConfigMap(shop, "x", { name: "Settings" }), '"Settings" is not valid'],
  ["plain text in a Secret", (shop) => new Secret(shop, "x", { data: { a: "hunter2" } }), 'data["a"] is plain text'],
  ["adopting a Secret", (shop) => new Secret(shop, "x", { data: { a: secret }, adopt: true }), "Secret.existing()"],
  ["a Secret's patch with no consent", (shop) => Secret.existing(shop, "x").patch({ a: secret }), "storeInState: true"],
  [
    "a patch of the app's own object",
    (shop) => ConfigMap.existing(shop, new ConfigMap(shop, "x").name).patch({ a: 1 }),
    "would undo the patch",
  ],
  ["a claim's size in thousandths", (shop) => new Claim(shop, "x", { size: "10m" }), 'size is "10m"'],
  ["a limit range with no limits", (shop) => new LimitRange(shop, "x", {}), "limits nothing"],
  [
    "a StatefulSet's long name",
    (shop) => new StatefulSet(shop, "x", { name: "a".repeat(53), containers: [{ image }] }),
    "at most 52",
  ],
  [
    "a DaemonSet on a one-node claim",
    (shop) => new DaemonSet(shop, "x", { containers: [{ image, mounts: { "/a": claim() } }] }),
    "All nodes would share",
  ],
  [
    "a schedule with six fields",
    (shop) => new CronJob(shop, "x", { schedule: "0 0 3 * * *", containers: [{ image }] }),
    "Use five fields",
  ],
  [
    "an empty list of source ranges",
    (shop) =>
      new Service(shop, "x", {
        selector: { a: "b" },
        ports: [{ port: 1 }],
        type: "LoadBalancer",
        loadBalancer: { sourceRanges: [] },
      }),
    "would admit everyone",
  ],
  [
    "a grant on an empty list of names",
    (shop) => new ServiceAccount(shop, "x").grantRead({ resources: ["secrets"], names: [] }),
    "names is empty",
  ],
  ["a namespaced grant on nodes", (shop) => new ServiceAccount(shop, "x").grantRead("nodes"), 'in: "cluster"'],
  [
    "a chart with a version range",
    (shop) => new HelmChart(shop, "x", { chart: "a", repository: "https://charts.example", version: "^1.0.0" }),
    "Give an exact one",
  ],
  ["a chart that is nowhere", (shop) => new HelmChart(shop, "x", { chart: "redis" }), "not a folder with a Chart.yaml"],
  [
    "a secret in a list of values",
    (shop) => new HelmChart(shop, "x", { chart: "chart", values: { a: [secret] } }),
    "values.a.0 is a secret inside a list",
  ],
  [
    "a repository's password with no consent",
    (shop) =>
      new HelmChart(shop, "x", {
        chart: "a",
        repository: "https://charts.example",
        version: "1.0.0",
        credentials: { username: "u", password: secret },
      }),
    "storeInState: true",
  ],
  [
    "a Secret in a manifest",
    (shop) =>
      new Manifest(shop, "x", {
        object: { apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, stringData: { a: "hunter2" } },
      }),
    "Use the Secret construct",
  ],
  ["a broken YAML file", (shop) => new Manifest(shop, "x", { file: "broken.yaml" }), "broken.yaml"],
])("%s is refused at synth, by path and with the cause", (_name, define, expected) => {
  let message = "no error";
  try {
    project.synth((app) =>
      define(
        new Namespace(
          new KubernetesStack(app, "main", { cluster, backend: { kind: "local", directory: ".state" } }),
          "shop",
        ),
      ),
    );
  } catch (error) {
    message = error.message;
  }
  expect(message).toContain(expected);
  expect(message).toMatch(/^Keelson found \d+ errors?:\n {2}\[main\/shop\/x/);
  expect(message).not.toContain("hunter2");
});
