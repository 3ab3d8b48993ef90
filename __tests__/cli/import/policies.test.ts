import fc from "fast-check";
import { Project } from "../../support/project";
import { succeeded } from "../../support/run";

const APPS = ["a", "b", "c"];
const NAMESPACES = Array.from({ length: 40 }, (_, index) => `n${index}`);
const some = (item, most = 2) => fc.option(fc.array(item, { maxLength: most }), { nil: undefined, freq: 6 });

const pods = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...APPS).map((app) => ({ matchLabels: { app } })) },
  fc.constantFrom(
    {},
    { matchLabels: { tier: "x" } },
    { matchExpressions: [{ key: "app", operator: "NotIn", values: ["a"] }] },
  ),
);
const namespaces = fc.constantFrom(
  {},
  { matchLabels: { odd: "true" } },
  { matchLabels: { "kubernetes.io/metadata.name": "n1" } },
);
const peer = fc.oneof(
  { weight: 5, arbitrary: fc.record({ podSelector: pods }) },
  fc.record({ namespaceSelector: namespaces, podSelector: pods }, { requiredKeys: ["namespaceSelector"] }),
  fc.constant({ ipBlock: { cidr: "10.0.0.0/8", except: ["10.1.0.0/16"] } }),
);
// 80 is the Service's port, which a policy does not see.
const port = fc.constantFrom(
  { port: 8080 },
  { port: 8080 },
  { port: 80 },
  { port: "http" },
  { port: 53, protocol: "UDP" },
  { port: 9000, endPort: 9010 },
);
const spec = fc.record({
  podSelector: pods,
  policyTypes: fc.constantFrom(undefined, ["Ingress"], ["Egress"], ["Ingress", "Egress"]),
  ingress: some(fc.record({ from: some(peer), ports: some(port) })),
  egress: some(fc.record({ to: some(peer), ports: some(port) })),
});

function objectsOf(namespace, index, specs) {
  const workloads = APPS.flatMap((app) => [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: app, namespace },
      spec: {
        selector: { matchLabels: { app } },
        template: {
          metadata: { labels: { app, tier: app === "c" ? "y" : "x" } },
          spec: { containers: [{ name: app, image: "a:1", ports: [{ name: "http", containerPort: 8080 }] }] },
        },
      },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: app, namespace },
      spec: { selector: { app }, ports: [{ port: 80, targetPort: 8080 }] },
    },
  ]);
  // Half of the namespaces start with a connection that both ends agree on, which random policies seldom have.
  const rule = (key, app) => [{ [key]: [{ podSelector: { matchLabels: { app } } }], ports: [{ port: 8080 }] }];
  const agreed = [
    { podSelector: { matchLabels: { app: "a" } }, policyTypes: ["Egress"], egress: rule("to", "b") },
    { podSelector: { matchLabels: { app: "b" } }, ingress: rule("from", "a") },
  ];
  const policies = [...(index % 2 ? agreed : []), ...specs].map((each, at) => ({
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name: `p${at}`, namespace },
    spec: each,
  }));
  return [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels: { odd: String(index % 2 === 1) } } },
    ...workloads,
    ...policies,
  ];
}

test("random policies allow exactly the same connections after an import", async () => {
  const specs = fc.sample(fc.array(spec, { minLength: 1, maxLength: 4 }), { seed: 7, numRuns: NAMESPACES.length });
  const dns = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "dns", namespace: "kube-system" },
    spec: {
      selector: { matchLabels: { "k8s-app": "kube-dns" } },
      template: {
        metadata: { labels: { "k8s-app": "kube-dns" } },
        spec: { containers: [{ name: "dns", image: "a:1" }] },
      },
    },
  };
  const items = [dns, ...NAMESPACES.flatMap((namespace, index) => objectsOf(namespace, index, specs[index]))];
  const project = new Project({ files: { "all.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) } });
  const { stdout: source } = await project.keelson(["import", "all.json", "--context", "unused"]);
  expect(source.match(/\.allowTo\(b\w*\)/g).length).toBeGreaterThanOrEqual(NAMESPACES.length / 2);

  // A manifest that a policy fell back to is read like any other object.
  await project.program(source);
  const connections = async (...args) => {
    const { stdout } = succeeded(await project.keelson(["network", "--json", ...args]), "network");
    return JSON.parse(stdout).connections.map(({ from, to, ports }) => `${from} ${to} ${ports}`);
  };
  const original = await connections("--manifests", "all.json");
  expect(original.length).toBeGreaterThan(1000);
  expect(await connections()).toEqual(original);
});
