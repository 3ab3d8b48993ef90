import { Token } from "cdktf";
import { isPlainObject } from "../terraform/plain-data";

/** Arguments whose keys are the user's. A test compares this list with the provider's schema. */
export const MAP_ARGUMENTS: ReadonlySet<string> = new Set([
  "annotations",
  "binary_data",
  "binary_data_wo",
  "capacity",
  "data",
  "data_wo",
  "default",
  "default_request",
  "fields",
  "hard",
  "labels",
  "limits",
  "manifest",
  "match_labels",
  "max",
  "max_limit_request_ratio",
  "min",
  "node_selector",
  "options",
  "parameters",
  "requests",
  "selector",
  "template_annotations",
  "volume_attributes",
]);

const spellings = new Map<string, string>();

function snakeCase(key: string): string {
  let spelling = spellings.get(key);
  if (spelling === undefined) spellings.set(key, (spelling = key.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`)));
  return spelling;
}

/** `selector` is a map in a Service, and a block of maps and lists elsewhere. */
function isMap(argument: string, value: unknown): boolean {
  if (argument !== "selector") return MAP_ARGUMENTS.has(argument);
  return isPlainObject(value) && Object.values(value).every((item) => typeof item === "string");
}

/**
 * Turns a binding's config into Terraform's spelling. The bindings could do it, but loading and running them is most
 * of a synth's time, so only their types are used.
 */
export function toProviderSpelling(config: unknown): unknown {
  if (Array.isArray(config)) return config.map(toProviderSpelling);
  if (!isPlainObject(config) || Token.isUnresolved(config)) return config;
  const result: Record<string, unknown> = {};
  for (const key in config) {
    const value = config[key];
    if (value === undefined) continue;
    const argument = snakeCase(key);
    result[argument] = isMap(argument, value) ? value : toProviderSpelling(value);
  }
  return result;
}
