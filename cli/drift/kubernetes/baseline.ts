import { UserError } from "../../shared/errors";
import { HELM_TYPE } from "../../shared/helm";
import { isObject, type JsonObject } from "../../shared/json";
import { type KubernetesObject, kubernetesType, MANIFEST_TYPE, objectFromValues } from "../../shared/kubernetes-object";
import type { StateResource } from "../../shared/state";
import { sensitiveValues } from "../secrecy";

/** What one object in the cluster should be. */
export interface Baseline {
  readonly resource: StateResource;
  /**
   * `typed`: state has every field that the provider models, and the object's version. `manifest`, `chart`: only what
   * was declared. `patch`: a few fields of an object that is someone else's.
   */
  readonly source: "typed" | "manifest" | "chart" | "patch";
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: KubernetesObject["metadata"];
  /** The whole object. Most are proved unchanged without it, so it is converted on demand. */
  object(): JsonObject;
  /** Texts that no report may show. */
  secrets(): readonly string[];
  /** For an object of a chart. */
  readonly release?: { readonly name: string; readonly namespace: string; readonly revision: number };
}

const first = (blocks: unknown): JsonObject => (Array.isArray(blocks) && isObject(blocks[0]) ? blocks[0] : {});

export function base64Values(texts: unknown): JsonObject {
  const entries = Object.entries(isObject(texts) ? texts : {});
  return Object.fromEntries(entries.map(([key, text]) => [key, Buffer.from(String(text ?? "")).toString("base64")]));
}

function inPodTemplate(kind: unknown, template: JsonObject): JsonObject {
  if (kind === "Pod") return template;
  return { spec: kind === "CronJob" ? { jobTemplate: { spec: { template } } } : { template } };
}

function envPatch({ kind, container, init_container: initContainer, env }: JsonObject): JsonObject {
  const list = initContainer ? "init_container" : "container";
  const pod = objectFromValues("kubernetes_pod_v1", {
    spec: [{ [list]: [{ name: initContainer || container, env }] }],
  });
  return inPodTemplate(kind, { spec: pod?.["spec"] });
}

/** The part of an object that each of the provider's patching resources sets. */
const PATCHES: Readonly<Record<string, (attributes: JsonObject) => JsonObject>> = {
  kubernetes_labels: ({ labels }) => ({ metadata: { labels } }),
  kubernetes_annotations: ({ kind, annotations, template_annotations: inTemplate }) => ({
    ...(isObject(inTemplate) && inPodTemplate(kind, { metadata: { annotations: inTemplate } })),
    metadata: { annotations },
  }),
  kubernetes_env: envPatch,
  kubernetes_config_map_v1_data: ({ data }) => ({ kind: "ConfigMap", data }),
  kubernetes_secret_v1_data: ({ data }) => ({ kind: "Secret", data: base64Values(data) }),
};

export function isComparedDirectly({ type }: StateResource): boolean {
  return type === HELM_TYPE || type === MANIFEST_TYPE || type in PATCHES || kubernetesType(type) !== undefined;
}

/** For any resource that is compared directly, but a Helm release. */
export function baselineOf(resource: StateResource): Baseline {
  const { type, attributes } = resource;
  const secrets = () => sensitiveValues(resource);
  const patch = PATCHES[type]?.(attributes);
  if (patch) {
    const { name, namespace } = first(attributes["metadata"]);
    const target = { name: String(name), namespace: namespace ? String(namespace) : undefined };
    return {
      resource,
      source: "patch",
      apiVersion: String(attributes["api_version"] ?? "v1"),
      kind: String(attributes["kind"] ?? patch["kind"]),
      metadata: { ...(isObject(patch["metadata"]) && patch["metadata"]), ...target },
      object: () => patch,
      secrets,
    };
  }
  const isManifest = type === MANIFEST_TYPE;
  const head = objectFromValues(type, isManifest ? attributes : { metadata: attributes["metadata"] });
  if (!head) throw new UserError(`The state of ${resource.address} describes no object. Deploy the stack again.`);
  const { apiVersion, kind, metadata } = head;
  const object = (): JsonObject => (isManifest ? head : typedObject(resource));
  return { resource, source: isManifest ? "manifest" : "typed", apiVersion, kind, metadata, object, secrets };
}

/** Whether state knows nothing of a Secret's values. */
export function isWriteOnly({ kind, source, resource: { attributes } }: Baseline): boolean {
  if (kind !== "Secret") return false;
  return source === "manifest" || Boolean(attributes["data_wo_revision"] || attributes["binary_data_wo_revision"]);
}

function typedObject({ type, attributes }: StateResource): JsonObject {
  const object: JsonObject = objectFromValues(type, attributes) ?? {};
  const { kind, spec } = object;
  if (kind === "Secret") {
    // The shared converter leaves a Secret's data out.
    const binary = attributes["binary_data"];
    return { ...object, data: { ...base64Values(attributes["data"]), ...(isObject(binary) && binary) } };
  }
  // The provider records its own default for this, also for the types of Service that cannot have it.
  if (kind === "Service" && isObject(spec) && spec["type"] !== "LoadBalancer") {
    return { ...object, spec: { ...spec, allocateLoadBalancerNodePorts: undefined } };
  }
  return object;
}
