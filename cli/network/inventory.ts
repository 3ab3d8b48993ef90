import { isDeepStrictEqual } from "node:util";
import { UserError } from "../shared/errors";
import { isObject } from "../shared/json";
import { UNKNOWN } from "../shared/terraform-values";
import { readCiliumPolicy } from "./cilium-policy";
import { Field, groupOf, namespaceOf, type NetworkObject } from "./field";
import type { Policy } from "./policy";
import type { Labels } from "./selectors";
import { readStandardPolicy } from "./standard-policy";
import { isWorkload, readWorkloads, type Workload } from "./workloads";

/** A policy, or a part of one, that may change the result and was not taken into account. */
export interface Unevaluated {
  readonly cluster: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  readonly reason: string;
}

/** The objects of one cluster. */
export interface ClusterObjects {
  readonly cluster: string;
  readonly objects: readonly NetworkObject[];
  /**
   * The objects are only a part of what runs, as in synthesized stacks. Pods that a policy selects and that no object
   * describes, such as cluster DNS or a Helm release's, then become ends of the kind `Pods`.
   */
  readonly partial?: boolean;
  /** Where each object was read, for messages. */
  readonly locations?: ReadonlyMap<NetworkObject, string>;
  /** What the source itself has to say. */
  readonly warnings?: readonly string[];
  readonly unevaluated?: readonly Unevaluated[];
}

export interface Inventory {
  readonly namespaceLabels: ReadonlyMap<string, Labels>;
  readonly workloads: readonly Workload[];
  readonly policies: readonly Policy[];
  readonly unevaluated: Unevaluated[];
  readonly warnings: string[];
}

/** Kinds that decide who can reach whom, besides those whose name ends in NetworkPolicy. */
const OTHER_POLICY_KINDS = new Set([
  "security.istio.io/AuthorizationPolicy",
  "policy.linkerd.io/AuthorizationPolicy",
  "policy.linkerd.io/Server",
  "policy.linkerd.io/ServerAuthorization",
  "k8s.ovn.org/EgressFirewall",
  "k8s.ovn.org/UserDefinedNetwork",
  "k8s.ovn.org/ClusterUserDefinedNetwork",
  "k8s.cni.cncf.io/NetworkAttachmentDefinition",
  "vpcresources.k8s.aws/SecurityGroupPolicy",
  "kuma.io/MeshTrafficPermission",
]);

export function isPolicyKind(group: string, kind: string): boolean {
  return kind.endsWith("NetworkPolicy") || OTHER_POLICY_KINDS.has(`${group}/${kind}`);
}

const isNamespace = (object: NetworkObject) => object.kind === "Namespace" && groupOf(object) === "";

export const matters = (object: NetworkObject): boolean =>
  isNamespace(object) || isWorkload(object) || isPolicyKind(groupOf(object), object.kind);

/** Such as `NetworkPolicy shop/web`. */
export const nameOf = (object: NetworkObject): string =>
  `${object.kind} ${isNamespace(object) ? "" : `${namespaceOf(object)}/`}${object.metadata.name ?? ""}`;

/** A part of a workload that cannot be read, such as ports that a deploy computes, counts as absent. */
export function readable(value: unknown, isUnreadable: (part: unknown) => boolean): unknown {
  if (Array.isArray(value))
    return value.filter((item) => !isUnreadable(item)).map((item) => readable(item, isUnreadable));
  if (!isObject(value)) return value;
  const known: Record<string, unknown> = {};
  for (const key in value) {
    if (key === "name" || key === "namespace" || !isUnreadable(value[key]))
      known[key] = readable(value[key], isUnreadable);
  }
  return known;
}

/** A misspelt kind, or a custom one that runs pods. */
function seemsToMatter(object: NetworkObject): boolean {
  const { spec } = object as { spec?: { podSelector?: unknown; template?: { spec?: { containers?: unknown } } } };
  const kind = object.kind.normalize("NFKC").replace(/\W/g, "");
  return (
    /^(pod|namespace|cronjob)$|networkpolicy$/i.test(kind) ||
    Boolean(spec?.podSelector ?? spec?.template?.spec?.containers)
  );
}

/** Sorts a cluster's objects into what the analysis needs, and checks them. */
export function takeInventory(source: ClusterObjects): Inventory {
  const warnings = [...(source.warnings ?? [])];
  const unevaluated = [...(source.unevaluated ?? [])];
  const fieldOf = (object: NetworkObject) => {
    const location = source.locations?.get(object);
    return new Field(object, location === undefined ? nameOf(object) : `${location}: ${nameOf(object)}`);
  };

  const relevant = new Map<string, NetworkObject>();
  for (const object of source.objects) {
    if (!matters(object)) {
      if (seemsToMatter(object)) {
        warnings.push(
          `${fieldOf(object).path} it is left out, as "${object.kind}" of "${object.apiVersion}" is not a known ` +
            "workload, policy or namespace. Check the spelling of both.",
        );
      }
      continue;
    }
    const key = `${groupOf(object)} ${nameOf(object)} ${object.metadata.name === undefined ? relevant.size : ""}`;
    const earlier = relevant.get(key);
    if (earlier !== undefined && !isDeepStrictEqual(earlier, object)) {
      warnings.push(`${fieldOf(object).path} it is defined more than once. As in kubectl apply, the last one counts.`);
    }
    relevant.set(key, object);
  }

  const namespaceLabels = new Map<string, Labels>();
  const policies: Policy[] = [];
  for (const object of relevant.values()) {
    const { apiVersion = "", kind, metadata } = object;
    const [field, group] = [fieldOf(object), groupOf(object)];
    const skip = (reason: string) => {
      const { name = "", namespace } = metadata;
      unevaluated.push({ cluster: source.cluster, apiVersion, kind, namespace, name, reason });
    };
    if (isNamespace(object)) {
      namespaceLabels.set(field.get("metadata").get("name").text(), field.get("metadata").get("labels").labels());
    }
    if (!isPolicyKind(group, kind)) continue;
    const hasUnknowns =
      source.partial && JSON.stringify([metadata.namespace, field.get("spec").value]).includes(UNKNOWN);
    try {
      if (kind === "NetworkPolicy" && ["networking.k8s.io", "extensions"].includes(group)) {
        policies.push(readStandardPolicy(field, nameOf(object), namespaceOf(object), (text) => warnings.push(text)));
      } else if (kind === "CiliumNetworkPolicy" && group === "cilium.io") {
        const parts: string[] = [];
        const skipPart = (part: Field) => parts.push(part.path.slice(field.path.length + 1));
        policies.push(...readCiliumPolicy(field, nameOf(object), namespaceOf(object), skipPart));
        if (parts.length > 0) skip(`these parts are not evaluated: ${parts.join(", ")}`);
      } else skip("this kind is not evaluated");
      if (hasUnknowns) skip("its peers that are known only after a deploy are left out; --live has them");
    } catch (error) {
      if (!hasUnknowns || !(error instanceof UserError)) throw error;
      skip("it depends on values that are known only after a deploy; --live has them");
    }
  }

  const workloads = readWorkloads([...relevant.values()].filter(isWorkload), fieldOf, policies);
  return { namespaceLabels, workloads, policies, unevaluated, warnings };
}
