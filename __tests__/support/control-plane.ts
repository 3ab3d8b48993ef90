import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { type Sandbox, startSandbox, stopSandbox } from "../../cli/sandbox/sandbox";
import { output, run, type RunResult } from "./run";
import { runDirectory, scratchDirectory } from "./scratch";

/** An object as the API server holds it. Assert on its other fields with `toMatchObject` or `toHaveProperty`. */
export interface LiveObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation?: number;
    readonly deletionTimestamp?: string;
    readonly labels?: Record<string, string>;
    readonly annotations?: Record<string, string>;
  };
  readonly spec?: Record<string, unknown>;
  readonly status?: Record<string, unknown>;
  readonly data?: Record<string, string>;
  readonly [field: string]: unknown;
}

/** A name that no other test uses, for namespaces and cluster-wide objects on the shared control plane. */
export function uniqueName(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString("hex")}`;
}

const inNamespace = (namespace?: string) => (namespace === undefined ? [] : ["--namespace", namespace]);

/** kubectl against one cluster. */
export class ClusterClient {
  constructor(
    readonly kubeconfig: string,
    readonly context: string,
    /** Put before each command, such as `nsenter …`. */
    private readonly prefix: readonly string[] = [],
  ) {}

  /** The `cluster` prop of a KubernetesStack. */
  get cluster() {
    return {
      connection: { auth: { kind: "kubeconfig", path: this.kubeconfig, context: this.context } },
      network: { cni: "calico" },
    } as const;
  }

  /** Gives standard output, and throws on failure. */
  kubectl(args: readonly string[], input?: string): Promise<string> {
    return output(this.command(args), { input });
  }

  tryKubectl(args: readonly string[], input?: string): Promise<RunResult> {
    return run(this.command(args), { input });
  }

  async get<T = LiveObject>(kind: string, name: string, namespace?: string): Promise<T> {
    return JSON.parse(await this.kubectl(["get", kind, name, ...inNamespace(namespace), "--output=json"]));
  }

  /** `kinds` may be several, with commas. */
  async list<T = LiveObject>(kinds: string, namespace?: string): Promise<T[]> {
    return JSON.parse(await this.kubectl(["get", kinds, ...inNamespace(namespace), "--output=json"])).items;
  }

  async exists(kind: string, name: string, namespace?: string): Promise<boolean> {
    const found = await this.kubectl(["get", kind, name, ...inNamespace(namespace), "--ignore-not-found", "-o=name"]);
    return found !== "";
  }

  /** Applies YAML text or objects. */
  apply(manifests: string | readonly object[], ...flags: string[]): Promise<string> {
    const list = { apiVersion: "v1", kind: "List", items: manifests };
    return this.kubectl(
      ["apply", "-f", "-", ...flags],
      typeof manifests === "string" ? manifests : JSON.stringify(list),
    );
  }

  /** Creates a namespace with a unique name, and gives the name. */
  async createNamespace(prefix = "test"): Promise<string> {
    const name = uniqueName(prefix);
    await this.kubectl(["create", "namespace", name]);
    return name;
  }

  private command(args: readonly string[]): string[] {
    const cache = join(runDirectory(), "kubectl-cache");
    const connection = [`--kubeconfig=${this.kubeconfig}`, `--context=${this.context}`, `--cache-dir=${cache}`];
    return [...this.prefix, "kubectl", ...connection, ...args];
  }
}

/** Real etcd, kube-apiserver and kube-controller-manager, with no nodes: stacks need `waitForReady: false`. */
export class ControlPlane extends ClusterClient {
  readonly endpoint: string;
  readonly caBundle: string;
  /** The administrator's bearer token. */
  readonly token: string;

  constructor(sandbox: Sandbox) {
    super(sandbox.kubeconfig, sandbox.context);
    this.endpoint = sandbox.endpoint;
    this.caBundle = sandbox.caBundle;
    this.token = sandbox.token;
  }
}

let shared: Promise<ControlPlane> | undefined;

/** The one control plane of this Jest run, started by the first test that asks. Name things with `uniqueName`. */
export function sharedControlPlane(): Promise<ControlPlane> {
  shared ??= startSandbox(join(runDirectory(), "control-plane"), { env: process.env }).then(
    (sandbox) => new ControlPlane(sandbox),
  );
  return shared;
}

export type PrivateControlPlane = ControlPlane & { stop(): Promise<void> };

/** A control plane for one test file, for fixed names, cluster-wide changes or an outage. Stop it in `afterAll`. */
export async function privateControlPlane(
  options: { readonly apiServerArguments?: readonly string[] } = {},
): Promise<PrivateControlPlane> {
  const directory = scratchDirectory("control-plane");
  const plane = new ControlPlane(await startSandbox(directory, { ...options, env: process.env }));
  return Object.assign(plane, { stop: async () => void (await stopSandbox(directory, { deleteData: true })) });
}
