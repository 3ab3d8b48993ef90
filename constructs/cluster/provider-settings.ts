import { hasToken, InputError } from "../terraform/errors";
import type { ClientAuth, ClientConnection } from "../terraform/formats/stack-file";
import { pathFromStack } from "../terraform/paths";
import { mapValues, unlessEmpty } from "../terraform/plain-data";
import { SecretValue } from "../terraform/secret-value";
import type { Stack } from "../terraform/stack";
import type { BuiltInAuth, Connection, ExecAuth, KubeconfigAuth } from "./connection";

/** The settings that the Kubernetes and Helm providers have in common. */
export interface ProviderSettings {
  readonly host?: string;
  readonly clusterCaCertificate?: string;
  readonly insecure?: boolean;
  readonly configPath?: string;
  readonly configContext?: string;
  readonly token?: string;
  readonly clientCertificate?: string;
  readonly clientKey?: string;
  readonly exec?: { apiVersion: string; command: string; args: string[]; env?: Record<string, string> };
}

const ON_A_WORKER = "Use a token or a client certificate, or set remoteRuns: false.";

function kubeconfigOf(stack: Stack, { path = "~/.kube/config", context }: KubeconfigAuth) {
  if (!context || !path) {
    throw new InputError("connection.auth needs a kubeconfig path and a context. See `kubectl config get-contexts`.");
  }
  return { path: hasToken(path) ? path : pathFromStack(stack, path), context };
}

function programOf(stack: Stack, { command, args = [], apiVersion }: ExecAuth) {
  if (!command) throw new InputError("connection.auth.command is empty. Name the program that prints the credential.");
  return {
    apiVersion: apiVersion ?? "client.authentication.k8s.io/v1beta1",
    command: command.includes("/") && !hasToken(command) ? pathFromStack(stack, command) : command,
    args: [...args],
  };
}

function authSettings(stack: Stack, auth: BuiltInAuth): ProviderSettings {
  const secret = (prop: string, value: unknown) =>
    SecretValue.require(`connection.auth.${prop}`, value).token(stack, "connect");
  switch (auth?.kind) {
    case "kubeconfig": {
      stack.requireLocalRuns(stack, "kubeconfig file", ON_A_WORKER);
      const { path, context } = kubeconfigOf(stack, auth);
      return { configPath: path, configContext: context };
    }
    case "token":
      return { token: secret("token", auth.token) };
    case "client-certificate":
      return { clientCertificate: secret("certificate", auth.certificate), clientKey: secret("key", auth.key) };
    case "exec": {
      stack.requireLocalRuns(stack, `program "${auth.command}"`, ON_A_WORKER);
      const env = mapValues(auth.env ?? {}, (value, key) => (typeof value === "string" ? value : secret(key, value)));
      return { exec: { ...programOf(stack, auth), env: unlessEmpty(env) } };
    }
    default:
      throw new InputError(
        'connection.auth.kind must be "kubeconfig", "token", "client-certificate", "exec" or "custom".',
      );
  }
}

function clientAuth(stack: Stack, auth: BuiltInAuth): ClientAuth {
  let terraformOnly = false;
  const reference = ({ variable }: SecretValue) => {
    terraformOnly ||= variable === undefined;
    return { variable: variable ?? "" };
  };
  const describe = (): ClientAuth => {
    switch (auth.kind) {
      case "kubeconfig":
        return { kind: "kubeconfig", ...kubeconfigOf(stack, auth) };
      case "token":
        return { kind: "token", token: reference(auth.token) };
      case "client-certificate":
        return { kind: "client-certificate", certificate: reference(auth.certificate), key: reference(auth.key) };
      case "exec": {
        const env: Record<string, string> = {};
        const secretEnv: Record<string, { variable: string }> = {};
        for (const [key, value] of Object.entries(auth.env ?? {})) {
          if (typeof value === "string") env[key] = value;
          else secretEnv[key] = reference(value);
        }
        return { kind: "exec", ...programOf(stack, auth), env, secretEnv };
      }
    }
  };
  const described = describe();
  return terraformOnly ? { kind: "terraform-only" } : described;
}

function checkServer({ endpoint, caBundle, insecureSkipTlsVerify }: Connection, auth: BuiltInAuth): void {
  if (!endpoint && auth.kind !== "kubeconfig") {
    throw new InputError(
      "connection.endpoint is missing, so the provider would dial localhost. Give the server's URL.",
    );
  }
  if (endpoint !== undefined && !hasToken(endpoint) && !(endpoint.startsWith("https://") && URL.canParse(endpoint))) {
    throw new InputError(`connection.endpoint is "${endpoint}". Give an https:// URL.`);
  }
  if (caBundle !== undefined && insecureSkipTlsVerify) {
    throw new InputError("connection has both caBundle and insecureSkipTlsVerify. Keep only caBundle.");
  }
  if (caBundle !== undefined && !hasToken(caBundle) && !caBundle.includes("-----BEGIN CERTIFICATE-----")) {
    throw new InputError("connection.caBundle is not PEM. Give the certificates' text, not a path or base64.");
  }
  if (caBundle?.includes("PRIVATE KEY-----")) {
    throw new InputError("connection.caBundle holds a private key. Give only certificates.");
  }
}

/** One connection, as the providers take it and as keelson.json describes it. */
export function connect(
  stack: Stack,
  connection: Connection,
): { providers: ProviderSettings; client: ClientConnection } {
  const { auth, endpoint, insecureSkipTlsVerify } = connection;
  const forTerraform = auth?.kind === "custom" ? auth.forTerraform(stack) : auth;
  const forCommand = (auth?.kind === "custom" && auth.forCommand) || forTerraform;
  const settings = authSettings(stack, forTerraform);
  checkServer(connection, forTerraform);
  // Go's PEM reader finds no certificate behind a byte order mark.
  const caBundle = connection.caBundle?.trimStart();
  return {
    providers: { ...settings, host: endpoint, clusterCaCertificate: caBundle, insecure: insecureSkipTlsVerify },
    client: { auth: clientAuth(stack, forCommand), endpoint, caBundle, insecureSkipTlsVerify },
  };
}
