import { readManifestPaths } from "../../shared/manifests";
import type { ClusterObjects } from "../inventory";

/** All the paths together describe one cluster. */
export function clusterOfManifests(paths: readonly string[]): ClusterObjects {
  return { cluster: "manifests", ...readManifestPaths(paths) };
}
