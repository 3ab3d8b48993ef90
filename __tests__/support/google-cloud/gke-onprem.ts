import { randomUUID } from "node:crypto";
import { Refusal, type Reply, type StandInRequest } from "../stand-in";
import { camelCase, type Discovery } from "./discovery";

export type GkeResource = Record<string, unknown>;

/** The GKE on-prem API, in memory: clusters, node pools and long-running operations. */
export class GkeOnPremApi {
  /** By full resource name. A test may edit them, as an autoscaler or a colleague would. */
  readonly resources = new Map<string, GkeResource>();
  /** Each change that was asked for, as `POST <resource name>`. */
  readonly changes: string[] = [];
  /** Each way in which a request broke the discovery document. */
  readonly violations: string[] = [];
  private readonly operations = new Map<string, object>();

  constructor(private readonly discovery: Discovery) {}

  /** Adds a cluster or pool that Terraform did not make. */
  add(name: string, fields: GkeResource = {}): GkeResource {
    const now = new Date().toISOString();
    const resource: GkeResource = { ...fields, name, uid: randomUUID(), state: "RUNNING", createTime: now };
    const [, project, , , , id, pools] = name.split("/");
    if (pools === undefined) {
      resource.fleet = { membership: `projects/${project}/locations/global/memberships/${id}` };
      resource.localName = id;
      resource.endpoint = "192.0.2.1";
    } else if (pools === "vmwareNodePools") {
      resource.onPremVersion ??= this.resources.get(parentOf(name))?.onPremVersion;
    }
    this.resources.set(name, touch(resource));
    return resource;
  }

  get(name: string): GkeResource {
    const resource = this.resources.get(name);
    if (resource === undefined) throw new Refusal(404, `Resource '${name}' was not found`);
    return resource;
  }

  /** Changes a resource behind Terraform's back. `config` is merged into that of a VMware node pool. */
  edit(name: string, { config, ...fields }: GkeResource & { config?: object }): void {
    const resource = this.get(name);
    if (config) resource.config = { ...(resource.config as object), ...config };
    touch(Object.assign(resource, fields));
  }

  handle(request: StandInRequest): Reply {
    const faults: string[] = [];
    const body = this.discovery.check(request, faults);
    if (faults.length > 0) {
      this.violations.push(...faults);
      throw new Refusal(400, faults.join("; "));
    }
    const name = request.path.slice("/v1/".length);
    switch (request.method) {
      case "POST":
        return this.create(name, request.query, body);
      case "PATCH":
        return this.update(name, request.query, body);
      case "DELETE":
        return this.delete(name, request.query);
      default:
        return { body: this.operations.get(name) ?? this.get(name) };
    }
  }

  private create(collection: string, query: URLSearchParams, body: GkeResource): Reply {
    const id = [...query].find(([parameter]) => camelCase(parameter).endsWith("Id"))?.[1];
    if (!id) throw new Refusal(400, "The request names no id");
    const name = `${collection}/${id}`;
    if (collection.endsWith("NodePools")) this.get(parentOf(name));
    if (this.resources.has(name)) throw new Refusal(409, `Resource '${name}' already exists`);
    return this.operation("POST", name, this.add(name, body));
  }

  private update(name: string, query: URLSearchParams, body: GkeResource): Reply {
    const resource = this.get(name);
    for (const field of query.get("updateMask")?.split(",") ?? []) {
      if (field in body) resource[field] = body[field];
      else delete resource[field];
    }
    return this.operation("PATCH", name, touch(resource));
  }

  private delete(name: string, query: URLSearchParams): Reply {
    this.get(name);
    const pools = [...this.resources.keys()].filter((other) => other.startsWith(`${name}/`));
    if (pools.length > 0 && query.get("force") !== "true") throw new Refusal(400, `'${name}' has node pools`);
    for (const gone of [name, ...pools]) this.resources.delete(gone);
    return this.operation("DELETE", name, {});
  }

  /** The operation is reported as running, and is done when first polled. */
  private operation(method: string, target: string, response: object): Reply {
    this.changes.push(`${method} ${target}`);
    const name = `${target.split("/", 4).join("/")}/operations/operation-${this.operations.size}`;
    this.operations.set(name, { name, done: true, response });
    return { body: { name, done: false } };
  }
}

function parentOf(pool: string): string {
  return pool.split("/", 6).join("/");
}

function touch(resource: GkeResource): GkeResource {
  return Object.assign(resource, { etag: randomUUID(), updateTime: new Date().toISOString() });
}
