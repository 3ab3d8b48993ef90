import { stableName } from "../terraform/address";
import { groupOf, isBuiltIn, TYPED_RESOURCES, type TypedKind } from "../terraform/formats/object-types";

/** What tells one object of a cluster from all others. */
export interface ObjectIdentity {
  /** Such as `Deployment`, or `HelmChart` for a release. */
  readonly kind: string;
  /** Only for an object that a `Manifest` declares. @default none */
  readonly apiVersion?: string;
  /** Absent for a cluster-wide object. @default none */
  readonly namespace?: string;
  /** Its name in the cluster. */
  readonly name: string;
}

function pathOf({ namespace, name }: ObjectIdentity): string[] {
  return namespace === undefined ? [name] : [namespace, name];
}

/** Such as `Secret/shop/login`. Errors and the data guard name an object by it. */
export function keyOf(identity: ObjectIdentity): string {
  return [identity.kind, ...pathOf(identity)].join("/");
}

/** Tells all objects of a cluster apart: a custom kind may share its name with a built-in one, so its group counts. */
export function registryKey(identity: ObjectIdentity): string {
  const { kind, apiVersion = "v1" } = identity;
  return keyOf(isBuiltIn(apiVersion) ? identity : { ...identity, kind: `${kind}.${groupOf(apiVersion)}` });
}

/** The resource that holds an object. A manifest's name leaves out the version, so that a new one moves nothing. */
export function addressOf(identity: ObjectIdentity): { type: string; name: string } | undefined {
  const { kind, apiVersion } = identity;
  if (apiVersion !== undefined) {
    const type = [kind.toLowerCase(), ...groupOf(apiVersion).split(".")].filter(Boolean).join("-");
    return { type: "kubernetes_manifest", name: stableName([type, ...pathOf(identity)]) };
  }
  const type: string | undefined = kind === "HelmChart" ? "helm_release" : TYPED_RESOURCES[kind as TypedKind];
  return type === undefined ? undefined : { type, name: stableName(pathOf(identity)) };
}

/** The id by which the provider imports it. */
export function importIdOf(identity: ObjectIdentity): string {
  const { kind, apiVersion, namespace, name } = identity;
  if (apiVersion === undefined) return pathOf(identity).join("/");
  return `apiVersion=${apiVersion},kind=${kind},${namespace === undefined ? "" : `namespace=${namespace},`}name=${name}`;
}
