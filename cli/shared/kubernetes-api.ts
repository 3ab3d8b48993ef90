import { Agent, get, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { temporaryFolder } from "./cleanup";
import { cached } from "./collections";
import { messageOf, UserError } from "./errors";
import { INSTALL_KUBECTL, type Kubectl } from "./kubectl";
import { start, type Subprocess } from "./subprocess";

export interface ManagedFields {
  readonly manager?: string;
  readonly operation?: string;
  readonly time?: string;
  readonly subresource?: string;
  readonly fieldsV1?: Readonly<Record<string, unknown>>;
}

/** An object as the API server holds it. */
export interface LiveObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid?: string;
    readonly resourceVersion?: string;
    readonly generation?: number;
    readonly creationTimestamp?: string;
    readonly deletionTimestamp?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
    readonly ownerReferences?: readonly { kind: string; name: string; uid: string; controller?: boolean }[];
    readonly managedFields?: readonly ManagedFields[];
  };
  readonly [field: string]: unknown;
}

export interface ApiResource {
  readonly apiVersion: string;
  readonly kind: string;
  /** The name in URLs and in RBAC rules, such as `networkpolicies`. */
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface ListOptions {
  /** Default: all namespaces. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Leaves out all but `metadata`, so that a Secret's data never leaves the server. */
  readonly metadataOnly?: boolean;
}

/** The API server refused a request. */
export class ApiError extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const PAGE_SIZE = 500;
const CONNECTIONS = 16;
const SILENCE_SECONDS = 30;
const ATTEMPTS = 5;
const METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

const groupPath = (apiVersion: string): string => (apiVersion.includes("/") ? "/apis/" : "/api/") + apiVersion;

export function resourcePath({ apiVersion, plural, namespaced }: ApiResource, namespace?: string): string {
  return `${groupPath(apiVersion)}${namespaced && namespace ? `/namespaces/${namespace}` : ""}/${plural}`;
}

/**
 * A read-only client. One `kubectl proxy` signs every request, so all that kubectl can sign in with works, and a
 * request costs no process. It listens on a socket in a private folder, not on a port that other users could reach.
 */
export class KubernetesApi {
  private readonly folder = temporaryFolder();
  private readonly socketPath = join(this.folder.path, "api");
  private readonly agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS });
  private readonly groups = new Map<string, Promise<ApiResource[]>>();
  private readonly proxy: Subprocess;
  private readonly listening: Promise<void>;
  /** Once the server is out of reach, queued requests fail at once instead of each waiting its turn. */
  private outage?: Promise<UserError>;

  /** Returns at once; the first request waits for kubectl. Call {@link close}, or the command never ends. */
  constructor(kubectl: Kubectl) {
    const args = ["proxy", `--unix-socket=${this.socketPath}`, "--append-server-path", "--reject-methods=^[^G]"];
    this.proxy = start("kubectl", [...kubectl.args, ...args], { env: kubectl.env, ifMissing: INSTALL_KUBECTL });
    this.listening = new Promise((resolve, reject) => {
      this.proxy.child.stdout.once("data", () => resolve());
      this.proxy.finished.then(
        ({ stderr }) => reject(new UserError(`kubectl cannot connect: ${stderr.trim()}`)),
        reject,
      );
    });
    this.listening.catch(() => {});
  }

  close(): void {
    this.outage ??= Promise.resolve(new UserError("The connection to the cluster is closed."));
    this.agent.destroy();
    this.proxy.stop();
    this.folder.remove();
  }

  /** The JSON at a path, or undefined when the server has nothing there. */
  async get<T = LiveObject>(path: string, accept = "application/json"): Promise<T | undefined> {
    await this.listening;
    for (let attempt = 1; ; attempt++) {
      const { response, body } = await this.request(path, accept);
      const status = response.statusCode ?? 0;
      const fromServer = response.headers["content-type"]?.startsWith("application/json") ?? false;
      if (status === 200 && fromServer) return JSON.parse(body) as T;
      if (status === 404) return undefined;
      if (status === 429 && attempt < ATTEMPTS) {
        await sleep(1000 * (Number(response.headers["retry-after"]) || attempt));
      } else if (status === 401) {
        throw new ApiError(
          status,
          "The API server refused the credentials (Unauthorized). Sign in again, or renew them.",
        );
      } else if (fromServer) {
        throw new ApiError(
          status,
          (JSON.parse(body) as { message?: string }).message ?? `Status ${status} for ${path}`,
        );
      } else {
        const reason = body.trim().slice(0, 500) || `status ${status}`;
        // 503 is how the server says that one aggregated API is down.
        throw status === 503 ? new ApiError(status, `${path}: ${reason}`) : await this.unreachable(reason);
      }
    }
  }

  /** Yields a list a page at a time. Throws rather than end early. */
  async *pages<T extends LiveObject = LiveObject>(
    resource: ApiResource,
    options: ListOptions = {},
  ): AsyncGenerator<T[]> {
    const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
    if (options.labelSelector) query.set("labelSelector", options.labelSelector);
    if (options.fieldSelector) query.set("fieldSelector", options.fieldSelector);
    const path = resourcePath(resource, options.namespace);
    do {
      const page = await this.get<{ items: T[] | null; metadata: { continue?: string } }>(
        `${path}?${query}`,
        options.metadataOnly ? METADATA_LIST : undefined,
      );
      if (!page) throw new ApiError(404, `The API server does not serve ${path}.`);
      // The items of a built-in list do not say what they are.
      yield (page.items ?? []).map((item) =>
        Object.assign(item, { apiVersion: resource.apiVersion, kind: resource.kind }),
      );
      query.set("continue", page.metadata.continue ?? "");
    } while (query.get("continue"));
  }

  async list<T extends LiveObject = LiveObject>(resource: ApiResource, options?: ListOptions): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(resource, options)) items.push(...page);
    return items;
  }

  /** The kinds of one version of an API group. */
  resourcesOf(apiVersion: string): Promise<ApiResource[]> {
    return cached(this.groups, apiVersion, async () => {
      type Group = { resources?: { name: string; kind: string; namespaced: boolean }[] };
      const group = await this.get<Group>(groupPath(apiVersion));
      return (group?.resources ?? [])
        .filter(({ name }) => !name.includes("/"))
        .map((served) => ({ apiVersion, kind: served.kind, plural: served.name, namespaced: served.namespaced }));
    });
  }

  /** Where a kind is served, or undefined when this cluster does not have it. */
  async resourceFor(apiVersion: string, kind: string): Promise<ApiResource | undefined> {
    return (await this.resourcesOf(apiVersion)).find((resource) => resource.kind === kind);
  }

  /** Every object of a kind; none when this cluster does not have the kind. */
  async listKind<T extends LiveObject = LiveObject>(
    apiVersion: string,
    kind: string,
    options?: ListOptions,
  ): Promise<T[]> {
    const resource = await this.resourceFor(apiVersion, kind);
    return resource ? this.list<T>(resource, options) : [];
  }

  private async request(path: string, accept: string): Promise<{ response: IncomingMessage; body: string }> {
    if (this.outage) throw await this.outage;
    return new Promise((resolve, reject) => {
      const fail = (error: unknown): void => void this.unreachable(messageOf(error)).then(reject, reject);
      const { socketPath, agent } = this;
      const request = get(
        { socketPath, agent, path, headers: { accept }, timeout: SILENCE_SECONDS * 1000 },
        (response) => {
          const chunks: Buffer[] = [];
          response.on("data", (chunk: Buffer) => chunks.push(chunk));
          response.on("end", () => resolve({ response, body: Buffer.concat(chunks).toString() }));
          response.on("error", fail);
        },
      );
      request.on("timeout", () => request.destroy(new Error(`no answer for ${SILENCE_SECONDS} seconds`)));
      request.on("error", fail);
    });
  }

  private unreachable(reason: string): Promise<UserError> {
    this.proxy.stop();
    // A sign-in plugin explains itself among kubectl's own log lines, which may arrive later than the failed answer.
    return (this.outage ??= this.proxy.finished.then(({ stderr }) => {
      const said = new Set(stderr.split("\n").filter((line) => line.trim() && !/^[IWE]\d{4} /.test(line)));
      return new UserError([`Cannot reach the API server: ${reason}`, ...said].join("\n"));
    }));
  }
}

export async function withApi<T>(kubectl: Kubectl, use: (api: KubernetesApi) => Promise<T>): Promise<T> {
  const api = new KubernetesApi(kubectl);
  try {
    return await use(api);
  } finally {
    api.close();
  }
}
