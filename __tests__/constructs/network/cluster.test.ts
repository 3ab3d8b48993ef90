import type { App } from "cdktf";
import { Gateway, KubernetesStack, Namespace, Peer, Secret, type Deployment } from "keelson";
import type { Analysis } from "../../../cli/network/analysis";
import { lines } from "../../cli/network/objects";
import { comparable, expectedConnections } from "../../cli/network/reference";
import { privateControlPlane, type PrivateControlPlane } from "../../support/control-plane";
import { plannedActions, Project } from "../../support/project";
import { describeWith, needs, referencePath, testWith } from "../../support/requirements";
import { workload } from "./program";

/** Each service of Online Boutique, with its port and the services that it calls. */
const BOUTIQUE: Record<string, [port: number | undefined, calls?: string]> = {
  adservice: [9555],
  cartservice: [7070],
  checkoutservice: [5050, "cart currency email payment productcatalog shipping"],
  currencyservice: [7000],
  emailservice: [8080],
  frontend: [8080, "ad cart checkout currency productcatalog recommendation shipping"],
  loadgenerator: [undefined, "frontend"],
  paymentservice: [50051],
  productcatalogservice: [3550],
  recommendationservice: [8080, "productcatalog"],
  "redis-cart": [6379],
  shippingservice: [50051],
};

describeWith([needs.controlPlane()], "on a real API server", () => {
  let plane: PrivateControlPlane;
  beforeAll(async () => {
    plane = await privateControlPlane();
  });
  afterAll(() => plane?.stop());

  const stackOf = (app: App, name: string) =>
    new KubernetesStack(app, name, {
      cluster: { ...plane.cluster, network: { cni: "calico", apiServer: { addresses: ["10.0.1.1/32"] } } },
      backend: { kind: "local", directory: ".state" },
      waitForReady: false,
    });

  describe("policies", () => {
    let project: Project;
    let live: Analysis;
    const network = async (...args: string[]): Promise<Analysis> => {
      const { stdout, status, output } = await project.keelson(["network", "--skip-synth", "--json", ...args]);
      if (status !== 0) throw new Error(output);
      return JSON.parse(stdout);
    };
    const inBoutique = () =>
      live.connections.filter(({ from, to }) => from.startsWith("boutique/") && to.startsWith("boutique/"));

    function define(app: App, { allRules }: { allRules: boolean }): void {
      const stack = stackOf(app, "main");
      const boutique = new Namespace(stack, "boutique");
      const services = new Map<string, Deployment>();
      for (const [name, [port]] of Object.entries(BOUTIQUE)) {
        const ports = port ? [{ port, servicePort: name === "frontend" ? 80 : port }] : [];
        services.set(name, workload(boutique, name, ports));
      }
      for (const [name, [, calls]] of Object.entries(BOUTIQUE)) {
        for (const callee of calls?.split(" ") ?? []) {
          services.get(name)!.allowTo(services.get(`${callee}service`) ?? services.get(callee)!);
        }
      }

      // The forms that hold an empty block or list, where a provider could lose the difference between all and none.
      const closed = new Namespace(stack, "closed");
      const probe = workload(closed, "probe");
      probe.allowTo([Peer.internet(), Peer.apiServer()], { ports: [{ port: 443 }] });
      if (allRules) probe.allowFrom(Peer.pods({ namespace: "*", labels: { "app.kubernetes.io/name": "tool" } }));
      if (allRules) probe.allowTo(["udp://[2001:db8::1]:8000-9000", "sctp://10.0.0.0/8:9"]);
      probe.allowTo("10.9.9.9:9999");
      const open = new Namespace(stack, "open");
      open.allowAllIngress();
      open.allowAllEgress();
      workload(open, "tool");
    }

    beforeAll(async () => {
      project = new Project();
      project.synth((app) => define(app, { allRules: true }));
      await project.stack("main").apply();
      live = await network("--live");
    });

    test("Online Boutique allows its 15 connections and no other", () => {
      expect(inBoutique()).toHaveLength(15);
      expect(live.connections.filter(({ from, to }) => `${from} ${to}`.includes("boutique/"))).toHaveLength(15);
    });

    testWith(
      [needs.reference()],
      "they are those that an independent analyser finds in the published manifests",
      () => {
        const published = expectedConnections("onlineboutique_workloads").filter((line) => !line.includes("outside"));
        expect(comparable(inBoutique())).toEqual(published.map((line) => line.replaceAll("default/", "boutique/")));
      },
    );

    test("the live cluster allows what the stacks say, and a second plan is empty", async () => {
      const planned = (await network()).connections.filter(
        ({ fromKind, toKind }) => ![fromKind, toKind].includes("Pods"),
      );
      expect(lines(live.connections)).toEqual(lines(planned));
      expect(lines(planned)).toEqual(
        expect.arrayContaining(["0.0.0.0/0 > open/tool all", "open/tool > closed/probe TCP/8080"]),
      );
      await project.stack("main").expectEmptyPlan();
    });

    test("rules that are removed leave nothing behind in those that remain", async () => {
      project.synth((app) => define(app, { allRules: false }));
      await project.stack("main").apply();
      const [now, planned] = [await network("--live", "-n", "closed"), await network("-n", "closed")];
      expect(lines(now.connections)).toEqual(lines(planned.connections).filter((line) => !line.includes("kube-dns")));
      expect(lines(now.connections).join()).not.toMatch(/UDP|SCTP|> closed/);
    });

    test("a kind of policy that the cluster has and Keelson cannot evaluate is named", async () => {
      const schema = { openAPIV3Schema: { type: "object" } };
      const spec = {
        group: "example.com",
        scope: "Cluster",
        names: { kind: "GlobalNetworkPolicy", plural: "globals" },
        versions: [{ name: "v1", served: true, storage: true, schema }],
      };
      const metadata = { name: "globals.example.com" };
      await plane.apply([{ apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", metadata, spec }]);
      await plane.kubectl(["wait", "--for=condition=Established", "crd", metadata.name]);
      await plane.apply([{ apiVersion: "example.com/v1", kind: "GlobalNetworkPolicy", metadata: { name: "block" } }]);
      const { unevaluated } = await network("--live", "--kubeconfig", plane.kubeconfig, "--context", plane.context);
      expect(unevaluated).toMatchObject([{ kind: "GlobalNetworkPolicy", name: "block" }]);
    });
  });

  testWith(
    [needs.reference()],
    "routes are accepted by the real definitions, changed in place and removed",
    async () => {
      for (const kind of ["gateways", "httproutes", "referencegrants"]) {
        await plane.kubectl(["create", "-f", referencePath("crds", `gateway-api-${kind}.yaml`)]);
      }
      await plane.kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
      for (const name of ["edge", "shop"]) await plane.kubectl(["create", "namespace", name]);

      function define(app: App, weight: number): void {
        const stack = stackOf(app, "routes");
        const [edge, shop] = [Namespace.existing(stack, "edge"), Namespace.existing(stack, "shop")];
        const [web, canary] = [workload(shop, "web"), workload(edge, "canary")];
        const gateway = new Gateway(edge, "public", { className: "istio", issuer: "acme", addresses: ["192.0.2.1"] });
        const listeners = [
          { host: "*.example.org", tls: { secret: Secret.existing(edge, "tls") } },
          { tls: false as const },
        ];
        new Gateway(edge, "fixed", { className: "istio", listeners });
        web.expose({
          host: ["shop.example.com", "*.shop.example.com"],
          gateway,
          rules: [
            {
              backends: [
                { to: web, weight: 100 - weight },
                { to: canary, weight },
              ],
            },
            { path: "/old", redirect: { prefix: "/new", status: 301 } },
            { path: "/login", exactPath: true, method: "POST", headers: { "X-Beta": "${yes}" }, query: { v: "2" } },
            {
              path: "/api",
              rewrite: { prefix: "/", host: "api.internal" },
              requestHeaders: { set: { "X-Team": "shop" }, remove: ["Cookie"] },
              responseHeaders: { add: { "X-Frame-Options": "DENY" } },
              timeoutSeconds: 30,
            },
          ],
        });
        web.expose({
          host: "old.example.com",
          ingress: { className: "nginx", from: { addresses: ["10.0.0.0/24"] }, issuer: "acme" },
        });
      }

      const project = new Project();
      const stack = project.stack("routes");
      project.synth((app) => define(app, 10));
      await stack.apply();
      expect(await plane.get("httproute", "web", "shop")).toMatchObject({
        spec: {
          rules: [
            {
              backendRefs: [
                { name: "web", weight: 90 },
                { name: "canary", namespace: "edge", weight: 10 },
              ],
            },
            { filters: [{ requestRedirect: { statusCode: 301 } }] },
            { matches: [{ headers: [{ value: "${yes}" }] }] },
            { timeouts: { request: "30s" } },
          ],
        },
      });
      expect(await plane.get("ingress", "web", "shop")).toHaveProperty("spec.tls.0.secretName", "web-tls");
      expect(await plane.exists("referencegrant", "canary.from.shop", "edge")).toBe(true);

      project.synth((app) => define(app, 50));
      expect(Object.entries(plannedActions(await stack.plan()))).toEqual([
        [expect.stringMatching(/httproute.*shop_web$/), "update"],
      ]);
      await stack.destroy();
      expect(await plane.list("httproutes,gateways,referencegrants", "edge")).toEqual([]);
    },
  );
});
