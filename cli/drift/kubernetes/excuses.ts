// Differences that only the code, or another object in the cluster, can explain.
import { isDeepStrictEqual } from "node:util";
import { groupOf, isBuiltIn } from "../../../constructs/terraform/formats/object-types";
import { isObject } from "../../shared/json";
import type { ApiResource, LiveObject } from "../../shared/kubernetes-api";
import type { Inventory } from "../../shared/kubernetes-inventory";
import type { ProjectStack } from "../../shared/project";
import type { Baseline } from "./baseline";
import type { Context, Target } from "./context";
import { type Difference, pathOf, type Place, stepsTo } from "./differences";

const AUTOSCALERS: ApiResource = {
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  plural: "horizontalpodautoscalers",
  namespaced: true,
};
const DEFINITIONS: ApiResource = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  plural: "customresourcedefinitions",
  namespaced: false,
};

interface Schema {
  readonly default?: unknown;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly items?: Schema;
  readonly additionalProperties?: Schema;
}

export async function withoutExcused(
  { stack, cluster: { inventory } }: Context,
  { baseline, resource }: Target,
  live: LiveObject,
  found: readonly Difference[],
): Promise<Difference[]> {
  const replicas = found.find(({ place }) => pathOf(place) === "spec.replicas");
  const scaled =
    replicas && (leavesCountOpen(stack, baseline) || (await isAutoscaled(replicas.place, live, inventory)));
  const hasAdditions = !isBuiltIn(resource.apiVersion) && found.some(({ expected }) => expected === undefined);
  const schema = hasAdditions ? await schemaOf(resource, inventory) : undefined;
  return found.filter((difference) => {
    if (scaled && difference === replicas) return false;
    const { place, expected } = difference;
    return expected !== undefined || !isDefault(stepsTo(place).reduce(below, schema), place.live);
  });
}

/** As with `replicas: "external"`. State then has whatever count the last deploy found. */
function leavesCountOpen(stack: ProjectStack, { source, resource: { type, name } }: Baseline): boolean {
  const config = source === "typed" ? stack.config.resource?.[type]?.[name] : undefined;
  if (!config) return false;
  const ignored = isObject(config["lifecycle"]) ? config["lifecycle"]["ignore_changes"] : undefined;
  return (
    [config["spec"]].flat().find(isObject)?.["replicas"] === undefined || [ignored].flat().includes("spec[0].replicas")
  );
}

async function isAutoscaled(replicas: Place, live: LiveObject, inventory: Inventory): Promise<boolean> {
  const byController = ({ role }: Place["claims"][number]) => role === "kubernetes" || role === "controller";
  if (replicas.claims.length > 0 && replicas.claims.every(byController)) return true;
  // An autoscaler corrects any count but zero, which switches it off.
  if (replicas.live === 0) return false;
  const autoscalers = await inventory.list(AUTOSCALERS, live.metadata.namespace);
  return [...autoscalers.values()].some(({ spec }) => {
    const { kind, name } = (spec as { scaleTargetRef: { kind: string; name: string } }).scaleTargetRef;
    return kind === live.kind && name === live.metadata.name;
  });
}

async function schemaOf({ apiVersion, plural }: ApiResource, inventory: Inventory): Promise<Schema | undefined> {
  const definition = await inventory.get(DEFINITIONS, undefined, `${plural}.${groupOf(apiVersion)}`);
  const spec = definition?.["spec"] as
    { versions: { name: string; schema?: { openAPIV3Schema: Schema } }[] } | undefined;
  return spec?.versions.find(({ name }) => apiVersion.endsWith(`/${name}`))?.schema?.openAPIV3Schema;
}

function below(schema: Schema | undefined, { key, index }: Pick<Place, "key" | "index">): Schema | undefined {
  return index === undefined ? (schema?.properties?.[key] ?? schema?.additionalProperties) : schema?.items;
}

function isDefault(schema: Schema | undefined, value: unknown): boolean {
  return schema?.default !== undefined && isDeepStrictEqual(withDefaults(schema, schema.default), value);
}

/** The server also fills in the defaults that lie inside a default. */
function withDefaults(schema: Schema | undefined, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => withDefaults(schema?.items, item));
  if (!isObject(value)) return value;
  const filled = Object.entries(schema?.properties ?? {}).flatMap(([key, inner]) => {
    const given = value[key] ?? inner.default;
    return given === undefined ? [] : [[key, withDefaults(inner, given)]];
  });
  return { ...value, ...Object.fromEntries(filled) };
}
