import { Gateway, HelmChart, HttpRoute, Secret, type ExposeOptions, type NetworkProfile } from "keelson";
import { shopProgram, workload } from "./program";

const host = "shop.example.com";
const balancer = {
  kind: "ingress",
  className: "alb",
  from: { addresses: ["10.0.0.0/24"] },
  annotations: { scheme: "internal" },
  tlsAnnotations: { redirect: "443" },
} as const;
const gateway = { kind: "gateway", namespace: "edge", name: "public" } as const;
const foreign = { ...gateway, from: { pods: [{ namespace: "edge", labels: { app: "proxy" } }] } };

describe("the same call", () => {
  test("makes an Ingress with TLS where the profile names a controller, and lets that in", () => {
    const { program, shop } = shopProgram({ exposure: balancer });
    workload(shop, "api", [{ port: 8080, servicePort: 80, name: "http" }, { port: 9090 }]).expose({ host });
    expect(program.objects("Ingress")).toMatchObject([
      {
        metadata: { name: "api", annotations: { scheme: "internal", redirect: "443" } },
        spec: {
          ingressClassName: "alb",
          tls: [{ hosts: [host] }],
          rules: [
            { host, http: { paths: [{ path: "/", backend: { service: { name: "api", port: { number: 80 } } } }] } },
          ],
        },
      },
    ]);
    expect(program.connections()).toEqual(["10.0.0.0/24 > shop/api TCP/8080"]);
  });

  test("makes a route where it names a Gateway, which gets a listener with a certificate", () => {
    const { program, web } = shopProgram({ exposure: gateway });
    web.expose({ host });
    new Gateway(program.namespace("edge"), "public", { className: "istio", issuer: "letsencrypt" });
    const name = `https-443.${host}`;
    expect(program.objects("HTTPRoute", "shop")).toMatchObject([{ spec: { parentRefs: [{ sectionName: name }] } }]);
    const admitted = { selector: { matchExpressions: [{ values: ["edge", "shop"] }] } };
    expect(program.objects("Gateway")).toMatchObject([
      {
        metadata: { annotations: { "cert-manager.io/cluster-issuer": "letsencrypt" } },
        spec: {
          listeners: [
            { name: "redirect", port: 80, allowedRoutes: { namespaces: { from: "Same" } } },
            { name, hostname: host, protocol: "HTTPS", allowedRoutes: { namespaces: admitted } },
          ],
        },
      },
    ]);
    expect(program.connections().filter((line) => !line.includes("/443"))).toEqual([
      "edge/public > edge/http01-solver TCP/8089",
      "edge/public > shop/web TCP/8080",
    ]);
    expect(program.reaches("203.0.113.1", "edge/public", "443")).toBe(true);
  });
});

test("a backend in another namespace gets a grant for its one Service, in its own stack", () => {
  const { program, shop } = shopProgram({ exposure: foreign });
  const api = workload(program.namespace("api"), "api");
  for (const name of ["one", "two"]) new HttpRoute(shop, name, { host, rules: [{ backends: [{ to: api }] }] });
  expect(program.objects("ReferenceGrant", "api")).toMatchObject([
    { spec: { from: [{ kind: "HTTPRoute", namespace: "shop" }], to: [{ kind: "Service", name: "api" }] } },
  ]);
  expect(program.connections()).toEqual(["edge/proxy > api/api TCP/8080"]);
});

test("exposing a workload in an open namespace cuts nobody off", () => {
  const { program } = shopProgram({ exposure: balancer });
  workload(program.namespace("old", { adopt: true }), "web").expose({ host, tls: false });
  expect(program.objects("NetworkPolicy", "old")).toEqual([]);
  expect(program.objects("Ingress")[0]).not.toHaveProperty("spec.tls");
});

test.each<[string, NetworkProfile["exposure"], Partial<ExposeOptions>, RegExp]>([
  ["no gateway or controller", undefined, {}, /network.exposure/],
  ["a Gateway with unknown proxies", gateway, {}, /proxies are unknown/],
  ["a controller with no sources", { ...balancer, from: { addresses: [] } }, {}, /no addresses and no pods/],
  ["headers on an Ingress", balancer, { rules: [{ headers: { a: "b" } }] }, /headers, which an Ingress cannot/],
  ["a redirect on an Ingress", balancer, { rules: [{ redirect: { path: "/" } }] }, /redirect, which an Ingress/],
  ["TLS on a route", foreign, { tls: false }, /belongs to the listener/],
  ["no hosts", foreign, { host: [] }, /host is empty/],
  ["no rules", foreign, { rules: [] }, /rules is empty/],
  ["no headers", foreign, { rules: [{ headers: {} }] }, /headers is empty/],
  ["a URL as a host", foreign, { host: "https://example.com" }, /not a host name/],
  ["a glob as a path", foreign, { rules: [{ path: "/api/*" }] }, /a prefix already/],
  ["an unknown port", foreign, { port: 81 }, /no TCP port 81.*8080/],
  ["a redirect to itself", foreign, { rules: [{ redirect: {} }] }, /would loop/],
])("%s is an error", (_, exposure, options, message) => {
  const { program, web } = shopProgram({ exposure });
  web.expose({ host, ...options });
  expect(() => program.synth()).toThrow(message);
});

test("a host that no listener serves, and a Gateway in the stack of its definition, are errors", () => {
  const { program, shop, web } = shopProgram();
  new HelmChart(shop, "api", {
    chart: "oci://example.com/a",
    version: "1.0.0",
    crdGroups: ["gateway.networking.k8s.io"],
  });
  const listeners = [{ host: "*.example.org", tls: { secret: Secret.existing(shop, "tls") } }];
  web.expose({ host, gateway: new Gateway(shop, "public", { className: "istio", listeners }) });
  expect(() => program.synth()).toThrow(/Gateway is defined by[^]*no listener for shop.example.com/);
});
