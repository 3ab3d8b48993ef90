// Every source of changes goes through `describeChange`, which is the one place where marked secrets are taken out.
import { ManifestError, parseDocuments } from "../../constructs/terraform/formats/yaml-documents";
import { formatPath } from "../shared/field-path";
import { isObject, type JsonObject } from "../shared/json";
import { kubernetesPath, kubernetesType, MANIFEST_TYPE, objectFromValues } from "../shared/kubernetes-object";
import { diffFields, isAbsent } from "./field-diff";
import type { Change } from "./model";
import { conceal, isOpaque, mapStrings, type Mask, scrubber, uniteMasks } from "./secrets";
import { at, textAt } from "./values";
import { HELM_TYPE } from "../shared/helm";

export interface RawChange extends Pick<Change, "address" | "type" | "action" | "movedFrom" | "imported" | "reason"> {
  /** Terraform attributes. */
  readonly before?: unknown;
  readonly after?: unknown;
  readonly sensitive?: Mask;
  /** Set when nothing says which values are secret, so that none may be shown. */
  readonly unmarked?: boolean;
  readonly replacePaths?: readonly (readonly (string | number)[])[];
  /** Takes out copies of secrets that are known from elsewhere. */
  readonly scrub?: (text: string) => string;
}

const LAST_APPLIED = { annotations: { "kubectl.kubernetes.io/last-applied-configuration": true } } as const;
const SECRET_DATA = { data: true, binary_data: true, stringData: true, data_wo: true, binary_data_wo: true } as const;
const HELM = { metadata: true, manifest: true, resources: true, set_sensitive: true, set_wo: true } as const;

/** Secrets that a provider does not mark, or that nothing marks in a synthesized file. */
function builtInMask({ type, before, after }: RawChange): unknown {
  if (type === HELM_TYPE) return HELM;
  if (/^kubernetes_secret(_v1)?(_data)?$/.test(type)) return { ...SECRET_DATA, metadata: [LAST_APPLIED] };
  if (type !== MANIFEST_TYPE) return type === "kubectl_manifest" ? { yaml_body: true } : undefined;
  const isSecret = [before, after].some((side) => (at(side, "manifest.kind") ?? at(side, "object.kind")) === "Secret");
  return { manifest: { ...(isSecret && SECRET_DATA), metadata: LAST_APPLIED } };
}

export function describeChange(raw: RawChange): Change {
  const { address, type, action, movedFrom, imported, reason } = raw;
  const mask = uniteMasks(raw.sensitive, builtInMask(raw));
  const secrets = new Set<string>();
  let sides = [conceal(raw.before, mask, secrets)];
  if (raw.after !== raw.before) sides.push(conceal(raw.after, mask, secrets, raw.before));
  // Providers copy secrets into computed attributes without the mark. In these types, such attributes are never shown.
  const copiesAreDropped = type === HELM_TYPE || type === MANIFEST_TYPE || kubernetesType(type) !== undefined;
  for (const scrub of [raw.scrub, copiesAreDropped ? undefined : scrubber(secrets)]) {
    if (scrub) sides = sides.map((side) => mapStrings(side, scrub));
  }
  const views = sides.map((side) => (isObject(side) ? viewOf(type, side) : undefined));
  const [before, after] = [views[0], views.at(-1)];
  const latest = after ?? before;
  const isKubernetes = type === MANIFEST_TYPE || kubernetesType(type) !== undefined;
  const kind = isKubernetes ? textAt(latest, "kind") || undefined : undefined;
  return {
    address,
    type,
    action,
    // What a replacement destroys is the old object.
    name: nameOf(type, kind, action === "replace" ? before : latest) ?? address,
    kind,
    before,
    after,
    movedFrom,
    imported,
    reason,
    forcedBy: (raw.replacePaths ?? []).map((path) => formatPath(kubernetesPath(type, path))),
    hiddenFields: raw.unmarked ? changedPaths(before ?? {}, after ?? {}) : liveFields(raw, mask, before, after),
  };
}

function changedPaths(before: unknown, after: unknown): string[] {
  return diffFields(before, after).map(({ path }) => path);
}

/** A manifest that is declared as before still changes when the live object was edited. */
function liveFields(raw: RawChange, mask: Mask | undefined, before: unknown, after: unknown): string[] | undefined {
  if (raw.type !== MANIFEST_TYPE || raw.action !== "update" || changedPaths(before, after).length > 0) return undefined;
  const declared = mask === true ? mask : uniteMasks(mask?.manifest, mask?.object);
  const [old, current] = [at(raw.before, "object"), at(raw.after, "object")];
  return changedPaths(conceal(old, declared, new Set()), conceal(current, declared, new Set(), old));
}

function nameOf(type: string, kind: string | undefined, view: JsonObject | undefined): string | undefined {
  const parts =
    type === HELM_TYPE
      ? ["HelmChart", textAt(view, "namespace", "default"), textAt(view, "name")]
      : [kind, textAt(view, "metadata.namespace"), textAt(view, "metadata.name")];
  return parts[0] && parts[2] && !parts.some(isOpaque) ? parts.filter(Boolean).join("/") : undefined;
}

const SHOWN_SETTINGS = ["data", "binary_data", "data_wo_revision", "binary_data_wo_revision"];
const SERVER_METADATA = new Set(["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"]);

/** A resource as a reviewer thinks of it. */
function viewOf(type: string, values: JsonObject): JsonObject {
  if (type === HELM_TYPE) return helmView(values);
  // `object` repeats the manifest's secrets without their marks.
  const declared = type === MANIFEST_TYPE ? { manifest: values.manifest } : values;
  const object = objectFromValues(type, declared);
  if (object === undefined) return type === MANIFEST_TYPE ? manifestFallback(values) : values;
  const metadata = Object.fromEntries(Object.entries(object.metadata).filter(([key]) => !SERVER_METADATA.has(key)));
  const view: Record<string, unknown> = { ...object, metadata };
  if (object.kind === "Secret") {
    const source = isObject(values.manifest) ? values.manifest : values;
    for (const key of [...SHOWN_SETTINGS, "stringData"]) if (source[key]) view[key] = source[key];
  }
  return view;
}

/** With a hidden or absent manifest, the kind still tells whether data is at stake. */
function manifestFallback(values: JsonObject): JsonObject {
  return { kind: at(values, "object.kind"), manifest: values.manifest };
}

function helmView({ metadata: _metadata, id: _id, values, ...settings }: JsonObject): JsonObject {
  if (!Array.isArray(values) || isAbsent(values)) return { ...settings, values };
  const documents = values.map(parseValues);
  return { ...settings, values: documents.length === 1 ? documents[0] : documents };
}

function parseValues(document: unknown): unknown {
  if (typeof document !== "string") return document;
  try {
    return parseDocuments(document, "values", () => {}).values[0] ?? null;
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    return document;
  }
}
