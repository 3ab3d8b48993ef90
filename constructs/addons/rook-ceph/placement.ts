import { checkLabels } from "../../cluster/names";
import { unlessEmpty } from "../../terraform/plain-data";
import { type Resources, resourcesOf } from "../../workloads/pod/resources";
import { type SchedulingProps, type Toleration, tolerationOf } from "../../workloads/pod/scheduling";

/** Where some of Rook's pods may run. */
export type CephPlacement = Pick<SchedulingProps, "nodeSelector" | "tolerations">;

/** Both apply: a node needs the labels of each, and the tolerations add up. */
export function mergePlacement(first: CephPlacement = {}, second: CephPlacement = {}): CephPlacement {
  return {
    nodeSelector: { ...first.nodeSelector, ...second.nodeSelector },
    tolerations: [...(first.tolerations ?? []), ...(second.tolerations ?? [])],
  };
}

export function tolerationsOf(tolerations: readonly Toleration[] | undefined) {
  return unlessEmpty(tolerations)?.map(tolerationOf);
}

/** Rook has no node selector, so it becomes an affinity. */
export function placementOf({ nodeSelector = {}, tolerations }: CephPlacement = {}) {
  checkLabels("placement.nodeSelector", nodeSelector);
  const matchExpressions = unlessEmpty(
    Object.entries(nodeSelector).map(([key, value]) => ({ key, operator: "In", values: [value] })),
  );
  const required = matchExpressions && { nodeSelectorTerms: [{ matchExpressions }] };
  return {
    ...(required && { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } }),
    ...(unlessEmpty(tolerations) && { tolerations: tolerationsOf(tolerations) }),
  };
}

/** Each amount that the user gives replaces only that default. */
export function daemonResources(defaults: Resources, given: Resources = {}) {
  const merged = { ...defaults, ...given, limits: { ...defaults.limits, ...given.limits } };
  const { requests, limits } = resourcesOf(merged, false);
  return { requests, limits: unlessEmpty(limits) };
}
