import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "@jest/globals";
import { type Cluster, KubernetesStack, Namespace, Peer, SecretValue } from "keelson";
import { SambaDomainController, type SambaDomainControllerProps } from "keelson/addons";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../../support/control-plane";
import { Project } from "../../../support/project";
import { describeWith, needs, referencePath } from "../../../support/requirements";
import { run } from "../../../support/run";
import { REPOSITORY, scratchDirectory } from "../../../support/scratch";

type Props = Partial<SambaDomainControllerProps>;

const BASE: SambaDomainControllerProps = {
  domain: "ad.example.com",
  action: { kind: "provision" },
  image: "example.com/samba:4",
};
const JOIN = { kind: "join", nameServers: ["192.0.2.53"], password: SecretValue.variable("join") } as const;
const OFFLINE: Cluster = { connection: { auth: { kind: "kubeconfig", context: "none" } }, network: { cni: "calico" } };

function synth<T>(
  define: (namespace: Namespace) => T,
  cluster = OFFLINE,
  project = new Project(),
  name = "directory",
): T {
  return project.synth((app) => {
    const backend = { kind: "local", directory: ".state" } as const;
    const stack = new KubernetesStack(app, "directory", { cluster, backend, waitForReady: false });
    return define(new Namespace(stack, name, { securityLevel: "baseline" }));
  });
}

const declare =
  (...list: Props[]) =>
  (namespace: Namespace) =>
    list.map((props, index) => new SambaDomainController(namespace, `dc${index + 1}`, { ...BASE, ...props }));

describe("a Samba domain controller", () => {
  test("gives its names, and the name servers for the next controller", () => {
    const [first, second] = synth(
      declare(
        {
          serverName: "directory-of-the-office",
          netbiosName: "office1",
          podAddresses: ["10.244.0.53"],
          service: { dnsNames: { ns: "ns1.ad.example.com" } },
        },
        { action: { ...JOIN, nameServers: ["10.244.0.53"] }, service: { loadBalancer: { ip: "192.0.2.54" } } },
      ),
    );
    const { hostNames, baseDn, administratorDn, workgroup, realm, nameServers } = first as SambaDomainController;
    expect({ hostNames, baseDn, administratorDn, workgroup, realm, nameServers }).toEqual({
      hostNames: ["office1.ad.example.com", "directory-of-the-office.ad.example.com", "ns1.ad.example.com"],
      baseDn: "DC=ad,DC=example,DC=com",
      administratorDn: "CN=Administrator,CN=Users,DC=ad,DC=example,DC=com",
      workgroup: "AD",
      realm: "AD.EXAMPLE.COM",
      nameServers: ["10.244.0.53"],
    });
    expect(second?.nameServers).toEqual(["192.0.2.54", "10.244.0.53"]);
  });

  test.each<[string, Props[], RegExp]>([
    ["no action, from JavaScript", [{ action: undefined }], /action\.kind must be/],
    ["a second forest", [{}, {}], /two forests/],
    ["a join with no name server", [{ action: { ...JOIN, nameServers: [] } }], /needs a password and nameServers/],
    ["a name server by name", [{ action: { ...JOIN, nameServers: ["dc1"] } }], /Use an IP address/],
    ["a password as plain text", [{ action: { ...JOIN, password: "hunter2" as never } }], /plain text(?![^]*hunter2)/],
    ["a join under a name in use", [{}, { action: JOIN, netbiosName: "dc1" }], /would evict it/],
    ["a long NetBIOS name", [{ serverName: "directory-of-the-office" }], /netbiosName .* at most 15/],
    ["a one-label domain", [{ domain: "office" }], /two labels/],
    ["a workgroup named like the server", [{ workgroup: "dc1" }], /both "DC1"/],
    ["a setting that is two lines", [{ settings: { comment: "a\n[share]" } }], /not one line/],
    ["a setting that a prop sets", [{ settings: { "Work Group": "X" } }], /set by Keelson/],
    [
      "a DNS name that nothing publishes",
      [{ service: { dnsNames: { ldap: "ldap.example.org" } } }],
      /Nothing would publish/,
    ],
    ["no image and no registry", [{ image: undefined }], /no registry/],
  ])("refuses %s", (_, list, message) => {
    expect(() => synth(declare(...list))).toThrow(message);
  });

  test("refuses fixed addresses without Calico", () => {
    expect(() => synth(declare({ podAddresses: ["10.244.0.53"] }), { ...OFFLINE, network: { cni: "cilium" } })).toThrow(
      /needs Calico/,
    );
  });

  test("builds Keelson's Dockerfile once, unless it is given an image", () => {
    const project = new Project();
    synth(
      declare({ image: undefined }, { image: undefined, action: JOIN }),
      { ...OFFLINE, registry: { server: "example.com/a" } },
      project,
    );
    const stack = project.stack("directory");
    const { images } = stack.json<{ images: { source: { dockerfile: string } }[] }>("keelson.json");
    expect(images.map(({ source }) => join(stack.directory, source.dockerfile))).toEqual([
      join(REPOSITORY, "assets/samba/image/Dockerfile"),
    ]);
  });

  test("does not compile with the action left out, or a join with no credentials", async () => {
    const source = [
      `import type { SambaDomainControllerProps as Props } from "${join(REPOSITORY, "constructs/addons/samba/props")}";`,
      'export const fine: Props = { domain: "a.b", action: { kind: "provision" } };',
      'export const noAction: Props = { domain: "a.b" };',
      'export const noLogin: Props = { domain: "a.b", action: { kind: "join", nameServers: [] } };',
    ];
    const compilerOptions = { noEmit: true, rootDir: "/", typeRoots: [join(REPOSITORY, "node_modules/@types")] };
    const config = { extends: join(REPOSITORY, "tsconfig.json"), compilerOptions, include: ["a.ts"] };
    const cwd = scratchDirectory("types", { "a.ts": source.join("\n"), "tsconfig.json": JSON.stringify(config) });
    const { stdout } = await run([join(REPOSITORY, "node_modules/.bin/tsc"), "--pretty", "false"], { cwd });
    expect(stdout.match(/^\S+\(\d+/gm)).toEqual(["a.ts(3", "a.ts(4"]);
  });
});

describeWith([needs.controlPlane(), needs.reference()], "a Samba domain's objects, on a real API server", () => {
  const name = uniqueName("directory");
  const project = new Project({ env: { TF_VAR_join: "Secret-1" } });
  const stack = project.stack("directory");
  let plane: ControlPlane;
  const first: Props = {
    action: { kind: "provision", nameServers: [] },
    podAddresses: ["10.244.0.53", "fd00::53"],
    dnsForwarders: ["192.0.2.1"],
    clients: Peer.cidr("198.51.100.0/24"),
    nodeSelector: { disk: "ssd" },
    service: {
      loadBalancer: { ip: "192.0.2.54" },
      labels: { pool: "office" },
      dnsNames: { ns: "ns.example.com", ldap: "ldap.example.com" },
    },
  };
  const elsewhere: Props = { domain: "other.example.com", action: JOIN };
  const deploy = (...list: Props[]) => synth(declare(...list), plane.cluster, project, name);

  beforeAll(async () => {
    plane = await sharedControlPlane();
    await plane.apply(readFileSync(referencePath("crds/calico-ipreservations.yaml"), "utf8"), "--server-side");
    await plane.kubectl(["wait", "--for=condition=Established", "crd/ipreservations.crd.projectcalico.org"]);
    deploy(first, elsewhere);
    await stack.apply();
  });

  test("the reservation passes the real CRD with strict field checks, and the pod asks for those addresses", async () => {
    const { resource } = stack.json<{ resource: { kubernetes_manifest: Record<string, { manifest: object }> } }>();
    const manifests = Object.values(resource.kubernetes_manifest).map(({ manifest }) => manifest);
    await plane.apply(manifests, "--server-side", "--dry-run=server", "--validate=strict");
    expect(await plane.get("ipreservation", `${name}.dc1`)).toMatchObject({
      spec: { reservedCIDRs: ["10.244.0.53/32", "fd00::53/128"] },
    });
    expect(await plane.get("statefulset", "dc1", name)).toMatchObject({
      spec: {
        template: { metadata: { annotations: { "cni.projectcalico.org/ipAddrs": '["10.244.0.53","fd00::53"]' } } },
      },
    });
  });

  test("with an empty list of name servers the pod is valid, and admitted at the baseline level", async () => {
    await plane.kubectl(["wait", "--for=create", "pod/dc1-0", `--namespace=${name}`, "--timeout=120s"]);
    const probe = { exec: expect.anything() };
    expect(await plane.get("pod", "dc1-0", name)).toMatchObject({
      spec: {
        dnsConfig: { nameservers: ["127.0.0.1"] },
        nodeSelector: { disk: "ssd" },
        containers: [{ startupProbe: probe, readinessProbe: probe, livenessProbe: probe }],
      },
    });
    expect(await plane.get("pvc", "data-dc1-0", name)).toMatchObject({
      spec: { resources: { requests: { storage: "10Gi" } } },
    });
  });

  test("the Service has the load balancer's options, labels and DNS names", async () => {
    expect(await plane.get("service", "dc1", name)).toMatchObject({
      metadata: {
        labels: { pool: "office" },
        annotations: { "external-dns.alpha.kubernetes.io/hostname": "ns.example.com,ldap.example.com" },
      },
      spec: { type: "LoadBalancer", loadBalancerIP: "192.0.2.54", externalTrafficPolicy: "Local" },
    });
  });

  test("the generated password is in the cluster alone, and a second plan is empty", async () => {
    const { data } = await plane.get<{ data: { password: string } }>("secret", "dc1-administrator", name);
    expect(atob(data.password)).toMatch(/^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{32}$/);
    expect(await stack.state()).not.toContain(atob(data.password));
    await stack.expectEmptyPlan();
  });

  test("policies let in clients and outside controllers, and out only to forwarders and controllers", async () => {
    const { stdout } = await project.keelson(["network", "--skip-synth", "--json"]);
    const { connections } = JSON.parse(stdout) as { connections: { from: string; to: string; ports: string[] }[] };
    const outside = connections.filter(({ from, to }) => /^\d/.test(from) || /^\d/.test(to));
    expect(
      Object.fromEntries(outside.map(({ from, to, ports }) => [`${from} > ${to}`.replaceAll(`${name}/`, ""), ports])),
    ).toEqual({
      "198.51.100.0/24 > dc1": expect.arrayContaining(["TCP/389", "UDP/88", "TCP/49152-49161"]),
      "dc1 > 192.0.2.1/32": ["TCP/53", "UDP/53"],
      "192.0.2.53/32 > dc2": expect.arrayContaining(["TCP/135", "TCP/49152-49161"]),
      "dc2 > 192.0.2.53/32": expect.arrayContaining(["TCP/135", "TCP/49152-65535"]),
    });
  });

  test("removing a controller, or renaming its domain, stops the plan", async () => {
    deploy(first);
    expect(await stack.tryPlan()).toMatchObject({
      status: 1,
      output: expect.stringContaining(`PersistentVolumeClaim/${name}/data-dc2`),
    });
    deploy({ ...first, domain: "new.example.com" }, elsewhere);
    expect(await stack.tryPlan()).toMatchObject({
      status: 1,
      output: expect.stringContaining(`SambaDomain/${name}/AD/dc1.ad.example.com`),
    });
  });
});
