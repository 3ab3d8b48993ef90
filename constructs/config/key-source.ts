import type { Construct } from "constructs";
import { findObject } from "../cluster/kubernetes-object";
import { NamespacedObject } from "../cluster/object-construct";
import { reportError } from "../terraform/errors";

/** One key of a Secret or ConfigMap, as a container's variable. */
export interface KeyReference {
  /** The Secret or ConfigMap. */
  readonly source: KeySource;
  /** The key whose value the variable gets. */
  readonly key: string;
  /** Whether the pod starts even if the key is missing. @default false */
  readonly optional?: boolean;
}

/** A Secret or a ConfigMap: named values that a pod reads as variables or files. */
export abstract class KeySource extends NamespacedObject {
  declare readonly kind: "Secret" | "ConfigMap";
  /** Its keys, where the program knows them. @internal */
  keys?: readonly string[];
  /** Changes when its content does, so that the pods that read it roll. It may hold tokens. @internal */
  version?: string;

  protected constructor(scope: Construct, id: string, kind: "Secret" | "ConfigMap", name: string | undefined) {
    super(scope, id, kind, name);
  }

  /** The construct that declares this object: itself, or for a reference one elsewhere in the app. @internal */
  get declaration(): KeySource {
    const owner = this.resource ? this : findObject(this, this.identity)?.node.scope;
    return owner instanceof KeySource ? owner : this;
  }

  /** One value, for a container's `env`. With `optional`, the pod starts even if it is missing. */
  key(key: string, { optional }: { readonly optional?: boolean } = {}): KeyReference {
    if (this.keys && !this.keys.includes(key) && !optional) {
      reportError(this, `It has no key "${key}". Its keys are: ${this.keys.join(", ") || "none"}.`);
    }
    return { source: this, key, optional };
  }
}
