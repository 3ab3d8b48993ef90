import { InputError } from "../terraform/errors";
import type { ManifestObject } from "../terraform/formats/manifest-files";
import { isPlainObject } from "../terraform/plain-data";
import type { KubernetesObject } from "./kubernetes-object";
import { perCluster } from "./per-cluster";

/** By `<group>` or `<group>/<kind>`. */
const clusterDefinitions = perCluster(() => new Map<string, KubernetesObject>());

/** Notes that `provider` installs the custom resource definitions of a whole API group. */
export function defineGroup(provider: KubernetesObject, group: string): void {
  clusterDefinitions(provider).set(group, provider);
}

/** Notes that `provider` installs `object`, if that is a custom resource definition. */
export function defineKind(provider: KubernetesObject, { kind, spec }: ManifestObject): void {
  if (kind !== "CustomResourceDefinition" || !isPlainObject(spec) || !isPlainObject(spec.names)) return;
  clusterDefinitions(provider).set(`${String(spec.group)}/${String(spec.names.kind)}`, provider);
}

/** Terraform reads a custom resource's schema from the cluster when it plans, so the definition must be there already. */
export function followDefinition(object: KubernetesObject, group: string): void {
  const definitions = clusterDefinitions(object);
  const { kind } = object.identity;
  const provider = definitions.get(`${group}/${kind}`) ?? definitions.get(group);
  if (provider?.stack === object.stack) {
    throw new InputError(
      `${kind} is defined by [${provider.node.scope?.node.path}] in the same stack, so Terraform cannot plan it. ` +
        'Put the definition in an earlier stack, "<env>-operators", and this object in "<env>-platform".',
    );
  }
  object.needs(provider);
}
