import { ManifestError, readManifests } from "../../../constructs/terraform/formats/manifest-files";
import { UserError } from "../../shared/errors";
import type { ClusterObjects } from "../inventory";

const MOST_WARNINGS = 10;

/** All the paths together describe one cluster. */
export function clusterOfManifests(paths: readonly string[]): ClusterObjects {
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
    return { cluster: "manifests", objects: [...locations.keys()], locations, warnings };
  } catch (error) {
    throw error instanceof ManifestError ? new UserError(error.message) : error;
  }
}
