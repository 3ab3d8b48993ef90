import { groupBy } from "../../shared/collections";
import { kubernetesType, MANIFEST_TYPE, objectFromConfig, UNKNOWN } from "../../shared/kubernetes-object";
import type { ProjectStack } from "../../shared/project";
import { groupOf, type NetworkObject } from "../field";
import { type ClusterObjects, isPolicyKind, matters, readable } from "../inventory";
import { HELM_TYPE } from "../../shared/helm";

/** Plain cdktf stacks that name one context or host are on one cluster. */
export function clusterNameOf(stack: ProjectStack): string {
  if (stack.file?.cluster) return stack.file.cluster.name;
  const provider = stack.config.provider?.["kubernetes"]?.[0];
  const name = provider?.["config_context"] ?? provider?.["host"];
  return typeof name === "string" ? name : stack.name;
}

/** The namespaces, workloads and policies that a stack declares. */
export function objectsOf(stack: ProjectStack): NetworkObject[] {
  return Object.entries(stack.config.resource ?? {}).flatMap(([type, resources]) => {
    const typed = kubernetesType(type);
    if (type !== MANIFEST_TYPE && !(typed && matters({ ...typed, metadata: {} }))) return [];
    return Object.values(resources).flatMap((config) => {
      const object = objectFromConfig(type, config);
      if (object === undefined || !matters(object)) return [];
      return isPolicyKind(groupOf(object), object.kind)
        ? object
        : (readable(object, (part) => part === UNKNOWN) as NetworkObject);
    });
  });
}

/** What synthesized stacks put into each cluster. It needs no cluster, state or credentials. */
export function clustersOfStacks(stacks: readonly ProjectStack[]): ClusterObjects[] {
  return [...groupBy(stacks, clusterNameOf)].flatMap(([cluster, members]) => {
    const locations = new Map(
      members.flatMap((stack) => objectsOf(stack).map((object) => [object, `stack ${stack.name}`] as const)),
    );
    const named = (names: (stack: ProjectStack) => object | undefined) =>
      members.flatMap((stack) => Object.entries(names(stack) ?? {}) as [string, Record<string, unknown>][]);
    const releases = named((stack) => stack.config.resource?.[HELM_TYPE]).map(
      ([, { namespace = "default", name }]) => `${namespace}/${name}`,
    );
    const warnings: string[] = [];
    if (releases.length > 0) {
      warnings.push(
        `Helm charts are not rendered, so workloads and policies of these releases in ${cluster} are known only ` +
          `from the rules that select them; --live has them all: ${releases.join(", ")}.`,
      );
    }
    if (members.some((stack) => stack.file?.cluster?.cni === "none")) {
      warnings.push(`Cluster ${cluster} enforces no policy. This is what its policies say; in fact all is reachable.`);
    }
    if (locations.size === 0 && releases.length === 0) return [];
    return { cluster, objects: [...locations.keys()], partial: true, locations, warnings };
  });
}
