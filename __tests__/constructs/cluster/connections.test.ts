import { chmodSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { App } from "cdktf";
import { ConfigMap, type Connection, HelmChart, KubernetesStack, Namespace, SecretValue } from "keelson";
import { type PrivateControlPlane, privateControlPlane } from "../../support/control-plane";
import { echoChart, filesUnder } from "../../support/fixtures";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { scratchDirectory } from "../../support/scratch";
import { type Certificate, certificate } from "../../support/stand-in";

const backend = { kind: "local", directory: ".state" } as const;
const network = { cni: "calico" } as const;
const EXEC_VERSION = "client.authentication.k8s.io/v1beta1";

/** Prints the token in the variable TOKEN, but only if its argument arrived as it was typed. */
const LOGIN = `#!/bin/sh
[ "$1" = '\${cluster} %{x}' ] || exit 1
printf '{"apiVersion":"${EXEC_VERSION}","kind":"ExecCredential","status":{"token":"%s"}}' "$TOKEN"
`;
const LOGIN_ARGS = ["${cluster} %{x}"];

/** Each kind has its own user, who may work only in the namespace of that name: a success proves who connected. */
const KINDS = ["kubeconfig", "token", "certificate", "exec", "custom"] as const;
type Kind = (typeof KINDS)[number];

describeWith([needs.controlPlane(), needs.programs("openssl")], "connections to a real API server", () => {
  let plane: PrivateControlPlane;
  let project: Project;
  let connections: Record<Kind, Connection>;
  const secrets: Record<string, string> = {};
  let authority: Certificate;

  function synth(name: Kind, connection = connections[name]): void {
    project.synth((app) => {
      const stack = new KubernetesStack(app, name, { cluster: { connection, network }, backend, waitForReady: false });
      const namespace = Namespace.existing(stack, name);
      new ConfigMap(namespace, "settings", { data: { kind: name } });
      new HelmChart(namespace, "cache", { chart: "./chart", values: { kind: name } });
    });
  }

  async function createUsers(): Promise<void> {
    const objects = KINDS.flatMap((name) => [
      { apiVersion: "v1", kind: "Namespace", metadata: { name } },
      { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace: name } },
      {
        apiVersion: "rbac.authorization.k8s.io/v1",
        kind: "RoleBinding",
        metadata: { name, namespace: name },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "admin" },
        subjects: [name === "certificate" ? { kind: "User", name } : { kind: "ServiceAccount", name, namespace: name }],
      },
    ]);
    await plane.apply(objects);
    for (const name of KINDS.filter((kind) => kind !== "certificate")) {
      secrets[`TF_VAR_${name}`] = (await plane.kubectl(["create", "token", name, `--namespace=${name}`])).trim();
    }
    const signedBy = ["-CA", authority.file, "-CAkey", authority.keyFile];
    const { cert, key } = certificate(scratchDirectory("client"), "/CN=certificate", ...signedBy);
    secrets.TF_VAR_certificate = cert.toString();
    secrets.TF_VAR_key = key.toString();
  }

  /** Its current context has no rights, and the one that the stack names logs in through a plugin. */
  function writeKubeconfig(): string {
    const cluster = { server: plane.endpoint, "certificate-authority-data": btoa(plane.caBundle) };
    const env = [{ name: "TOKEN", value: secrets.TF_VAR_kubeconfig }];
    const exec = { apiVersion: EXEC_VERSION, command: project.path("bin", "login"), args: LOGIN_ARGS, env };
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "other",
      clusters: [{ name: "cluster", cluster }],
      users: [
        { name: "named", user: { exec } },
        { name: "other", user: { token: "wrong" } },
      ],
      contexts: ["named", "other"].map((name) => ({ name, context: { cluster: "cluster", user: name } })),
    };
    return `${scratchDirectory("kube", { config: JSON.stringify(kubeconfig) })}/config`;
  }

  beforeAll(async () => {
    authority = certificate(scratchDirectory("authority"), "/CN=authority");
    plane = await privateControlPlane({ apiServerArguments: [`--client-ca-file=${authority.file}`] });
    await createUsers();
    project = new Project({ files: { ...echoChart("chart"), "bin/login": LOGIN }, env: secrets });
    chmodSync(project.path("bin", "login"), 0o755);

    const { endpoint, caBundle } = plane;
    const secret = SecretValue.variable;
    connections = {
      kubeconfig: { auth: { kind: "kubeconfig", path: writeKubeconfig(), context: "named" } },
      token: { endpoint, caBundle, auth: { kind: "token", token: secret("token") } },
      certificate: {
        endpoint,
        insecureSkipTlsVerify: true,
        auth: { kind: "client-certificate", certificate: secret("certificate"), key: secret("key") },
      },
      exec: {
        endpoint,
        caBundle,
        auth: { kind: "exec", command: "./bin/login", args: LOGIN_ARGS, env: { TOKEN: secret("exec") } },
      },
      custom: {
        endpoint,
        caBundle,
        auth: { kind: "custom", forTerraform: () => ({ kind: "token", token: secret("custom") }) },
      },
    };
  });

  afterAll(() => plane?.stop());

  test.each(KINDS)("%s authentication feeds both providers, and no file holds its credential", async (name) => {
    synth(name);
    const stack = project.stack(name);
    const log = (await stack.apply()).output;
    const live = await plane.list("configmaps", name);
    expect(live.find(({ metadata }) => metadata.name === "settings")?.data).toEqual({ kind: name });
    expect(live.find(({ metadata }) => metadata.name === "cache-values")?.data?.values).toContain(`"kind":"${name}"`);
    await stack.expectEmptyPlan();

    const written = Object.values(filesUnder(project.directory)).join("\n") + log;
    // A line of each, because JSON would escape the line breaks of a key.
    const needles = Object.values(secrets).map((value) => value.split("\n")[1] ?? value);
    expect(needles.filter((needle) => written.includes(needle))).toEqual([]);

    await stack.destroy();
    expect((await plane.list("configmaps", name)).map(({ metadata }) => metadata.name)).toEqual(["kube-root-ca.crt"]);
  });

  test("a server whose certificate is from another authority is refused", async () => {
    synth("token", { ...connections.token, caBundle: authority.cert.toString() });
    expect((await project.stack("token").tryApply()).stderr).toContain("x509");
    expect(await plane.exists("configmap", "settings", "token")).toBe(false);
  });

  test("an unset credential stops the run, and is named", async () => {
    synth("token");
    const result = await project.stack("token").tryPlan({ env: { TF_VAR_token: undefined } });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/Set\s+TF_VAR_token/) });
  });
});

describe("a connection at synth", () => {
  const token = { kind: "token", token: SecretValue.variable("token") } as const;
  const endpoint = "https://kubernetes.example.com";

  test.each<[string, unknown, RegExp]>([
    ["no endpoint", { auth: token }, /would dial localhost/],
    ["no context", { auth: { kind: "kubeconfig" } }, /needs a kubeconfig path and a context/],
    ["no authentication", { endpoint }, /auth.kind must be/],
    ["plain HTTP", { endpoint: "http://kubernetes.example.com", auth: token }, /https/],
    [
      "a token as plain text",
      { endpoint, auth: { kind: "token", token: "hunter2" } },
      /^(?![^]*hunter2)[^]*plain text/,
    ],
    ["a path for a CA bundle", { endpoint, auth: token, caBundle: "./ca.pem" }, /not PEM/],
  ])("is refused with %s", (_, connection, message) => {
    const cluster = { connection: connection as Connection, network };
    expect(() => new Project().synth((app) => new KubernetesStack(app, "shop", { cluster, backend }))).toThrow(message);
  });

  test("comes from anything that exposes a cluster", () => {
    const app = new App({ outdir: scratchDirectory() });
    const cluster = { connection: { endpoint, auth: token }, network };
    const first = new KubernetesStack(app, "first", { cluster: { cluster }, backend });
    const second = new KubernetesStack(app, "second", { cluster: first, backend });
    expect(second.toTerraform()).toMatchObject({ provider: { kubernetes: [{ host: endpoint }] } });
  });
});
