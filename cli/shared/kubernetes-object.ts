import { isObject, type JsonObject } from "./json";
import { type Field, fieldOf, scopeOf } from "./kubernetes-fields";
import { kubernetesType, MANIFEST_TYPE } from "./kubernetes-types";
import { type Attributes, configValue, type Resolver, UNKNOWN } from "./terraform-values";

export { KUBERNETES_TYPES, type KubernetesType, kubernetesType, MANIFEST_TYPE } from "./kubernetes-types";
export { UNKNOWN } from "./terraform-values";

/**
 * An object as the API server would show it, less the server's defaults. Any value, also one where a block or a list
 * belongs, may be {@link UNKNOWN}. A Secret comes without its data.
 */
export interface KubernetesObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
    /** These three are known from state only. */
    readonly uid?: string;
    readonly resourceVersion?: string;
    readonly generation?: number;
  };
  readonly [field: string]: unknown;
}

/**
 * The object that a resource's values in state or in a plan describe; undefined when the resource is not a whole
 * Kubernetes object. For a plan's `after`, call `withUnknowns` first. A manifest is read as it was declared.
 */
export function objectFromValues(terraformType: string, values: Attributes): KubernetesObject | undefined {
  if (terraformType === MANIFEST_TYPE) return fromManifest(values.manifest) ?? fromManifest(values.object);
  const type = kubernetesType(terraformType);
  if (type === undefined) return undefined;
  const { metadata, ...body } = convertBlock(type.kind, values);
  return {
    apiVersion: type.apiVersion,
    kind: type.kind,
    metadata: { name: UNKNOWN, ...(type.namespaced && { namespace: "default" }), ...(isObject(metadata) && metadata) },
    ...body,
  };
}

/** The object that a resource's block in `cdk.tf.json` describes. */
export function objectFromConfig(
  terraformType: string,
  config: Attributes,
  resolve?: Resolver,
): KubernetesObject | undefined {
  if (terraformType !== MANIFEST_TYPE && kubernetesType(terraformType) === undefined) return undefined;
  return objectFromValues(terraformType, configValue(config, resolve) as Attributes);
}

/** An attribute's path, as in a plan's `replace_paths`, in Kubernetes' terms. */
export function kubernetesPath(terraformType: string, path: readonly (string | number)[]): (string | number)[] {
  if (terraformType === MANIFEST_TYPE) return path.slice(path.length > 1 ? 1 : 0);
  let parent = kubernetesType(terraformType)?.kind;
  if (parent === undefined) return [...path];
  const result: (string | number)[] = [];
  let field: Field | undefined;
  for (const step of path) {
    if (typeof step === "number") {
      if (field?.shape === "blocks" || field?.shape === "list") result.push(step);
    } else if (field?.shape === "map") {
      result.push(step);
    } else {
      field = fieldOf(parent, step);
      if (field.shape !== "inline") result.push(field.shape === "setting" ? step : field.name);
      parent = scopeOf(parent, step);
    }
  }
  return result;
}

function fromManifest(value: unknown): KubernetesObject | undefined {
  // A state file wraps a value of dynamic type together with that type.
  const manifest = withoutNulls(isObject(value) && !("kind" in value) && "type" in value ? value.value : value);
  if (!isObject(manifest) || typeof manifest.apiVersion !== "string" || typeof manifest.kind !== "string") {
    return undefined;
  }
  const { apiVersion, kind, metadata } = manifest;
  return {
    ...(kind === "Secret" ? withoutData(manifest) : manifest),
    apiVersion,
    kind,
    metadata: { name: UNKNOWN, ...(isObject(metadata) && metadata) },
  };
}

const withoutData = ({ data: _data, stringData: _stringData, ...rest }: JsonObject): JsonObject => rest;

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const result: Record<string, unknown> = {};
  for (const key in value) if (value[key] !== null) result[key] = withoutNulls(value[key]);
  return result;
}

function convertBlock(parent: string, block: Attributes): Record<string, unknown> {
  const result: Record<string, unknown> = {};
  for (const attribute in block) {
    const raw = block[attribute];
    // Terraform cannot tell an unset field from its zero value, and Kubernetes leaves most of those out too.
    if (raw === null || raw === undefined || raw === "" || (Array.isArray(raw) && raw.length === 0)) continue;
    const field = fieldOf(parent, attribute);
    if (field.shape === "setting" || ((raw === false || raw === 0) && !field.keepsZero)) continue;
    const value = convertValue(parent, attribute, field, raw);
    if (field.shape === "inline" && isObject(value)) Object.assign(result, value);
    else if (value !== undefined) result[field.name] = value;
  }
  return result;
}

function convertValue(parent: string, attribute: string, field: Field, raw: unknown): unknown {
  if (typeof raw === "string") {
    if (field.shape === "integer" && /^-?\d+$/.test(raw)) return Number(raw);
    return field.shape === "octal" && /^[0-7]+$/.test(raw) ? Number.parseInt(raw, 8) : raw;
  }
  if (typeof raw !== "object" || raw === null) return raw;
  if (field.shape === "map") {
    const entries = Object.entries(raw);
    return entries.length === 0 ? undefined : Object.fromEntries(entries.map(([key, item]) => [key, item ?? ""]));
  }
  const items: readonly unknown[] = Array.isArray(raw) ? raw : [raw];
  // The provider writes an empty string in a list, and a block with nothing set, as null.
  if (field.shape === "list") return items.map((item) => item ?? "");
  const scope = scopeOf(parent, attribute);
  const convert = (item: unknown) => (isObject(item) ? convertBlock(scope, item) : (item ?? {}));
  if (attribute === "sources") return items.flatMap(projectedSources).map(convert);
  return field.shape === "blocks" ? items.map(convert) : convert(items[0]);
}

/** One `sources` block may hold several projections, and Kubernetes takes one per entry. */
function projectedSources(block: unknown): unknown[] {
  if (!isObject(block)) return [block];
  return ["secret", "config_map", "downward_api", "service_account_token"].flatMap((kind) =>
    [block[kind] ?? []].flat().map((source) => ({ [kind]: [source] })),
  );
}
