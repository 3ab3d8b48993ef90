import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST_LIMITS, ManifestError, parseDocuments } from "./yaml-documents";

export { MANIFEST_LIMITS, ManifestError };

/** A Kubernetes object as a file gives it. Only the fields named here have been checked. */
export interface ManifestObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    /** Absent in an object with `generateName`, and in a file such as a Kustomization. */
    readonly name?: string;
    readonly namespace?: string;
    readonly [field: string]: unknown;
  };
  readonly [field: string]: unknown;
}

export interface ManifestEntry {
  readonly object: ManifestObject;
  /** For messages: `web.yaml:12`, or in JSON `pods.json, item 3`. */
  readonly location: string;
}

export interface ManifestOptions {
  /**
   * Called for a document that is no Kubernetes object, which is then skipped, and for a repeated key.
   * @default both are errors
   */
  readonly warn?: (message: string) => void;
}

/**
 * Reads a YAML or JSON file, or every such file in and below a folder in the order of their names. Lists are replaced
 * by their items, and empty documents are skipped.
 * @throws ManifestError
 */
export function readManifests(path: string, options: ManifestOptions = {}): ManifestEntry[] {
  const files = explainingFailure(path, () => findFiles(path));
  if (files.length === 0) throw new ManifestError(`${path} holds no .yaml, .yml or .json file. Name another folder.`);
  return files.flatMap((file) => {
    const bytes = explainingFailure(file, () => readFileSync(file));
    return parseManifests(decode(bytes, file), file, options);
  });
}

/** Like {@link readManifests}, for text that is already in memory. `file` names it in messages. */
export function parseManifests(text: string, file: string, options: ManifestOptions = {}): ManifestEntry[] {
  checkSize(text.length, file);
  const { values, lines } = parseDocuments(text, file, options.warn);
  const entries: ManifestEntry[] = [];

  function add(value: unknown, position: string, implied: { apiVersion?: unknown; kind?: string }): void {
    if (value === null || value === undefined) return;
    const location = lines.has(value) ? `${file}:${lines.get(value)}` : position;
    if (Array.isArray(value)) {
      value.forEach((item, index) => add(item, `${location}, item ${index + 1}`, implied));
      return;
    }
    const fields = isMapping(value) ? value : {};
    if (isMapping(value) && Object.keys(value).length === 0) return;
    const { kind = implied.kind, apiVersion = implied.apiVersion, items } = fields;
    if (typeof kind === "string" && kind.endsWith("List") && (items !== undefined || kind === "List")) {
      // The API server leaves the kind and version out of the items of a PodList and its like.
      add(items, location, kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) });
      return;
    }
    if (typeof kind === "string" && kind !== "" && typeof apiVersion === "string" && apiVersion !== "") {
      entries.push({ object: { ...fields, apiVersion, kind, metadata: metadataOf(fields, location) }, location });
      return;
    }
    const problem = `${location}: this is not a Kubernetes object, as it has no ${kind ? "apiVersion" : "kind"}.`;
    if (options.warn === undefined) throw new ManifestError(`${problem} Add one, or remove the document.`);
    options.warn(`${problem} It is skipped.`);
  }

  values.forEach((value, index) => add(value, values.length > 1 ? `${file}, document ${index + 1}` : file, {}));
  return entries;
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function metadataOf(fields: Record<string, unknown>, location: string): ManifestObject["metadata"] {
  const given = fields.metadata ?? {};
  if (!isMapping(given)) throw new ManifestError(`${location}: metadata must be a mapping, with a name in it.`);
  const metadata = { ...given };
  for (const field of ["name", "namespace"]) {
    const value = metadata[field];
    if (value === null || value === "") delete metadata[field];
    else if (value !== undefined && typeof value !== "string") {
      throw new ManifestError(
        `${location}: metadata.${field} reads as ${JSON.stringify(value)}, which is not text. Put it in quotes.`,
      );
    }
  }
  return metadata;
}

function findFiles(root: string): string[] {
  const files: string[] = [];
  const seen = new Set<string>();
  let bytes = 0;
  function visit(path: string): void {
    const wanted = path === root || /\.(ya?ml|json)$/i.test(path);
    const stats = statSync(path, { throwIfNoEntry: wanted });
    if (stats === undefined || !(wanted || stats.isDirectory())) return;
    // Links may lead to one file twice, or back to a parent folder.
    const identity = path === root && !stats.isDirectory() ? path : realpathSync(path);
    if (seen.has(identity)) return;
    seen.add(identity);
    if (stats.isDirectory()) {
      for (const name of readdirSync(path).sort()) {
        if (!name.startsWith(".") && name !== "node_modules") visit(join(path, name));
      }
    } else {
      checkSize((bytes += stats.size), root);
      files.push(path);
    }
  }
  visit(root);
  return files;
}

function checkSize(bytes: number, path: string): void {
  if (bytes > MANIFEST_LIMITS.bytes) {
    throw new ManifestError(`${path} holds more than ${MANIFEST_LIMITS.bytes / 2 ** 20} MiB. Read a part of it.`);
  }
}

function decode(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new ManifestError(`${file} is not UTF-8 text. Save it with the encoding UTF-8.`);
  }
}

function explainingFailure<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code, path: failed = path, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new ManifestError(
      code === "ENOENT" ? `${failed} does not exist. Check the path.` : `${failed} cannot be read: ${message}`,
    );
  }
}
