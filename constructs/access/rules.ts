import type { Construct } from "constructs";
import { NamespacedObject } from "../cluster/object-construct";
import { InputError } from "../terraform/errors";

/** The API group of each built-in resource that can be named alone. */
const GROUPS = {
  configmaps: "",
  endpoints: "",
  events: "",
  limitranges: "",
  namespaces: "",
  nodes: "",
  persistentvolumeclaims: "",
  persistentvolumes: "",
  pods: "",
  "pods/log": "",
  resourcequotas: "",
  secrets: "",
  serviceaccounts: "",
  services: "",
  daemonsets: "apps",
  deployments: "apps",
  replicasets: "apps",
  statefulsets: "apps",
  cronjobs: "batch",
  jobs: "batch",
  horizontalpodautoscalers: "autoscaling",
  leases: "coordination.k8s.io",
  endpointslices: "discovery.k8s.io",
  ingresses: "networking.k8s.io",
  networkpolicies: "networking.k8s.io",
  poddisruptionbudgets: "policy",
  storageclasses: "storage.k8s.io",
} as const;

const CLUSTER_WIDE = ["namespaces", "nodes", "persistentvolumes", "storageclasses"];

export type BuiltInResource = keyof typeof GROUPS;

export interface ResourceSet {
  /** In the plural, such as `pods` or `certificates`. */
  readonly resources: readonly string[];
  /** @default the group of a built-in resource */
  readonly apiGroup?: string;
  /** @default every object */
  readonly names?: readonly string[];
  /** Another namespace, or `"cluster"` for all of them and for cluster-wide resources. @default the account's namespace */
  readonly in?: (Construct & { readonly name: string }) | "cluster";
}

/** One object, all objects of a built-in resource in the account's namespace, or any set of resources. */
export type GrantTarget = NamespacedObject | BuiltInResource | ResourceSet;

export interface Rule {
  readonly apiGroups: string[];
  readonly resources: string[];
  readonly resourceNames?: string[];
  readonly verbs: string[];
}

export const READ = ["get", "list", "watch"];
export const READ_WRITE = [...READ, "create", "update", "patch", "delete"];

function groupOf(resource: string): string {
  const groups: Readonly<Record<string, string | undefined>> = GROUPS;
  const group = groups[resource] ?? groups[resource.split("/")[0] ?? ""];
  if (group === undefined) throw new InputError(`The API group of "${resource}" is not known. Give apiGroup.`);
  return group;
}

export function resourceSetOf(target: GrantTarget): ResourceSet {
  if (typeof target === "string") return { resources: [target] };
  if (!(target instanceof NamespacedObject)) return target;
  return { resources: [`${target.kind.toLowerCase()}s`], names: [target.name] };
}

export function rulesOf(verbs: readonly string[], set: ResourceSet): Rule[] {
  const { resources, names, apiGroup } = set;
  // To Kubernetes, no names means every object.
  for (const [prop, list] of Object.entries({ verbs, resources, names })) {
    if (list?.length === 0)
      throw new InputError(`A grant's ${prop} is empty. Give at least one, or leave the grant out.`);
  }
  const clusterWide = resources.find((resource) => CLUSTER_WIDE.includes(resource));
  if (clusterWide && set.in !== "cluster") {
    throw new InputError(`${clusterWide} are in no namespace. Use { resources: ["${clusterWide}"], in: "cluster" }.`);
  }
  return resources.map((resource) => ({
    apiGroups: [apiGroup ?? groupOf(resource)],
    resources: [resource],
    resourceNames: names && [...names],
    verbs: [...verbs],
  }));
}
