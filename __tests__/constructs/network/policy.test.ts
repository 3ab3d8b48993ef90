import { TerraformVariable } from "cdktf";
import { Deployment, KubernetesStack, Namespace, NetworkPolicy, Peer, Service, ServiceAccount } from "keelson";
import type { NetworkProfile } from "keelson";
import { analyseNetwork } from "../../../cli/network/analysis";
import { clustersOfStacks } from "../../../cli/network/sources/stacks";
import { Program, shopProgram, workload } from "./program";

const https = { ports: [{ port: 443 }] };

describe("allowTo and allowFrom", () => {
  test("one workload allowed from another namespace leaves its neighbours shut out", () => {
    const { program, db } = shopProgram();
    const jobs = program.namespace("jobs");
    jobs.allowAllEgress();
    db.allowFrom(workload(jobs, "report"));
    workload(jobs, "neighbour");
    const elsewhere = program.namespace("elsewhere");
    elsewhere.allowAllEgress();
    workload(elsewhere, "report");
    expect(program.connections().filter((line) => line.includes("shop/"))).toEqual(["jobs/report > shop/db TCP/5432"]);
  });

  test("each half goes into its own stack, with no dependency between them", () => {
    const { program, web } = shopProgram();
    const api = workload(program.namespace("api"), "api");
    web.allowTo(api);
    const names = (stack: string) => program.objects("NetworkPolicy", stack).map(({ metadata }) => metadata.name);
    expect([names("shop").sort(), names("api").sort()]).toEqual([
      ["default-deny", "deployment-web"],
      ["default-deny", "deployment-api"],
    ]);
    expect([web, api].flatMap((each) => KubernetesStack.of(each).dependencies)).toEqual([]);
  });

  test("a rule names the container's port, not the Service's, and by default the two are equal", () => {
    const { program, shop, web, db } = shopProgram();
    const api = workload(shop, "api", [{ port: 8080, servicePort: 80, name: "http" }, { port: 9090 }]);
    web.allowTo(api.service!, { ports: [{ port: 80 }] });
    db.allowTo(new Service(shop, "front", { workload: api, ports: [{ port: 443, targetPort: "http" }] }));
    expect(program.connections()).toEqual(["shop/db > shop/api TCP/8080", "shop/web > shop/api TCP/8080"]);
    expect(program.objects("Service").find(({ metadata }) => metadata.name === "web")).toMatchObject({
      spec: { ports: [{ port: 8080, targetPort: 8080 }] },
    });
  });

  test("each port keeps its protocol, and each rule its endpoints", () => {
    const { program, web, db } = shopProgram();
    web.allowTo(["10.0.0.1:5432", "udp://10.0.0.5:53", "[2001:db8::1]:443", "sctp://10.1.0.0/16:8000-9000"]);
    web.allowTo(db, { ports: [{ port: "sql" }, { port: 9125, protocol: "UDP" }] });
    expect(program.connections()).toEqual([
      "shop/web > 10.0.0.1/32 TCP/5432",
      "shop/web > 10.0.0.5/32 UDP/53",
      "shop/web > 10.1.0.0/16 SCTP/8000-9000",
      "shop/web > 2001:db8::1/128 TCP/443",
      "shop/web > shop/db TCP/5432,UDP/9125",
    ]);
  });

  test("a container's endpoints become rules", () => {
    const { program, shop, db } = shopProgram();
    const initContainers = [{ image: "a:1", endpoints: ["https://192.0.2.1"] }];
    new Deployment(shop, "job", { initContainers, containers: [{ image: "a:1", endpoints: [db] }] });
    expect(program.connections()).toEqual(["shop/job > 192.0.2.1/32 TCP/443", "shop/job > shop/db TCP/5432"]);
  });

  test("selectors and namespaces get their half where the app closed them, and close nothing else", () => {
    const { program, web, db } = shopProgram();
    const watching = program.namespace("watching", { labels: { team: "ops" } });
    workload(watching, "scraper", [], { labels: { role: "scraper" } });
    workload(watching, "dashboard");
    workload(program.namespace("open", { isolated: false, labels: { team: "ops" } }), "tool");
    web.allowFrom(Peer.pods({ namespace: "*", expressions: [{ key: "role", operator: "In", values: ["scraper"] }] }));
    db.allowFrom(Peer.namespace({ labels: { team: "ops" } }));
    expect(program.connections().filter((line) => line.includes("shop/"))).toEqual([
      "open/tool > shop/db TCP/5432",
      "watching/dashboard > shop/db TCP/5432",
      "watching/scraper > shop/db TCP/5432",
      "watching/scraper > shop/web TCP/8080",
    ]);
    expect(program.objects("NetworkPolicy", "open")).toEqual([]);
  });

  test("the order of the calls changes no byte", () => {
    const [first, second] = [shopProgram(), shopProgram()];
    first.web.allowTo([first.db, "10.0.0.1:5432", "10.0.0.2:80"]);
    second.web.allowTo(["10.0.0.2:80", "10.0.0.1:5432", "10.0.0.2:80"]);
    second.db.allowFrom(second.web);
    expect(second.program.objects("NetworkPolicy")).toEqual(first.program.objects("NetworkPolicy"));
  });

  test("an address that only a deploy knows is written, and the analysis says that it lacks it", () => {
    const { program, web } = shopProgram();
    web.allowTo(Peer.cidr(new TerraformVariable(web, "range", {}).stringValue), https);
    expect(JSON.stringify(program.synth())).toMatch(/"cidr":"\$\{var\./);
    expect(analyseNetwork(clustersOfStacks(program.synth())).unevaluated).toMatchObject([{ name: "deployment-web" }]);
  });
});

test("the internet has no private, shared, loopback or link-local address", () => {
  const { program, web } = shopProgram();
  web.allowTo(Peer.internet(), https);
  const outside = ["8.8.8.8", "100.128.0.1", "172.32.0.1", "2606:4700::1111"];
  const inside = ["10.9.9.9", "172.31.0.1", "192.168.1.1", "100.127.0.1", "127.0.0.1", "169.254.0.1"];
  const insideV6 = ["fd00::1", "fc00::1", "fe80::1", "::1", "::ffff:10.0.0.1", "shop/db"];
  expect([...outside, ...inside, ...insideV6].filter((to) => program.reaches("web", to))).toEqual(outside);
});

describe("DNS", () => {
  test("works over UDP and TCP under default deny, also with a node-local resolver", () => {
    const program = new Program({ dns: { addresses: ["169.254.20.10"] } });
    workload(program.namespace("shop"), "web");
    expect(program.connections({ dns: true })).toEqual([
      "shop/web > 169.254.20.10/32 TCP/53,UDP/53",
      "shop/web > kube-system/kube-dns TCP/53,UDP/53",
    ]);
  });

  test("survives the first egress rule in an open namespace", () => {
    const program = new Program();
    workload(program.namespace("old", { adopt: true }), "web").allowTo("10.0.0.1:80");
    expect(program.connections({ dns: true })).toEqual([
      "0.0.0.0/0 > old/web all",
      "old/web > 10.0.0.1/32 TCP/80",
      "old/web > kube-system/kube-dns TCP/53,UDP/53",
    ]);
  });
});

test("the API server is reached at the profile's addresses, and calls webhooks from them", () => {
  const { program, web } = shopProgram({ apiServer: { addresses: ["10.0.1.0/24"], ports: [443] } });
  web.allowTo(Peer.apiServer());
  web.allowFrom(Peer.apiServer());
  expect(program.connections()).toEqual([
    "10.0.1.0/24 > shop/web TCP/8080",
    "kube-system/konnectivity-agent > shop/web TCP/8080",
    "shop/web > 10.0.1.0/24 TCP/443",
  ]);
});

test("a cloud identity reaches its agent and nothing more, and closes nothing in an open namespace", () => {
  const program = new Program();
  for (const namespace of [program.namespace("shop"), program.namespace("open", { isolated: false })]) {
    const egress = [{ peer: Peer.cidr("169.254.170.23/32"), ports: [{ port: 80 }] }];
    const identity = { serviceAccount: { namespace: namespace.name, name: "web" }, egress };
    workload(namespace, "web", [], { serviceAccount: new ServiceAccount(namespace, "web", { identity }) });
  }
  expect(program.connections().filter((line) => line.includes("shop/"))).toEqual([
    "shop/web > 169.254.170.23/32 TCP/80",
  ]);
  expect(program.objects("NetworkPolicy", "open")).toEqual([]);
});

test.each<[string, (shop: Namespace) => void, string[]]>([
  ["isolate", () => {}, []],
  ["allowInside", (shop) => shop.allowInside(), ["shop/a > shop/b all", "shop/b > shop/a all"]],
  ["allowDns", (shop) => shop.allowDns(), ["shop/a > kube-system/kube-dns TCP/53,UDP/53"]],
  ["allowApiServer", (shop) => shop.allowApiServer(), ["shop/a > 10.0.0.1/32 TCP/443,TCP/6443"]],
  ["allowAllIngress", (shop) => shop.allowAllIngress(), ["0.0.0.0/0 > shop/a all"]],
  ["allowAllEgress", (shop) => shop.allowAllEgress(), ["shop/a > 0.0.0.0/0 all"]],
  ["allowTo", (shop) => shop.allowTo("udp://10.0.0.5:514"), ["shop/a > 10.0.0.5/32 UDP/514"]],
  ["allowFrom", (shop) => shop.allowFrom("10.0.0.5:9100"), ["10.0.0.5/32 > shop/a TCP/9100"]],
])("the namespace preset %s allows that and no more", (_, preset, expected) => {
  const program = new Program({ apiServer: { addresses: ["10.0.0.1/32"] } });
  const shop = program.namespace("shop");
  for (const name of ["a", "b"]) workload(shop, name);
  shop.isolate({ dns: false });
  preset(shop);
  expect(program.connections({ dns: true }).filter((line) => line.includes("shop/a"))).toEqual(expected);
});

test("an adopted namespace is closed only after the rules that keep its pods working exist", () => {
  const program = new Program();
  workload(program.namespace("old", { adopt: true, isolated: true }), "web").allowTo("10.0.0.1:80");
  expect(program.synth()[0]?.config.resource?.kubernetes_network_policy_v1?.["old_default-deny"]?.depends_on).toContain(
    "kubernetes_network_policy_v1.old_deployment-web",
  );
});

test("a standalone policy has a description and several rules", () => {
  const { program, shop, web, db } = shopProgram();
  new NetworkPolicy(shop, "database", {
    description: "Keeps ${backups} flowing",
    pods: db,
    ingress: [{ from: web }, { from: Peer.cidr("10.0.0.0/8", { except: ["10.128.0.0/9"] }), ports: [{ port: 9187 }] }],
    egress: [{ to: "192.0.2.7:22" }],
  });
  expect(program.connections()).toEqual([
    "10.0.0.0/9 > shop/db TCP/9187",
    "shop/db > 192.0.2.7/32 TCP/22",
    "shop/web > shop/db TCP/5432",
  ]);
  expect(program.objects("NetworkPolicy").map(({ metadata }) => metadata)).toContainEqual({
    namespace: "shop",
    name: "database",
    annotations: { "keelson/description": "Keeps ${backups} flowing" },
  });
});

type Shop = ReturnType<typeof shopProgram>;
const manyPorts = Array.from({ length: 25 }, (_, index) => ({ port: 1000 + index }));

test.each<[string, (shop: Shop) => unknown, RegExp, Partial<NetworkProfile>?]>([
  ["no peers", ({ web }) => web.allowTo([]), /\[shop\/shop\/web\] The list of peers is empty/],
  ["no ports", ({ web, db }) => web.allowTo(db, { ports: [] }), /empty list as every port/],
  ["ports left out", ({ web }) => web.allowTo(Peer.internet()), /declares no ports/],
  [
    "a destination with no ports",
    ({ web, shop }) => web.allowTo(workload(shop, "x", [])),
    /shop\/x\] declares no ports/,
  ],
  ["no rules", ({ shop }) => new NetworkPolicy(shop, "p", { pods: "all", ingress: [] }), /ingress is an empty list/],
  ["an empty selector", ({ web }) => web.allowFrom(Peer.pods({ labels: {} })), /selector is empty/],
  ["an empty namespace selector", ({ web }) => web.allowFrom(Peer.namespace({})), /selector is empty/],
  ["a label with no value", ({ web }) => web.allowFrom(Peer.pods({ labels: { a: undefined as never } })), /label "a"/],
  ["a host name on Calico", ({ web }) => web.allowTo("db.example.com:5432"), /"calico" cannot filter by name/],
  ["a host name as a caller", ({ web }) => web.allowFrom(Peer.host("example.com")), /callers are not known by name/],
  ["a name in the cluster", ({ web, db }) => web.allowTo(`${db.host}:5432`), /inside the cluster/],
  ["a mistyped address", ({ web }) => web.allowTo("10.0.0.256:80"), /not a host name/],
  ["a path", ({ web }) => web.allowTo("https://10.0.0.1/api"), /cannot filter by path/],
  ["a password", ({ web }) => web.allowTo("tcp://me:hunter2@10.0.0.1:1"), /^(?![^]*hunter2)[^]*has a login/],
  ["two sets of ports", ({ web }) => web.allowTo("10.0.0.1:80", https), /in one place/],
  ["host bits", ({ web }) => web.allowTo(Peer.cidr("10.1.2.3/8"), https), /Use 10.0.0.0\/8, or 10.1.2.3\/32/],
  [
    "a foreign exception",
    ({ web }) => web.allowTo(Peer.cidr("10.0.0.0/8", { except: ["::/9"] }), https),
    /not a smaller/,
  ],
  ["a misspelt port name", ({ web, db }) => web.allowTo(db, { ports: [{ port: "sq" }] }), /one of: sql/],
  ["a port name outside", ({ web }) => web.allowTo("10.0.0.1", { ports: [{ port: "sql" }] }), /only pods have named/],
  [
    "a backward range",
    ({ web, db }) => web.allowTo(db, { ports: [{ port: 9, endPort: 8 }] }),
    /endPort of port 9 is 8/,
  ],
  ["an unknown API server", ({ web }) => web.allowTo(Peer.apiServer()), /network.apiServer.addresses/],
  [
    "another cluster",
    ({ web, program }) => web.allowTo(workload(new Namespace(program.stack("far", "far"), "far"), "x")),
    /in the cluster "far", not in "dev"/,
  ],
  [
    "a pod on its node's network",
    ({ web, program }) =>
      web.allowFrom(workload(program.namespace("n", { securityLevel: "privileged" }), "x", [], { hostNetwork: true })),
    /node's network/,
  ],
  ["a cluster that enforces nothing", () => {}, /1 error:\n.*acceptUnenforcedPolicies/, { cni: "none" }],
  ["an unknown CNI", () => {}, /network.cni is "flannel"/, { cni: "flannel" as never }],
  ["SCTP on Cilium", ({ web }) => web.allowTo("sctp://10.0.0.1:9"), /add "sctp"/, { cni: "cilium" }],
  ["a range on Dataplane V2", ({ web }) => web.allowTo("10.0.0.1:1-9"), /"port-ranges"/, { cni: "gke-dataplane-v2" }],
  ["25 ports on AWS", ({ web, db }) => web.allowTo(db, { ports: manyPorts }), /enforces 24/, { cni: "aws-vpc-cni" }],
  [
    "a Service that changes the port on AWS",
    ({ web, shop }) => web.allowTo(workload(shop, "x", [{ port: 8080, servicePort: 80 }])),
    /shop\/x: 80 to 8080/,
    { cni: "aws-vpc-cni" },
  ],
] as const)("%s is an error", (...[, define, message, network]) => {
  const shop = shopProgram(network);
  define(shop);
  expect(() => shop.program.synth()).toThrow(message);
});

test("policies that nothing enforces are written once the user accepts that", () => {
  const { program } = shopProgram({ cni: "none", acceptUnenforcedPolicies: true });
  expect(program.objects("NetworkPolicy")).toHaveLength(1);
});
