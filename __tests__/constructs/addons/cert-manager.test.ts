import { Gateway, KubernetesStack, Secret, type NetworkProfile } from "keelson";
import { CertManager, ClusterIssuer } from "keelson/addons";
import { Program, workload } from "../network/program";

const CONTROLLER = "cert-manager/cert-manager-controller";
const proxies = { pods: [{ namespace: "edge", labels: { app: "proxy" } }] };
const ingress = { kind: "ingress", className: "traefik", from: proxies, issuer: "public" } as const;

function setUp(network: Partial<NetworkProfile> = {}) {
  const program = new Program({ apiServer: { addresses: ["10.0.1.1/32"] }, ...network });
  const certManager = new CertManager(program.stack("operators"), "cert-manager");
  return { program, certManager, platform: program.stack("platform") };
}

test("alone, it talks only with the API server", () => {
  expect(setUp().program.connections()).toEqual([
    "10.0.1.1/32 > cert-manager/cert-manager-webhook TCP/10250",
    "cert-manager/cert-manager > 10.0.1.1/32 TCP/443,TCP/6443",
    "cert-manager/cert-manager-webhook > 10.0.1.1/32 TCP/443,TCP/6443",
    "kube-system/konnectivity-agent > cert-manager/cert-manager-webhook TCP/10250",
  ]);
});

test("every hop of an HTTP-01 challenge for a closed namespace is allowed", () => {
  const { program, certManager, platform } = setUp({ exposure: ingress });
  new ClusterIssuer(platform, "public", { certManager, kind: "acme", email: "ops@example.com" });
  workload(program.namespace("shop"), "web").expose({ host: "shop.example.com" });
  expect(program.reaches(CONTROLLER, "8.8.8.8", "443")).toBe(true);
  expect(program.reaches(CONTROLLER, "8.8.8.8", "80")).toBe(true);
  expect(program.reaches(CONTROLLER, "edge/proxy")).toBe(true);
  expect(program.reaches("edge/proxy", "shop/http01-solver", "8089")).toBe(true);
  expect(program.reaches(CONTROLLER, "10.9.9.9")).toBe(false);
  expect(program.reaches("cert-manager/cert-manager-webhook", "8.8.8.8")).toBe(false);
  expect(program.objects("ClusterIssuer")).toMatchObject([
    { spec: { acme: { solvers: [{ http01: { ingress: { ingressClassName: "traefik" } } }] } } },
  ]);
  expect(platform.dependencies).toEqual([KubernetesStack.of(certManager)]);
});

test("with a Gateway in the profile, the chart and the solver use it", () => {
  const { program, certManager, platform } = setUp({ exposure: { kind: "gateway", namespace: "edge", name: "main" } });
  const issuer = new ClusterIssuer(platform, "public", { certManager, kind: "acme" });
  new Gateway(program.namespace("edge"), "main", { className: "istio", issuer });
  expect(JSON.stringify(program.synth()[0]?.config.resource?.helm_release)).toContain("gatewayAPI");
  expect(program.objects("ClusterIssuer")[0]).toHaveProperty(
    "spec.acme.solvers.0.http01.gatewayHTTPRoute.parentRefs.0.name",
    "main",
  );
  expect(program.reaches(CONTROLLER, "edge/main", "80")).toBe(true);
  expect(program.reaches("edge/main", "edge/http01-solver", "8089")).toBe(true);
});

test("an issuer in the chart's stack, with no solver, or with a foreign Secret is an error", () => {
  const { program, certManager, platform } = setUp();
  new ClusterIssuer(certManager, "early", { certManager, kind: "self-signed" });
  new ClusterIssuer(platform, "public", { certManager, kind: "acme" });
  new ClusterIssuer(platform, "own", {
    certManager,
    kind: "ca",
    secret: Secret.existing(program.namespace("shop"), "ca"),
  });
  expect(() => program.synth()).toThrow(/3 errors[^]*in the same stack[^]*no solver[^]*from the namespace "shop"/);
});
