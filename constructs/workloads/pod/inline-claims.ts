import { ClaimReference } from "../../storage/claim";
import { InputError } from "../../terraform/errors";
import { type InlineClaim, inlineClaimName, normalizeMount } from "./mounts";
import type { PodProps } from "./props";

function describe({ size, storageClass, accessModes, volumeMode }: InlineClaim): string {
  return JSON.stringify([
    size,
    typeof storageClass === "object" ? storageClass.name : storageClass,
    accessModes,
    volumeMode,
  ]);
}

export function mountedClaims({ containers = [], initContainers = [] }: PodProps): (ClaimReference | InlineClaim)[] {
  return [...containers, ...initContainers]
    .flatMap(({ mounts = {} }) => Object.values(mounts).map(normalizeMount))
    .flatMap((mount) => ("claim" in mount ? [mount.claim] : []));
}

/** The claims that a pod's mounts ask to be made, by name, in the order of their first mount. */
export function inlineClaimsOf(pod: PodProps): Map<string, InlineClaim> {
  const claims = new Map<string, InlineClaim>();
  for (const claim of mountedClaims(pod)) {
    if (claim instanceof ClaimReference) continue;
    const name = inlineClaimName(claim);
    const first = claims.get(name) ?? claim;
    if (first !== claim && (first.name === undefined || claim.name === undefined)) {
      throw new InputError(
        'It mounts several claims, so they need names. One that is deployed already is named "data". Mounts of one name share a claim.',
      );
    }
    if (describe(first) !== describe(claim))
      throw new InputError(`The claim "${name}" is described in two ways. Make them equal.`);
    claims.set(name, first);
  }
  return claims;
}
