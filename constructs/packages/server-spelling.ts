import { canonicalQuantity, type Quantity } from "../cluster/quantity";
import { isPlainObject, mapValues } from "../terraform/plain-data";

const AMOUNT_MAPS = ["limits", "requests", "hard", "capacity", "default", "defaultRequest", "max", "min"];
const USER_MAPS = [
  "labels",
  "annotations",
  "data",
  "binaryData",
  "matchLabels",
  "nodeSelector",
  "selector",
  "volumeAttributes",
];

/** Fields that the server leaves out when they have these values. */
const DROPPED: Readonly<Record<string, unknown>> = {
  value: "",
  subPath: "",
  medium: "",
  workingDir: "",
  readOnly: false,
  hostNetwork: false,
  hostPID: false,
  hostIPC: false,
  stdin: false,
  tty: false,
  paused: false,
  publishNotReadyAddresses: false,
  initialDelaySeconds: 0,
  minReadySeconds: 0,
};

function isDropped(key: string, value: unknown): boolean {
  const isCollection =
    Array.isArray(value) ||
    (isPlainObject(value) && key !== "selector" && [...USER_MAPS, ...AMOUNT_MAPS].includes(key));
  return value === null || value === DROPPED[key] || (isCollection && Object.keys(value).length === 0);
}

function respell(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return value.map((item: unknown) => respell(item, `${key}[]`));
  if (key === "sizeLimit") return canonicalQuantity(key, value as Quantity);
  if (!isPlainObject(value) || USER_MAPS.includes(key)) return value;
  if (AMOUNT_MAPS.includes(key))
    return mapValues(value, (amount, name) => canonicalQuantity(`${key}.${name}`, amount as Quantity));
  // A header's value is required, and so is kept when it is empty.
  const kept = Object.entries(value).filter(([name, field]) => !isDropped(name, field) || key === "httpHeaders[]");
  return Object.fromEntries(kept.map(([name, field]) => [name, respell(field, name)]));
}

/**
 * A built-in object as the API server will answer it. The provider fails an apply over any other spelling, such as
 * `cpu: 0.5` for `500m`.
 */
export function inServerSpelling<T extends { readonly apiVersion: string }>(object: T): T {
  return /^((apps|batch)\/)?v1$/.test(object.apiVersion) ? (respell(object, "") as T) : object;
}
