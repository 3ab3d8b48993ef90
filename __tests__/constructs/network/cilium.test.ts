import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { NetworkPolicy, Peer } from "keelson";
import { needs, referencePath, testWith } from "../../support/requirements";
import { shopProgram } from "./program";

test("host names and the API server use Cilium's own policy, and the rest stays standard", () => {
  const { program, web, db } = shopProgram({ cni: "cilium" });
  web.allowTo([db, "API.example.com.:443", "udp://*.time.example.com:123", Peer.apiServer()]);
  db.allowFrom(Peer.apiServer());
  expect(program.connections()).toEqual([
    "kube-system/konnectivity-agent > shop/db TCP/5432",
    "kubernetes.default.svc > shop/db TCP/5432",
    "shop/web > *.time.example.com UDP/123",
    "shop/web > api.example.com TCP/443",
    "shop/web > kubernetes.default.svc TCP/443,TCP/6443",
    "shop/web > shop/db TCP/5432",
  ]);
  const hosts = ["a.time.example.com", "time.example.com", "a.b.time.example.com", "example.org", "8.8.8.8"];
  expect(hosts.filter((host) => program.reaches("web", host))).toEqual(["a.time.example.com"]);
});

test("a stack that needs neither has no custom resource, so it plans without a cluster", () => {
  const { program, web, db } = shopProgram({ cni: "cilium" });
  web.allowTo(db);
  expect(program.objects("CiliumNetworkPolicy")).toEqual([]);
});

testWith([needs.reference()], "every form of Cilium policy is accepted by the published schema", () => {
  const dns = { addresses: ["169.254.20.10/32"] };
  const { program, shop, web, db } = shopProgram({ cni: "cilium", dns, enables: ["sctp"] });
  web.allowTo(["example.com:8000-9000", "sctp://*.example.com:9", Peer.apiServer()]);
  web.allowTo(Peer.host("many.example.com"), { ports: Array.from({ length: 90 }, (_, n) => ({ port: 2 * n + 1 })) });
  web.expose({ host: "example.com", ingress: { className: "cilium", from: "cilium" } });
  db.allowFrom(Peer.apiServer(), { ports: "all" });
  new NetworkPolicy(shop, "named", {
    description: "Text",
    pods: { expressions: [{ key: "tier", operator: "Exists" }] },
    ingress: [{ from: Peer.apiServer(), ports: [{ port: "webhook" }] }],
  });

  const schema = JSON.parse(readFileSync(referencePath("schemas", "ciliumnetworkpolicy-v2.json"), "utf8"));
  const validate = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false }).compile(schema);
  const policies = program.objects("CiliumNetworkPolicy");
  expect(policies.map((policy) => validate(policy) || validate.errors)).toEqual([true, true, true, true]);
  expect(validate({ ...policies[0], spec: { endpointSelector: {}, egress: [{ toFqdns: [] }] } })).toBe(false);
  expect(program.reaches("db", "own-node", "udp/53")).toBe(true);
  expect(program.reaches("cilium-proxy", "web", "8080")).toBe(true);
});
