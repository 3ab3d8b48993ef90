import { cached } from "./collections";
import { UserError } from "./errors";
import {
  ApiError,
  type ApiResource,
  type KubernetesApi,
  type ListOptions,
  type LiveObject,
  resourcePath,
} from "./kubernetes-api";

export type ByName = ReadonlyMap<string, LiveObject>;
type Query = Omit<ListOptions, "namespace">;

interface Discovery {
  readonly items?: readonly {
    readonly metadata: { readonly name?: string };
    readonly versions: readonly {
      readonly version: string;
      readonly resources?: readonly {
        readonly resource: string;
        readonly responseKind?: { readonly kind: string };
        readonly scope: string;
        readonly verbs: readonly string[];
      }[];
    }[];
  }[];
}

const DISCOVERY = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList,`)
  .join("");

/** Past this many namespaces or stacks, one list across the cluster is cheaper than one in each namespace. */
const FEW = 3;
const NONE: ByName = new Map();

/** What a cluster holds. Each list is fetched once, however many stacks and checks ask for it. */
export class Inventory {
  private readonly lists = new Map<string, Promise<Map<string, Map<string, LiveObject>>>>();
  private readonly stacks = new Set<string>();
  private readonly namespaces = new Set<string>();
  private kinds?: Promise<ApiResource[]>;

  constructor(readonly api: KubernetesApi) {}

  /** Says what will be asked for, so that the cheaper kind of list is chosen. */
  expect({ stack, namespace }: { stack?: string; namespace?: string }): void {
    if (stack !== undefined) this.stacks.add(stack);
    if (namespace !== undefined) this.namespaces.add(namespace);
  }

  async list(resource: ApiResource, namespace: string | undefined, query: Query = {}): Promise<ByName> {
    if (!resource.namespaced) return (await this.fetch(resource, query)).get("") ?? NONE;
    const inNamespace = () => this.fetch(resource, { ...query, namespace });
    const lists =
      Math.max(this.stacks.size, this.namespaces.size) <= FEW
        ? inNamespace()
        : this.fetch(resource, query).catch((error: unknown) => {
            // The reader may have rights in the stacks' namespaces only.
            if (error instanceof ApiError && error.status === 403) return inNamespace();
            throw error;
          });
    return (await lists).get(namespace ?? "") ?? NONE;
  }

  get(resource: ApiResource, namespace: string | undefined, name: string): Promise<LiveObject | undefined> {
    return this.api.get(`${resourcePath(resource, namespace)}/${encodeURIComponent(name)}`);
  }

  /** Every kind that is stored in the cluster, in its preferred version. */
  storedKinds(): Promise<ApiResource[]> {
    return (this.kinds ??= Promise.all(["/api", "/apis"].map((root) => this.discover(root))).then((all) => all.flat()));
  }

  private async discover(root: string): Promise<ApiResource[]> {
    const groups = (await this.api.get<Discovery>(root, `${DISCOVERY}application/json`))?.items;
    if (!groups) throw new UserError("The API server has no aggregated discovery. Use Kubernetes 1.27 or later.");
    return groups.flatMap(({ metadata: { name: group }, versions }) => {
      const kinds = new Map<string, ApiResource>();
      for (const { version, resources = [] } of versions) {
        for (const { resource: plural, responseKind, scope, verbs } of resources) {
          if (!responseKind || kinds.has(plural) || !verbs.includes("list") || !verbs.includes("delete")) continue;
          const apiVersion = group ? `${group}/${version}` : version;
          kinds.set(plural, { apiVersion, kind: responseKind.kind, plural, namespaced: scope === "Namespaced" });
        }
      }
      return [...kinds.values()];
    });
  }

  private fetch(resource: ApiResource, options: ListOptions) {
    const key = (metadataOnly?: boolean) =>
      `${resourcePath(resource, options.namespace)} ${options.labelSelector} ${Boolean(metadataOnly)}`;
    // Whole objects answer a question about metadata too.
    return (
      this.lists.get(key(false)) ??
      cached(this.lists, key(options.metadataOnly), async () => {
        const byNamespace = new Map<string, Map<string, LiveObject>>();
        for await (const page of this.api.pages(resource, options)) {
          for (const object of page) {
            cached(byNamespace, object.metadata.namespace ?? "", () => new Map()).set(object.metadata.name, object);
          }
        }
        return byNamespace;
      })
    );
  }
}
