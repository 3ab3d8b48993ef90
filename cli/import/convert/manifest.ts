import { isBuiltIn, isClusterWide } from "../../../constructs/terraform/formats/object-types";
import { isObject } from "../../shared/json";
import { isServerDefault, USER_MAPS } from "../../shared/server-defaults";
import { call, code, library } from "../code";
import type { StackCode } from "../program";
import type { Candidate } from "./candidate";

/** Leaving these out would say something else than the value that they have. */
const ALWAYS_KEPT = [
  "runAsNonRoot",
  "maxSurge",
  "maxUnavailable",
  "completions",
  "policyTypes",
  "metadata",
  "apiGroup",
];

function withoutDefaults(value: unknown, parentKey: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutDefaults(item, parentKey));
  if (!isObject(value) || USER_MAPS.has(parentKey) || parentKey === "selector") return value;
  const said = Object.entries(value).filter(
    ([key, field]) => field !== null && (ALWAYS_KEPT.includes(key) || !isServerDefault(parentKey, key, field, value)),
  );
  return Object.fromEntries(said.map(([key, field]) => [key, withoutDefaults(field, key)]));
}

/** Adopts an object as it is, in Kubernetes' own spelling. */
export function addManifest(stack: StackCode, candidate: Candidate): void {
  const { apiVersion, kind } = candidate.object;
  const fields =
    isBuiltIn(apiVersion) && kind !== "CustomResourceDefinition"
      ? withoutDefaults(candidate.fields.value, "")
      : candidate.fields.value;
  const object = { apiVersion, kind, metadata: { name: candidate.name, ...candidate.metadata }, ...(fields as object) };
  const manifest = call(code`new ${library("Manifest")}`, stack.scope, `${kind.toLowerCase()}-${candidate.name}`, {
    adopt: true,
    // Only the cluster can have said so.
    namespaced: (stack.namespace !== undefined && kind !== "Namespace" && isClusterWide(candidate.object)) || undefined,
    object,
  });
  const { statement } = stack.add("manifests", manifest);
  if (candidate.unexpressed.length > 0)
    statement.comment = `A manifest, because of ${candidate.unexpressed.join(", ")}.`;
}
