import { messageOf } from "../../shared/errors";
import type { Kubectl } from "../../shared/kubectl";
import {
  ApiError,
  withApi,
  type ApiResource,
  type KubernetesApi,
  type ListOptions,
  type LiveObject,
} from "../../shared/kubernetes-api";
import { groupOf } from "../field";
import { isPolicyKind, type ClusterObjects, type Unevaluated } from "../inventory";

const builtIn = (apiVersion: string, kind: string, plural = `${kind.toLowerCase()}s`): ApiResource => ({
  apiVersion,
  kind,
  plural,
  namespaced: kind !== "Namespace",
});

/** Without any one of these the result would be wrong, so a refusal is an error. */
const REQUIRED = [
  builtIn("v1", "Namespace"),
  builtIn("v1", "Pod"),
  builtIn("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies"),
  ...["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"].map((kind) => builtIn("apps/v1", kind)),
  ...["Job", "CronJob"].map((kind) => builtIn("batch/v1", kind)),
];

const RUNNING: ListOptions = { fieldSelector: "status.phase!=Succeeded,status.phase!=Failed" };

/** Reads all namespaces, because a policy in one decides what another can reach. */
export function readLiveCluster(cluster: string, kubectl: Kubectl): Promise<ClusterObjects> {
  return withApi(kubectl, async (api) => {
    const unevaluated: Unevaluated[] = [];
    const warnings: string[] = [];
    async function optional(resource: ApiResource): Promise<LiveObject[]> {
      try {
        return await list(api, resource);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        const { apiVersion, kind } = resource;
        unevaluated.push({ cluster, apiVersion, kind, name: "*", reason: `it cannot be listed: ${error.message}` });
        return [];
      }
    }
    const lists = await Promise.all([
      ...REQUIRED.map((resource) => list(api, resource)),
      otherPolicyKinds(api, warnings).then(async (resources) => (await Promise.all(resources.map(optional))).flat()),
    ]);
    return { cluster, objects: lists.flat(), unevaluated, warnings };
  });
}

async function list(api: KubernetesApi, resource: ApiResource): Promise<LiveObject[]> {
  const objects: LiveObject[] = [];
  for await (const page of api.pages(resource, resource.kind === "Pod" ? RUNNING : {})) {
    // These two are most of an object's size.
    for (const object of page) {
      objects.push({ ...object, metadata: { ...object.metadata, managedFields: undefined, annotations: undefined } });
    }
  }
  return objects;
}

/** Every kind of policy that this cluster serves, besides the standard one. */
async function otherPolicyKinds(api: KubernetesApi, warnings: string[]): Promise<ApiResource[]> {
  type Groups = { groups: { name: string; versions: { groupVersion: string }[] }[] };
  const versions = ((await api.get<Groups>("/apis"))?.groups ?? [])
    .filter(({ name }) => name.includes(".") && name !== "networking.k8s.io")
    .flatMap((group) => group.versions.map((version) => version.groupVersion));
  const served = await Promise.all(
    versions.map(async (apiVersion) => {
      try {
        return await api.resourcesOf(apiVersion);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        warnings.push(`The API ${apiVersion} does not answer, so any policies in it are missing: ${messageOf(error)}`);
        return [];
      }
    }),
  );
  const kinds = new Map<string, ApiResource>();
  for (const resource of served.flat()) {
    const group = groupOf(resource);
    const key = `${group}/${resource.kind}`;
    if (isPolicyKind(group, resource.kind) && !kinds.has(key)) kinds.set(key, resource);
  }
  return [...kinds.values()];
}
