import { InputError } from "../terraform/errors";
import { ManifestError, type ManifestObject, readManifests } from "../terraform/formats/manifest-files";

/** The objects in a file or folder. A fault in it is collected like any other bad input. */
export function readObjects(path: string): ManifestObject[] {
  try {
    return readManifests(path).map(({ object }) => object);
  } catch (error) {
    throw error instanceof ManifestError ? new InputError(error.message) : error;
  }
}
