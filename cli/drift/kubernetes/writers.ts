// Who wrote what, from an object's managedFields.
import { FIELD_MANAGER } from "../../../constructs/terraform/formats/marks";
import { cached } from "../../shared/collections";
import { isObject, type JsonObject } from "../../shared/json";
import type { LiveObject, ManagedFields } from "../../shared/kubernetes-api";
import type { Writer } from "../findings";

/**
 * `kubernetes`: a part of Kubernetes. `controller`: anyone else's, as far as its name tells. `origin`: what made the
 * object before it was adopted, and has not written since. `foreign`: a person or a tool.
 */
export type Role = "terraform" | "helm" | "kubernetes" | "controller" | "origin" | "foreign";

const ROLES: readonly (readonly [Role, RegExp])[] = [
  ["helm", /^(helm$|terraform-provider-helm)/i],
  ["terraform", new RegExp(`^(HashiCorp$|Terraform$|terraform-provider-|${FIELD_MANAGER}(-[0-9a-f]{8})?$)`)],
  // These deploy what people tell them to, whatever they are called.
  ["foreign", /^(kubectl|kustomize-controller|argocd)/],
  ["kubernetes", /^(kube-(controller-manager|scheduler|apiserver)|kubelet|k3s|clusterrole-aggregation-controller)$/],
  ["controller", /controller|operator|autoscaler|provisioner|injector|certgen|^(manager|keda|rook|cephcsi|glbc)$/i],
  ["controller", /^(cert-manager|csi-|cilium|calico|external-secrets|pilot-discovery)/],
];
const roles = new Map<string, Role>();

export function roleOf(manager = ""): Role {
  return cached(roles, manager, () => ROLES.find(([, pattern]) => pattern.test(manager))?.[0] ?? "foreign");
}

/** One manager's claim on the part of an object that is being looked at. */
export interface Claim {
  readonly entry: ManagedFields;
  readonly role: Role;
  /** What it owns below this point. */
  readonly fields: JsonObject;
  /** It owns something above this point as a whole. */
  readonly inherited?: boolean;
}

/** The claims on a whole object. A write to status cannot change what was declared. */
export function claimsOn({ metadata }: LiveObject, { mayBeAdopted = false } = {}): Claim[] {
  const claims = (metadata.managedFields ?? [])
    .filter((entry) => entry.subresource !== "status")
    .map((entry) => ({ entry, role: roleOf(entry.manager), fields: entry.fieldsV1 ?? {} }));
  const atCreation = ({ entry }: Claim): boolean => entry.time === metadata.creationTimestamp;
  // Times are in whole seconds, so an edit can share its time with Terraform's creation of the object.
  if (!mayBeAdopted || claims.some((claim) => claim.role === "terraform" && atCreation(claim))) return claims;
  return claims.map((claim) => (claim.role === "foreign" && atCreation(claim) ? { ...claim, role: "origin" } : claim));
}

function descend(claims: readonly Claim[], find: (fields: JsonObject) => unknown): Claim[] {
  const named: Claim[] = [];
  const whole: Claim[] = [];
  for (const claim of claims) {
    const fields = find(claim.fields);
    if (isObject(fields)) named.push({ ...claim, fields });
    else if (Object.keys(claim.fields).length === 0) whole.push({ ...claim, inherited: true });
  }
  return named.length > 0 ? named : whole;
}

export function claimsOnField(claims: readonly Claim[], key: string): Claim[] {
  return descend(claims, (fields) => fields[`f:${key}`]);
}

export function claimsOnItem(claims: readonly Claim[], item: JsonObject): Claim[] {
  const names = (key: string): boolean =>
    key.startsWith("k:") &&
    Object.entries(JSON.parse(key.slice(2)) as JsonObject).every(([field, value]) => (item[field] ?? value) === value);
  return descend(claims, (fields) => fields[Object.keys(fields).find(names) ?? ""]);
}

export function writersOf(claims: readonly Claim[]): Writer[] {
  return claims.map(({ entry: { manager = "unknown", time } }) => ({ manager, time }));
}

/** The claim that holds most of an object's content, which is that of its maker even after others have edited it. */
export function makerOf(object: LiveObject): Claim | undefined {
  const weight = ({ fields: { "f:metadata": metadata, ...content } }: Claim): number =>
    JSON.stringify(content).length * 1000 + JSON.stringify(metadata ?? "").length;
  const claims = claimsOn(object);
  return claims.length > 1 ? claims.toSorted((a, b) => weight(b) - weight(a))[0] : claims[0];
}
