import { groupOf, namespaceOf, type Field, type NetworkObject } from "./field";
import type { PodSelection, Policy } from "./policy";
import { LAST_PORT, PROTOCOLS } from "./ports";
import { NAMESPACE_LABEL, type Labels, type Selector } from "./selectors";

/** What policies can see of a pod. */
export interface PodShape {
  readonly labels: Labels;
  /** By protocol and name, like `TCP/http`. */
  readonly namedPorts: ReadonlyMap<string, number>;
  readonly hostNetwork?: boolean;
  readonly hasIpv6?: boolean;
}

export interface Workload {
  /** `namespace/name`. */
  readonly id: string;
  readonly namespace: string;
  readonly kind: string;
  /** More than one only where policies can tell the workload's pods apart. */
  readonly shapes: readonly PodShape[];
}

/** The kind of an end that is known only from a policy's selector. */
export const SELECTED_PODS = "Pods";

const TEMPLATE = ["spec", "template"];
const TEMPLATES = new Map<string, { groups: readonly string[]; path: readonly string[] }>([
  ["Pod", { groups: [""], path: [] }],
  ["ReplicationController", { groups: [""], path: TEMPLATE }],
  ["Deployment", { groups: ["apps", "extensions"], path: TEMPLATE }],
  ["DaemonSet", { groups: ["apps", "extensions"], path: TEMPLATE }],
  ["ReplicaSet", { groups: ["apps", "extensions"], path: TEMPLATE }],
  ["StatefulSet", { groups: ["apps"], path: TEMPLATE }],
  ["Job", { groups: ["batch"], path: TEMPLATE }],
  ["CronJob", { groups: ["batch"], path: ["spec", "jobTemplate", ...TEMPLATE] }],
  ["Rollout", { groups: ["argoproj.io"], path: TEMPLATE }],
  ["DeploymentConfig", { groups: ["apps.openshift.io"], path: TEMPLATE }],
  ["VirtualMachine", { groups: ["kubevirt.io"], path: TEMPLATE }],
]);

export const isWorkload = (object: NetworkObject): boolean =>
  TEMPLATES.get(object.kind)?.groups.includes(groupOf(object)) ?? false;

interface Identity {
  readonly kind: string;
  readonly name: string;
}

function readShape(pod: Field): PodShape {
  const spec = pod.get("spec");
  const sidecars = spec
    .get("initContainers")
    .items()
    .filter((container) => container.get("restartPolicy").value === "Always");
  const namedPorts = new Map<string, number>();
  for (const port of [...spec.get("containers").items(), ...sidecars].flatMap((each) => each.get("ports").items())) {
    if (!port.get("name").value || !port.get("containerPort").present) continue;
    const key = `${port.get("protocol").oneOf(PROTOCOLS, "TCP")}/${port.get("name").text()}`;
    if (!namedPorts.has(key)) namedPorts.set(key, port.get("containerPort").integer(1, LAST_PORT));
  }
  const addresses = pod.get("status").get("podIPs").items();
  return {
    labels: pod.get("metadata").get("labels").labels(),
    namedPorts,
    hostNetwork: spec.get("hostNetwork").value === true,
    hasIpv6: addresses.some((address) => String(address.get("ip").value).includes(":")),
  };
}

function controllerOf(object: Field): Identity | undefined {
  const owners = object.get("metadata").get("ownerReferences").items();
  const owner = owners.find((each) => each.get("controller").value === true);
  // A static pod is owned by its node, which says nothing about what it is.
  if (owner === undefined || owner.get("kind").value === "Node") return undefined;
  return { kind: owner.get("kind").value ? owner.get("kind").text() : "Pod", name: owner.get("name").text() };
}

export function selectionsOf(policy: Policy): PodSelection[] {
  return [policy.subject, ...[...policy.ingress, ...policy.egress].flatMap((rule) => rule.pods)];
}

/**
 * A pod counts for its owner, and an owner for its own owner when that is among the objects too. Where a workload's
 * pods are given they stand in for its template, because controllers add labels that policies may select.
 */
export function readWorkloads(
  objects: readonly NetworkObject[],
  fieldOf: (object: NetworkObject) => Field,
  policies: readonly Policy[],
): Workload[] {
  const selectedKeys = new Set(policies.flatMap(selectionsOf).flatMap(({ pods }) => pods.map(({ key }) => key)));
  const keyOf = (namespace: string, { kind, name }: Identity) => `${namespace}/${name} ${kind}`;
  const entries = objects.map((object) => {
    const field = fieldOf(object);
    const name = object.metadata.name ?? field.get("metadata").get("generateName").value;
    if (typeof name !== "string") return field.get("metadata").get("name").expected("the workload's name");
    return { kind: object.kind, name, namespace: namespaceOf(object), field, controller: controllerOf(field) };
  });
  const byKey = new Map(entries.map((entry) => [keyOf(entry.namespace, entry), entry]));

  const workloads = new Map<string, Omit<Workload, "shapes"> & { shapes: Map<string, PodShape>; hasPods: boolean }>();
  for (const entry of entries) {
    const { namespace, kind, field } = entry;
    let owner: Identity = kind === "Pod" ? (entry.controller ?? entry) : entry;
    for (const seen = new Set<Identity>(); !seen.has(owner);) {
      seen.add(owner);
      const controller = byKey.get(keyOf(namespace, owner))?.controller;
      owner = (controller && byKey.get(keyOf(namespace, controller))) ?? owner;
    }
    const key = keyOf(namespace, owner);
    // The old ReplicaSets of a Deployment describe pods that no longer run.
    if (kind !== "Pod" && owner !== entry) continue;

    let workload = workloads.get(key);
    if (workload?.hasPods && kind !== "Pod") continue;
    if (workload === undefined || (kind === "Pod" && !workload.hasPods)) {
      const id = `${namespace}/${owner.name}`;
      workload = { id, namespace, kind: owner.kind, shapes: new Map(), hasPods: kind === "Pod" };
      workloads.set(key, workload);
    }
    const shape = readShape((TEMPLATES.get(kind)?.path ?? []).reduce((parent, step) => parent.get(step), field));
    const visible = [...shape.labels].filter(([label]) => selectedKeys.has(label));
    workload.shapes.set(JSON.stringify([visible, [...shape.namedPorts]]), shape);
  }
  return [...workloads.values()].map(({ id, namespace, kind, shapes }) => ({
    id,
    namespace,
    kind,
    shapes: [...shapes.values()],
  }));
}

/** The labels that a selector asks for, when it asks for nothing else. */
function exactLabels(selector: Selector): Map<string, string> | undefined {
  const exact = selector.every(({ operator, values }) => operator === "In" && values.length === 1);
  return exact ? new Map(selector.map(({ key, values }) => [key, values.join()])) : undefined;
}

/** A stand-in for the pods that a selection names, such as `kube-system/kube-dns` or `monitoring/*`. */
export function selectedPods(selection: PodSelection): Workload | undefined {
  const namespace = exactLabels(selection.namespaces)?.get(NAMESPACE_LABEL);
  const labels = exactLabels(selection.pods);
  if (namespace === undefined || labels === undefined) return undefined;
  const release = labels.get("app.kubernetes.io/instance");
  // A flag such as `canary: "true"` is named by its key.
  const names = [...labels].map(([key, value]) => (value === "true" || value === "" ? key.replace(/.*\//, "") : value));
  const words = new Set([...(release === undefined ? [] : [release]), ...names.sort()]);
  const id = `${namespace}/${[...words].join("-") || "*"}`;
  return { id, namespace, kind: SELECTED_PODS, shapes: [{ labels, namedPorts: new Map() }] };
}
