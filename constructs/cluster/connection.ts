import type { SecretValue } from "../terraform/secret-value";
import type { Stack } from "../terraform/stack";

export interface KubeconfigAuth {
  readonly kind: "kubeconfig";
  /** Absolute, under `~/`, or relative to the project. @default "~/.kube/config" */
  readonly path?: string;
  /** Always named, so that a deploy never depends on the current context. */
  readonly context: string;
}

export interface TokenAuth {
  readonly kind: "token";
  /** A bearer token, such as a service account's. */
  readonly token: SecretValue;
}

export interface ClientCertificateAuth {
  readonly kind: "client-certificate";
  /** PEM. */
  readonly certificate: SecretValue;
  /** PEM. */
  readonly key: SecretValue;
}

/** A program that prints an `ExecCredential`, such as `aws eks get-token`. */
export interface ExecAuth {
  readonly kind: "exec";
  /** A name on the PATH, or a path, which if relative starts at the project. */
  readonly command: string;
  /** @default none */
  readonly args?: readonly string[];
  /** @default none */
  readonly env?: Readonly<Record<string, string | SecretValue>>;
  /** @default "client.authentication.k8s.io/v1beta1" */
  readonly apiVersion?: string;
}

export type BuiltInAuth = KubeconfigAuth | TokenAuth | ClientCertificateAuth | ExecAuth;

/** A platform's own kind of authentication, stated in terms of the built-in ones. */
export interface CustomAuth {
  readonly kind: "custom";
  /** What the providers use. It is called once for each stack, and may add providers and data sources to it. */
  forTerraform(stack: Stack): BuiltInAuth;
  /** What the `keelson` command uses. @default the same as the providers */
  readonly forCommand?: BuiltInAuth;
}

export type Authentication = BuiltInAuth | CustomAuth;

/** How to reach a cluster. It feeds the Kubernetes and Helm providers and the `keelson` command. */
export interface Connection {
  /** How to log in. */
  readonly auth: Authentication;
  /** The API server's `https://` URL. Required unless `auth` is a kubeconfig. @default the kubeconfig's */
  readonly endpoint?: string;
  /** The PEM certificates that the server's must chain to. @default the kubeconfig's, or the system's */
  readonly caBundle?: string;
  /** Accepts any server certificate, which lets anyone on the path read the credentials. @default false */
  readonly insecureSkipTlsVerify?: boolean;
}
