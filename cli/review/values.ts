// Tolerant access to values of unknown shape: a plan can hold anything, and any part of it may be unknown or hidden.
import { cached } from "../shared/collections";
import { isObject, type JsonObject } from "../shared/json";

const steps = new Map<string, string[]>();

/** The value at a dotted path. A list in the middle stands for its first item, as Terraform writes single blocks. */
export function at(value: unknown, path: string): unknown {
  let current = value;
  for (const key of cached(steps, path, () => path.split("."))) {
    const holder: unknown = Array.isArray(current) ? current[0] : current;
    current = isObject(holder) ? holder[key] : undefined;
  }
  return current ?? undefined;
}

/** A scalar as text, or `fallback` when it is absent or empty. */
export function textAt(value: unknown, path: string, fallback = ""): string {
  const found = at(value, path);
  return found === undefined || found === "" || typeof found === "object" ? fallback : String(found);
}

export function objectsAt(value: unknown, path: string): JsonObject[] {
  return [at(value, path)].flat().filter(isObject);
}

/** A list of scalars, or a single one, as text; `fallback` when there is none. */
export function textsAt(value: unknown, path: string, fallback: readonly string[] = []): readonly string[] {
  const found = [at(value, path) ?? []].flat().filter((item) => typeof item !== "object");
  return found.length > 0 ? found.map(String) : fallback;
}

/** A label or an annotation, whose key may hold dots. */
export function markOf(object: unknown, map: "labels" | "annotations", key: string): string | undefined {
  const found = objectsAt(object, `metadata.${map}`)[0]?.[key];
  return typeof found === "string" ? found : undefined;
}

/** The object that a string holds as JSON, as IAM policies are given. */
export function embeddedJson(value: unknown): JsonObject | undefined {
  if (typeof value !== "string" || !/^\s*\{/.test(value)) return undefined;
  try {
    return JSON.parse(value) as JsonObject;
  } catch {
    return undefined;
  }
}

/** The spec of the pods that a workload makes. */
export function podSpecOf(object: JsonObject | undefined): unknown {
  if (object?.kind === "Pod") return object.spec;
  return at(object, "spec.template.spec") ?? at(object, "spec.jobTemplate.spec.template.spec");
}
