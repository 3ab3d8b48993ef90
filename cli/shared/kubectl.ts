import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ClientConnection, VariableReference } from "../../constructs/terraform/formats/stack-file";
import { temporaryFolder } from "./cleanup";
import { UserError } from "./errors";
import type { ProjectStack } from "./project";
import { resolveOutputs } from "./state";
import { run } from "./subprocess";

/** How to run kubectl against one cluster: `spawn("kubectl", [...args, "get", "pods"], { env })`. */
export interface Kubectl {
  /** They hold no secret. */
  readonly args: readonly string[];
  /** The whole environment. Credentials travel here, and in no file. */
  readonly env: NodeJS.ProcessEnv;
}

export const INSTALL_KUBECTL = "Install kubectl: Keelson signs in to clusters through it.";
const CREDENTIAL_VARIABLE = "KEELSON_CLUSTER_CREDENTIAL";
const CREDENTIAL_API = "client.authentication.k8s.io/v1";

/** A stack's connection, with outputs filled in and absolute paths. */
export async function connectionOf(stack: ProjectStack): Promise<ClientConnection> {
  const cluster = stack.file?.cluster;
  if (!cluster)
    throw new UserError(`Stack ${stack.name} is not a KubernetesStack, so it has no cluster to connect to.`);
  const connection = await resolveOutputs<ClientConnection>(stack, cluster.connection);
  const { auth } = connection;
  if (auth.kind === "exec" && auth.command.includes("/")) {
    return { ...connection, auth: { ...auth, command: resolve(stack.directory, auth.command) } };
  }
  if (auth.kind !== "kubeconfig") return connection;
  const path = auth.path.startsWith("~/") ? join(homedir(), auth.path.slice(2)) : resolve(stack.directory, auth.path);
  return { ...connection, auth: { ...auth, path } };
}

export async function kubectlForStack(stack: ProjectStack): Promise<Kubectl> {
  return kubectlFor(await connectionOf(stack));
}

/** For a cluster that no stack describes. Both default as they do in kubectl, except that a context must exist. */
export async function kubectlForContext(
  options: { context?: string; kubeconfig?: string } = {},
): Promise<Kubectl & { readonly context: string }> {
  const args = options.kubeconfig === undefined ? [] : [`--kubeconfig=${resolve(options.kubeconfig)}`];
  // With no context kubectl would dial localhost.
  const context =
    options.context ||
    (await run("kubectl", [...args, "config", "current-context"], { ifMissing: INSTALL_KUBECTL })).stdout.trim();
  if (!context) throw new UserError("Your kubeconfig has no current context. Name one with --context.");
  return { args: [...args, `--context=${context}`], env: process.env, context };
}

/** A temporary file may be written, with no secret in it. It is removed at exit. */
export function kubectlFor(connection: ClientConnection): Kubectl {
  const { auth, endpoint, caBundle, insecureSkipTlsVerify } = connection;
  const viaPlugin = (exec: object, secrets: Record<string, string>): Kubectl => {
    if (!endpoint) throw new UserError("The cluster's connection has no endpoint. Set one, and deploy the stack.");
    const cluster = {
      // The provider accepts a bare host name.
      server: endpoint.includes("://") ? endpoint : `https://${endpoint}`,
      "certificate-authority-data": caBundle && Buffer.from(caBundle).toString("base64"),
      "insecure-skip-tls-verify": insecureSkipTlsVerify,
    };
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "keelson", cluster }],
      users: [{ name: "keelson", user: { exec: { ...exec, interactiveMode: "Never" } } }],
      contexts: [{ name: "keelson", context: { cluster: "keelson", user: "keelson" } }],
    };
    const path = writeTemporary(JSON.stringify(kubeconfig));
    return { args: [`--kubeconfig=${path}`, "--context=keelson"], env: { ...process.env, ...secrets } };
  };
  // kubectl takes a credential from a file, an argument or a plugin. Only a plugin can read it from the environment.
  const viaEnvironment = (status: object): Kubectl =>
    viaPlugin(
      { apiVersion: CREDENTIAL_API, command: "printenv", args: [CREDENTIAL_VARIABLE] },
      { [CREDENTIAL_VARIABLE]: JSON.stringify({ apiVersion: CREDENTIAL_API, kind: "ExecCredential", status }) },
    );

  switch (auth.kind) {
    case "kubeconfig":
      return {
        args: [
          `--kubeconfig=${auth.path}`,
          `--context=${auth.context}`,
          ...(endpoint ? [`--server=${endpoint}`] : []),
          ...(caBundle ? [`--certificate-authority=${writeTemporary(caBundle)}`] : []),
          ...(insecureSkipTlsVerify ? ["--insecure-skip-tls-verify"] : []),
        ],
        env: process.env,
      };
    case "token":
      return viaEnvironment({ token: secret(auth.token).trim() });
    case "client-certificate":
      return viaEnvironment({ clientCertificateData: secret(auth.certificate), clientKeyData: secret(auth.key) });
    case "exec": {
      const env = Object.entries(auth.env).map(([name, value]) => ({ name, value }));
      const secrets = Object.entries(auth.secretEnv).map(([name, reference]) => [name, secret(reference)] as const);
      const { apiVersion, command, args } = auth;
      return viaPlugin({ apiVersion, command, args, env }, Object.fromEntries(secrets));
    }
    case "terraform-only":
      throw new UserError(
        "The cluster's credential exists only inside Terraform, so no other program can sign in. " +
          "Give the connection a kubeconfig, a token or an exec plugin.",
      );
  }
}

function writeTemporary(text: string): string {
  const path = join(temporaryFolder().path, "cluster");
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

function secret({ variable }: VariableReference): string {
  const value = process.env[`TF_VAR_${variable}`];
  if (!value) throw new UserError(`Set TF_VAR_${variable}: the cluster's connection signs in with it.`);
  return value;
}

/** Runs kubectl to its end and returns its standard output. */
export async function runKubectl(kubectl: Kubectl, args: readonly string[]): Promise<string> {
  const options = { env: kubectl.env, ifMissing: INSTALL_KUBECTL };
  const { status, stdout, stderr } = await run("kubectl", [...kubectl.args, ...args], options);
  if (status !== 0) throw new UserError(`kubectl ${args[0]} failed: ${stderr.trim()}`);
  return stdout;
}
