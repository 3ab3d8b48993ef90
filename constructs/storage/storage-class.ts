import type { StorageClassV1Config } from "@cdktf/provider-kubernetes/lib/storage-class-v1";
import { Construct } from "constructs";
import { KubernetesObject, type ObjectProps } from "../cluster/kubernetes-object";
import { freeId } from "../cluster/object-construct";

export interface StorageClassProps extends ObjectProps {
  /** The CSI driver, such as `ebs.csi.aws.com`. Changing it replaces the class, but not its volumes. */
  readonly provisioner: string;
  /** For the driver. Changing them replaces the class, but not its volumes. @default none */
  readonly parameters?: Readonly<Record<string, string>>;
  /** What happens to a volume when its claim is deleted. @default "Retain" */
  readonly reclaimPolicy?: "Retain" | "Delete";
  /** @default "WaitForFirstConsumer", which puts the volume in its pod's zone */
  readonly volumeBindingMode?: "WaitForFirstConsumer" | "Immediate";
  /** @default true */
  readonly allowVolumeExpansion?: boolean;
  /** @default none */
  readonly mountOptions?: readonly string[];
  /** Whether claims that name no class get this one. @default false */
  readonly isDefault?: boolean;
}

/** A kind of storage that claims can ask for. */
export class StorageClass extends Construct {
  /** Its name in the cluster. */
  readonly name: string;
  /** Its Terraform resource. */
  readonly resource: KubernetesObject;

  constructor(scope: Construct, id: string, props: StorageClassProps) {
    super(scope, freeId(scope, id, "StorageClass"));
    this.name = props.name ?? id;
    const annotations = {
      ...props.annotations,
      ...(props.isDefault && { "storageclass.kubernetes.io/is-default-class": "true" }),
    };
    const identity = { kind: "StorageClass", name: this.name };
    this.resource = KubernetesObject.typed<StorageClassV1Config>(this, identity, { ...props, annotations }, () => ({
      storageProvisioner: props.provisioner,
      parameters: props.parameters,
      reclaimPolicy: props.reclaimPolicy ?? "Retain",
      volumeBindingMode: props.volumeBindingMode ?? "WaitForFirstConsumer",
      allowVolumeExpansion: props.allowVolumeExpansion ?? true,
      mountOptions: props.mountOptions && [...props.mountOptions],
    }));
  }
}
