// Which differences between a baseline and a live object are drift.
import { Marks } from "../../../constructs/terraform/formats/marks";
import { isBuiltIn } from "../../../constructs/terraform/formats/object-types";
import { isObject, type JsonObject } from "../../shared/json";
import type { LiveObject } from "../../shared/kubernetes-api";
import { isBookkeeping, isServerDefault, USER_MAPS } from "../../shared/server-defaults";
import { type Baseline, isWriteOnly } from "./baseline";
import { type Difference, differences, type Judge, parentKeyOf, type Place, stepsTo } from "./differences";
import { type Claim, claimsOn, claimsOnField, type Role } from "./writers";

/** What an object's metadata proves, with no look at the rest. */
export interface Evidence {
  readonly claims: readonly Claim[];
  /** Nothing at all has been written since the baseline was recorded. */
  readonly untouched: boolean;
  /** The declared fields outside `metadata` are as they were when the baseline was recorded. */
  readonly declaredIntact: boolean;
}

const UNRECORDED: Claim = { entry: { manager: "unknown" }, role: "foreign", fields: {} };

export function evidenceOf(baseline: Baseline, live: LiveObject): Evidence {
  const { uid, resourceVersion, generation } = baseline.metadata;
  const now = live.metadata;
  if (baseline.source !== "typed") {
    const claims = claimsOn(live, { mayBeAdopted: baseline.source === "manifest" });
    const madeByUs = claims.every(({ role }) => role === "terraform" || role === "helm");
    return {
      claims,
      untouched: false,
      declaredIntact: baseline.source !== "patch" && now.generation === 1 && madeByUs,
    };
  }
  const untouched = uid === now.uid && resourceVersion === now.resourceVersion;
  const declaredIntact = untouched || (uid === now.uid && Boolean(generation) && generation === now.generation);
  // A client can wipe the record of writers, and the server then keeps none.
  const wiped = !now.managedFields?.length && !untouched;
  const claims = wiped ? [UNRECORDED] : claimsOn(live, { mayBeAdopted: uid === now.uid && !isWriteOnly(baseline) });
  return { claims, untouched, declaredIntact };
}

const isOutsider = ({ role }: Claim): boolean => role === "foreign" || role === "controller";

/**
 * A deploy records the versions that it finds, also after an edit that the provider cannot see. So equal versions
 * prove nothing about a part of the object that an outsider has written to.
 */
export function needsWholeObject(baseline: Baseline, { claims, declaredIntact }: Evidence): boolean {
  const beyondMetadata = (claim: Claim) => Object.keys(claim.fields).some((key) => key !== "f:metadata");
  if (!declaredIntact || claims.some((claim) => isOutsider(claim) && beyondMetadata(claim))) return true;
  // Nor does the provider see that a write-only key was removed. That leaves the key with no owner.
  const onData = claimsOnField(claims, "data");
  return (
    isWriteOnly(baseline) &&
    (declaredKeys(baseline) ?? []).some((key) => !onData.some(({ fields }) => `f:${key}` in fields))
  );
}

function declaredKeys({ metadata }: Baseline): string[] | undefined {
  return metadata.annotations?.[Marks.secretKeys]?.split(",").filter(Boolean);
}

function comparable({ metadata, apiVersion: _version, kind: _kind, status: _status, ...content }: JsonObject) {
  const { labels, annotations } = isObject(metadata) ? metadata : {};
  return { metadata: { labels, annotations }, ...content } as JsonObject;
}

export function metadataDrift(baseline: Baseline, live: LiveObject, evidence: Evidence): Difference[] {
  if (evidence.untouched && !evidence.claims.some(isOutsider)) return [];
  const [expected, actual] = [comparable({ metadata: baseline.metadata }), comparable({ metadata: live.metadata })];
  return differences(expected, actual, evidence.claims, judgeFor(baseline, evidence));
}

export function objectDrift(baseline: Baseline, live: LiveObject): Difference[] {
  const evidence = evidenceOf(baseline, live);
  const expected = comparable(baseline.object());
  if (!isWriteOnly(baseline))
    return differences(expected, comparable(live), evidence.claims, judgeFor(baseline, evidence));
  const data = inferredData(baseline, live, evidence.claims);
  return differences(
    { ...expected, data },
    comparable(live),
    evidence.claims,
    judgeFor(baseline, { ...evidence, declaredIntact: false }),
  );
}

/** Equals no value of a Secret, because those are base64. */
const OTHER_VALUE = "(the deployed value)";

/** A write-only value is intact for as long as no other writer has taken its key over. */
function inferredData(baseline: Baseline, live: LiveObject, claims: readonly Claim[]): JsonObject {
  const data = isObject(live["data"]) ? live["data"] : {};
  const keys = declaredKeys(baseline) ?? Object.keys(data);
  const onData = claimsOnField(claims, "data");
  const takenOver = (key: string): boolean => {
    const owners = claimsOnField(onData, key);
    return owners.length > 0 && owners.every(isOutsider);
  };
  return Object.fromEntries(keys.map((key) => [key, takenOver(key) ? OTHER_VALUE : (data[key] ?? OTHER_VALUE)]));
}

function judgeFor({ source, kind, apiVersion }: Baseline, { declaredIntact, claims: all }: Evidence): Judge {
  const builtIn = isBuiltIn(apiVersion);
  const ownedBy = ({ claims }: Place, ...roles: Role[]): boolean =>
    claims.length > 0 && claims.every(({ role }) => roles.includes(role));
  const isAnnotation = (place: Place): boolean => parentKeyOf(place) === "annotations";
  const inMetadata = (place: Place): boolean => stepsTo(place)[0]?.key === "metadata";
  return {
    partial: source === "patch",
    // A controller that writes a custom resource back leaves out its empty values.
    verbatim: !builtIn && !all.some(({ role }) => role === "controller"),
    skips(place) {
      const parentKey = parentKeyOf(place);
      if (parentKey === "annotations" || parentKey === "labels") return isBookkeeping(place.key);
      if (place.key === "status" && parentKey === "volumeClaimTemplates") return true;
      // The aggregation controller owns the rules of such a role.
      return (
        kind === "ClusterRole" &&
        place.key === "rules" &&
        isObject(place.up?.live) &&
        "aggregationRule" in place.up.live
      );
    },
    countsChange(place) {
      if (declaredIntact && !inMetadata(place)) return false;
      if (place.live === undefined) return true;
      const isFilledIn = isAnnotation(place) || place.key === "caBundle";
      if (isFilledIn && ownedBy(place, "kubernetes", "controller")) return false;
      // State has a typed object as the server stored it. Anything else may have been altered at admission.
      return source === "typed" || Array.isArray(place.live) || !ownedBy(place, "terraform", "helm");
    },
    countsAddition(place) {
      if (source === "patch") return false;
      const parent = isObject(place.up?.live) ? place.up.live : {};
      const isUsersKey = USER_MAPS.has(parentKeyOf(place));
      if (builtIn && !isUsersKey && isServerDefault(parentKeyOf(place), place.key, place.live, parent)) return false;
      // What nobody owns was filled in by the server or by an admission webhook.
      return place.claims.some(({ role, entry, inherited }) => {
        if (role === "controller") return source === "typed" && !isAnnotation(place) && kind !== "ServiceAccount";
        // State has every key that this stack wrote, so another Terraform configuration wrote this one.
        if (role === "terraform")
          return (
            source === "typed" &&
            isUsersKey &&
            !inherited &&
            entry.operation === "Update" &&
            entry.manager === "HashiCorp"
          );
        return role === "foreign" && !(inherited && place.claims.some((claim) => claim.role !== "foreign"));
      });
    },
  };
}
