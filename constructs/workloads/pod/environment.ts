import { type KeyReference, KeySource } from "../../config/key-source";
import { InputError } from "../../terraform/errors";
import { SecretValue } from "../../terraform/secret-value";

export type PodField =
  | "metadata.name"
  | "metadata.namespace"
  | "metadata.uid"
  | `metadata.labels['${string}']`
  | `metadata.annotations['${string}']`
  | "spec.nodeName"
  | "spec.serviceAccountName"
  | "status.podIP"
  | "status.podIPs"
  | "status.hostIP"
  | "status.hostIPs";

/** A literal, `secret.key("name")`, a field of the pod, or one of the container's resources, such as `limits.memory`. */
export type EnvValue =
  | string
  | number
  | boolean
  | KeyReference
  | { readonly field: PodField }
  | { readonly resource: string; readonly divisor?: string; readonly container?: string };

export type EnvSource = KeySource | { readonly from: KeySource; readonly prefix?: string; readonly optional?: boolean };

/** Told of each Secret and ConfigMap that a pod reads. */
export type UseSource = (prop: string, source: KeySource) => void;

function variableOf(name: string, value: EnvValue, use: UseSource) {
  const prop = `env.${name}`;
  if (name === "" || name.includes("=")) throw new InputError(`"${name}" cannot name a variable. Use no "=".`);
  if (["string", "number", "boolean"].includes(typeof value)) return { name, value: String(value) };
  if (typeof value === "object" && value !== null) {
    if ("field" in value) return { name, valueFrom: { fieldRef: { fieldPath: value.field } } };
    if (value instanceof SecretValue || value instanceof KeySource) {
      throw new InputError(`${prop} must be one key of a Secret or ConfigMap, as in secret.key("password").`);
    }
    if ("resource" in value) {
      const { resource, divisor, container } = value;
      return { name, valueFrom: { resourceFieldRef: { resource, divisor, containerName: container } } };
    }
    if ("source" in value) {
      const { source, key, optional } = value;
      use(prop, source);
      const reference = { name: source.name, key, optional };
      return {
        name,
        valueFrom: source.kind === "Secret" ? { secretKeyRef: reference } : { configMapKeyRef: reference },
      };
    }
  }
  throw new InputError(
    `${prop} is ${JSON.stringify(value)}. Give text, a number, a boolean or a key, or leave it out.`,
  );
}

/** In the order given, since `$(NAME)` sees only earlier variables. */
export function envOf(env: Readonly<Record<string, EnvValue>> | undefined, use: UseSource) {
  return env && Object.entries(env).map(([name, value]) => variableOf(name, value, use));
}

export function envFromOf(sources: readonly EnvSource[] | undefined, use: UseSource) {
  return sources?.map((source) => {
    const { from, prefix, optional }: Exclude<EnvSource, KeySource> =
      source instanceof KeySource ? { from: source } : source;
    use("envFrom", from);
    const reference = { name: from.name, optional };
    return from.kind === "Secret" ? { prefix, secretRef: reference } : { prefix, configMapRef: reference };
  });
}
