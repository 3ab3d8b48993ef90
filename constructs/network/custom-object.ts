import type { Construct } from "constructs";
import { followDefinition } from "../cluster/definitions";
import type { ObjectIdentity } from "../cluster/identity";
import { KubernetesObject, metadataOf, type ObjectProps } from "../cluster/kubernetes-object";
import { beforeSynth } from "../terraform/before-synth";
import { FIELD_MANAGER } from "../terraform/formats/marks";
import { groupOf } from "../terraform/formats/object-types";

/** An object of a custom kind. Its definition must be in the cluster when the stack is planned. */
export function customObject(
  scope: Construct,
  identity: ObjectIdentity & { readonly apiVersion: string },
  props: ObjectProps,
  spec: () => object,
): KubernetesObject {
  const { apiVersion, kind } = identity;
  const object = new KubernetesObject<unknown>(scope, identity, props, () => ({
    manifest: { apiVersion, kind, metadata: metadataOf(identity, props), spec: spec() },
    // Without force, a field that was edited by hand would stop the deploy that is meant to put it back.
    fieldManager: { name: FIELD_MANAGER, forceConflicts: true },
  }));
  beforeSynth(scope, () => followDefinition(object, groupOf(apiVersion)));
  return object;
}
