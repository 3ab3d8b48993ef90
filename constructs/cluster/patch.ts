import { stableName } from "../terraform/address";
import { InputError } from "../terraform/errors";
import { FIELD_MANAGER } from "../terraform/formats/marks";
import { hashOf } from "../terraform/plain-data";
import { keyOf } from "./identity";
import { findObject } from "./kubernetes-object";
import { KubernetesStack } from "./kubernetes-stack";
import { freeId, type NamespacedObject } from "./object-construct";
import { ProviderResource } from "./provider-resource";

/**
 * Sets some fields of an object that something else owns, by server-side apply. `part` tells several patches of one
 * type on one object apart.
 */
export function patchObject<Config>(
  target: NamespacedObject,
  type: string,
  part: readonly string[],
  config: () => Omit<Config, "metadata">,
): ProviderResource {
  const { kind, namespace, name } = target;
  const stack = KubernetesStack.of(target);
  const address = { type, name: stableName([kind.toLowerCase(), namespace, name, ...part]) };
  stack.claim(target, `A patch of ${keyOf(target.identity)} (${[type, ...part].join(", ")})`);
  return new ProviderResource(target, freeId(target, type, "patch"), address, () => {
    if (findObject(target, target.identity)) {
      throw new InputError(
        "This app declares the object, so each deploy would undo the patch. Change its props instead.",
      );
    }
    // An apply removes what its manager set before, so each patch needs a manager of its own.
    const fieldManager = `${FIELD_MANAGER}-${hashOf([stack.node.id, address], 8)}`;
    return { metadata: { namespace, name }, fieldManager, force: true, ...config() };
  });
}
