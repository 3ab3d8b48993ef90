import { readFileSync } from "node:fs";
import { Project } from "../../support/project";
import { succeeded } from "../../support/run";

const configMap = (data, name = "settings") =>
  JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });
const importIn = (project, ...args) => project.keelson(["import", "--context", "dev", ...args]);

test("users' text stays text in the code, and names that are keywords compile", async () => {
  const data = { a: "`${process.exit(3)}`\n\\u{zz} */ \\", b: "one\r\ntwo\u2028three", "c.d": "</script>\n$${x}\n" };
  const pod = { containers: [{ name: "a", image: "a:1", envFrom: [{ configMapRef: { name: "1" } }] }] };
  const workload = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "class" },
    spec: { selector: { matchLabels: { a: "b" } }, template: { metadata: { labels: { a: "b" } }, spec: pod } },
  };
  const odd = { ...workload, metadata: { name: "odd" }, spec: { ...workload.spec, "x\nprocess.exit(4)": 1 } };
  const policy = {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name: "p" },
    spec: { podSelector: { matchLabels: { a: "b" } }, ingress: [{}] },
  };
  const project = new Project({
    files: {
      "in/a.json": configMap(data, "1"),
      "in/b.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [workload, odd, policy] }),
    },
  });
  await project.program((await importIn(project, "in")).stdout);
  succeeded(await project.run(["node", "main.js"]), "synth");
  const { resource } = project.stack("imported-default").json();
  const unescaped = JSON.stringify(resource.kubernetes_config_map_v1.default_1.data).replace(
    /\$\{\\"([$%]+)\\"\}/g,
    "$1",
  );
  expect(JSON.parse(unescaped)).toEqual(data);
});

test("--environment writes a file for stacks/environments", async () => {
  const project = new Project({ files: { "a.json": configMap({ a: "b" }) } });
  const { stdout } = await importIn(project, "a.json", "--environment", "--name", "legacy");
  expect(stdout).toContain("export function define(app: App): void {");
  expect(stdout).toContain('new KubernetesStack(app, "legacy-default", settings)');
});

test.each([
  [[], "Name YAML or JSON files"],
  [["a.json", "--live"], "either files or --live"],
  [["--live"], "Name it with --namespace"],
  [["missing.yaml"], "missing.yaml"],
  [["a.json", "a.json"], "ConfigMap default/settings is given twice"],
  [["a.json", "-o", "kept.ts"], "kept.ts exists already"],
  [["secret.yaml"], "nothing to import"],
])("%j is an error that names the cause", async (args, expected) => {
  const secret = "{ apiVersion: v1, kind: Secret, metadata: { name: a }, stringData: { a: c4nary } }";
  const project = new Project({ files: { "a.json": configMap({}), "kept.ts": "mine", "secret.yaml": secret } });
  const { status, stderr, stdout } = await importIn(project, ...args);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain(expected);
  expect(stderr).not.toMatch(/c4nary|\n {4}at /);
  expect(readFileSync(project.path("kept.ts"), "utf8")).toBe("mine");
});
