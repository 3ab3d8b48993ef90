import { Deployment, HelmChart, KubernetesStack, Namespace } from "keelson";
import { stringify } from "yaml";
import { Project } from "../../support/project";
import { app, denyAll, deployment, lines, policy } from "./objects";

describe("with manifests", () => {
  const internet = { ipBlock: { cidr: "0.0.0.0/0", except: ["10.0.0.0/8"] } };
  const objects = [
    deployment("shop/web"),
    deployment("shop/db"),
    denyAll("shop"),
    policy("shop/web", {
      podSelector: app("web"),
      egress: [{ to: [{ podSelector: app("db") }, internet], ports: [{ port: 5432 }] }],
    }),
    policy("shop/db", { podSelector: app("db"), ingress: [{ from: [{ podSelector: app("web") }] }] }),
    { apiVersion: "crd.projectcalico.org/v1", kind: "GlobalNetworkPolicy", metadata: { name: 'a"]`<b>' } },
  ];
  let project: Project;
  beforeAll(() => {
    project = new Project({ files: { "k8s/all.yaml": objects.map((each) => stringify(each)).join("---\n") } });
  });
  const network = (...args: string[]) => project.keelson(["network", "--manifests", "k8s", ...args]);

  test("the table is short, and names what was not evaluated", async () => {
    const { status, stdout } = await network();
    expect(status).toBe(0);
    expect(stdout).toMatch(/^shop\/web +shop\/db +TCP\/5432\nshop\/web +0.0.0.0\/0 except 10.0.0.0\/8 +TCP\/5432$/m);
    expect(stdout).toContain("Not evaluated: GlobalNetworkPolicy");
  });

  test("JSON has one CIDR for each end", async () => {
    const result = JSON.parse((await network("--json")).stdout);
    expect(result).toMatchObject({ schemaVersion: 1, unevaluated: [{ kind: "GlobalNetworkPolicy" }] });
    expect(result.connections).toHaveLength(9);
    expect(result.connections[1]).toEqual({
      cluster: "manifests",
      from: "shop/web",
      fromKind: "Deployment",
      to: "0.0.0.0/5",
      toKind: "External",
      ports: ["TCP/5432"],
    });
  });

  test("names stay text in a Mermaid graph", async () => {
    const { stdout } = await network("--mermaid");
    expect(stdout).toMatch(/^flowchart LR\n[^]*n0\["web"\][^]*n0 -->\|"TCP\/5432"\| n1/);
    expect(stdout).toContain("a#34;#93;#96;#60;b#62;");
  });

  test.each([
    [["web", "shop/db"], /^yes: .* on TCP\/5432\n.*by NetworkPolicy shop\/web\n.*by NetworkPolicy shop\/db\n/],
    [["web", "db", "--port", "udp/5432"], /^no: .*\n.*egress.*denied.*shop\/deny, NetworkPolicy shop\/web\n/],
    [["web", "8.8.8.8"], /^yes: /],
    [["web", "10.1.2.3"], /^no: /],
    [["web", "8.0.0.0/6"], /^yes: [^]*only a part/],
    [["web", "example.com"], /^no: [^]*Ask about its address/],
  ])("a question about %j names the deciding policies", async ([from, to, ...rest], answer) => {
    const { status, stdout } = await network("--from", from!, "--to", to!, ...rest);
    expect([status, stdout]).toEqual([0, expect.stringMatching(answer)]);
  });

  test("one end alone filters the list", async () => {
    expect(lines(JSON.parse((await network("--to", "db", "--json")).stdout).connections)).toEqual([
      "shop/web > shop/db TCP/5432",
    ]);
  });

  test.each([
    [["--from", "shop/wbe", "--to", "db"], /"shop\/wbe" is not a workload.*shop\/web/],
    [["--manifests", "missing"], /missing does not exist/],
    [["--from", "web", "--to", "db", "--port", "http"], /not a port/],
  ])("%j is an error, never a no", async (args, message) => {
    const { status, stdout, stderr } = await network(...args);
    expect([status, stdout, stderr]).toEqual([1, "", expect.stringMatching(message)]);
  });
});

test("a named stack is analysed with the rest of its cluster, and with no cluster to ask", async () => {
  const project = new Project();
  project.synth((scope) => {
    const connection = { auth: { kind: "kubeconfig", path: "missing", context: "dev" } } as const;
    const [web, db] = ["web", "db", "other"].map((name) => {
      const cluster = { connection, network: { cni: "calico" } } as const;
      const stack = new KubernetesStack(scope, name, { cluster, backend: { kind: "local", directory: ".state" } });
      const namespace = new Namespace(stack, name);
      const workload = new Deployment(namespace, name, { containers: [{ image: "a:1", ports: [{ port: 80 }] }] });
      return { namespace, workload };
    });
    web!.workload.allowTo(db!.workload);
    const cache = new HelmChart(web!.namespace, "cache", { chart: "oci://example.com/cache", version: "1.0.0" });
    web!.workload.allowTo(cache.pods(), { ports: [{ port: 6379 }] });
  });
  const { connections, warnings } = JSON.parse(
    (await project.keelson(["network", "web", "--skip-synth", "--json"])).stdout,
  );
  expect(lines(connections)).toEqual([
    "web/cache > kube-system/kube-dns TCP/53,UDP/53",
    "web/web > db/db TCP/80",
    "web/web > kube-system/kube-dns TCP/53,UDP/53",
    "web/web > web/cache TCP/6379",
  ]);
  expect(warnings).toEqual([expect.stringMatching(/not rendered.*web\/cache/)]);
});
