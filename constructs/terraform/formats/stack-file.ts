// Everything in this folder is shared with the `keelson` command, so none of it may import cdktf or a binding.
import type { DriftRule } from "./drift-rules";
import type { ImageBuild } from "./image-builds";
import type { MachineRecord } from "./machines";

export const STACK_FILE_NAME = "keelson.json";
export const STACK_FILE_VERSION = 1;

/** A value that is known only after a deploy. It is the named non-secret output in the stack's own state. */
export interface OutputReference {
  readonly $output: string;
}

/** How a value is written to the file: each string that holds a token becomes an {@link OutputReference}. */
export type Deferred<T> = string extends T
  ? T | OutputReference
  : T extends object
    ? { readonly [K in keyof T]: Deferred<T[K]> }
    : T;

/** A secret that is read from the environment variable `TF_VAR_<variable>`. */
export interface VariableReference {
  readonly variable: string;
}

export type ClientAuth =
  /** `path` is absolute, starts with `~/`, or is relative to the stack's folder. */
  | { readonly kind: "kubeconfig"; readonly path: string; readonly context: string }
  | { readonly kind: "token"; readonly token: VariableReference }
  /** Both are PEM. */
  | { readonly kind: "client-certificate"; readonly certificate: VariableReference; readonly key: VariableReference }
  | {
      readonly kind: "exec";
      readonly apiVersion: string;
      readonly command: string;
      readonly args: readonly string[];
      readonly env: Readonly<Record<string, string>>;
      readonly secretEnv: Readonly<Record<string, VariableReference>>;
    }
  /** The credential exists only inside Terraform, and its kind of authentication offers no other. */
  | { readonly kind: "terraform-only" };

/** How a program other than Terraform reaches the cluster. */
export interface ClientConnection {
  readonly auth: ClientAuth;
  readonly endpoint?: string;
  /** PEM. */
  readonly caBundle?: string;
  readonly insecureSkipTlsVerify?: boolean;
}

export interface ClusterRecord {
  /** Stacks with the same name here share a cluster. */
  readonly name: string;
  readonly cni: string;
  readonly connection: Deferred<ClientConnection>;
  readonly waitForReady: boolean;
}

export type BackendRecord =
  /** `path` is relative to the stack's folder. */
  | { readonly kind: "local"; readonly path: string }
  | { readonly kind: "s3"; readonly bucket: string; readonly key: string; readonly region: string }
  | { readonly kind: "gcs"; readonly bucket: string; readonly prefix: string }
  | {
      readonly kind: "cloud";
      readonly hostname: string;
      readonly organization: string;
      readonly workspace: string;
      readonly remoteRuns: boolean;
    };

/** The `terraform_data` resource whose instance keys are the names of the stack's guarded data. */
export const DATA_GUARD_NAME = "kept_until_named_in_releaseData";

export interface GuardedData {
  /** What the user passes to `releaseData`, such as `PersistentVolumeClaim/shop/data`. */
  readonly key: string;
  /** Addresses of the resources that hold the data. */
  readonly addresses: readonly string[];
}

/** Lists that constructs add to with `stack.record`. */
export interface StackRecords {
  readonly images: ImageBuild;
  readonly driftRules: DriftRule;
  readonly machines: MachineRecord;
}

/** What synth writes beside each `cdk.tf.json`. It holds no secret. */
export type StackFile = {
  readonly schemaVersion: typeof STACK_FILE_VERSION;
  readonly name: string;
  readonly backend: BackendRecord;
  /** Absent in a stack that holds no Kubernetes objects. */
  readonly cluster?: ClusterRecord;
  readonly secretVariables: readonly string[];
  readonly guardedData: readonly GuardedData[];
  readonly releasedData: readonly string[];
} & { readonly [K in keyof StackRecords]: readonly Deferred<StackRecords[K]>[] };
