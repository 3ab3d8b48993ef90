import { ManifestError, type ManifestObject, readManifests } from "../../constructs/terraform/formats/manifest-files";
import { UserError } from "./errors";

const MOST_WARNINGS = 10;

export interface Manifests {
  readonly objects: readonly ManifestObject[];
  /** Where each object was read, for messages. */
  readonly locations: ReadonlyMap<ManifestObject, string>;
  readonly warnings: readonly string[];
}

/** The objects in the files and folders that a user has named. */
export function readManifestPaths(paths: readonly string[]): Manifests {
  const warnings: string[] = [];
  try {
    const entries = paths.flatMap((path) => readManifests(path, { warn: (message) => warnings.push(message) }));
    if (entries.length === 0) {
      throw new UserError(
        [`There is no Kubernetes object in ${paths.join(", ")}.`, ...warnings.slice(0, 1)].join("\n"),
      );
    }
    const more = warnings.splice(MOST_WARNINGS).length;
    if (more > 0) warnings.push(`${more} more documents are skipped or repeat a key.`);
    const locations = new Map(entries.map(({ object, location }) => [object, location]));
    return { objects: [...locations.keys()], locations, warnings };
  } catch (error) {
    throw error instanceof ManifestError ? new UserError(error.message) : error;
  }
}
