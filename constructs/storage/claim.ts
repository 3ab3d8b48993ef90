import type { PersistentVolumeClaimV1Config } from "@cdktf/provider-kubernetes/lib/persistent-volume-claim-v1";
import type { Construct } from "constructs";
import type { KubernetesObject, ObjectProps } from "../cluster/kubernetes-object";
import { NamespacedObject } from "../cluster/object-construct";
import { canonicalBytes, type Quantity } from "../cluster/quantity";
import { InputError } from "../terraform/errors";
import type { StorageClass } from "./storage-class";

export type AccessMode = "ReadWriteOnce" | "ReadWriteOncePod" | "ReadOnlyMany" | "ReadWriteMany";

/** What a claim asks for. Only `size` can change later, and only upwards. */
export interface ClaimSpec {
  /** Such as `"10Gi"`. */
  readonly size: Quantity;
  /** @default the cluster's default class */
  readonly storageClass?: StorageClass | string;
  /** @default ["ReadWriteOnce"] */
  readonly accessModes?: readonly AccessMode[];
  /** @default "Filesystem" */
  readonly volumeMode?: "Filesystem" | "Block";
}

export interface ClaimProps extends ObjectProps, ClaimSpec {
  /** Binds the claim to this PersistentVolume. @default any that fits */
  readonly volumeName?: string;
}

export function claimSpecOf({ size, storageClass, accessModes = ["ReadWriteOnce"], volumeMode }: ClaimSpec) {
  if (accessModes.length === 0) throw new InputError("accessModes is empty. Leave it out for ReadWriteOnce.");
  if (storageClass === "") {
    throw new InputError(
      'The provider takes storageClass "" as the default class. Name the class that the volume has.',
    );
  }
  return {
    accessModes: [...accessModes],
    resources: { requests: { storage: canonicalBytes("size", size) } },
    storageClassName: typeof storageClass === "object" ? storageClass.name : storageClass,
    volumeMode,
  };
}

/** Whether pods on several nodes can mount it at once. */
export function isShareable({ accessModes = [] }: ClaimSpec): boolean {
  return accessModes.some((mode) => mode.endsWith("Many"));
}

export function storageClassResource({ storageClass }: ClaimSpec): KubernetesObject | undefined {
  return typeof storageClass === "object" ? storageClass.resource : undefined;
}

/** A claim that a pod can mount. */
export class ClaimReference extends NamespacedObject {
  /** @internal */
  constructor(
    scope: Construct,
    id: string,
    name: string | undefined,
    /** Whether pods on several nodes can mount it at once, if that is known. */
    readonly shareable?: boolean,
  ) {
    super(scope, id, "PersistentVolumeClaim", name);
  }
}

/** A PersistentVolumeClaim, guarded as data. */
export class Claim extends ClaimReference {
  /** Refers to a claim without owning it. */
  static existing(scope: Construct, name: string): ClaimReference {
    return new ClaimReference(scope, name, name);
  }

  constructor(scope: Construct, id: string, props: ClaimProps) {
    super(scope, id, props.name, isShareable(props));
    const resource = this.declare<PersistentVolumeClaimV1Config>(props, () => ({
      spec: { ...claimSpecOf(props), volumeName: props.volumeName },
      // Most classes bind only once a pod is scheduled, and that pod is created after the claim.
      waitUntilBound: false,
    }));
    resource.needs(storageClassResource(props));
    resource.guardAsData();
  }
}
