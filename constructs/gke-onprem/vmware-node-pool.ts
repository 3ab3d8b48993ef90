import { GkeonpremVmwareNodePool } from "@cdktf/provider-google/lib/gkeonprem-vmware-node-pool";
import type { Construct } from "constructs";
import { declare } from "../terraform/declare";
import { checked, hasToken, InputError, requireInteger } from "../terraform/errors";
import { VMWARE } from "./names";
import { NodePool, type NodePoolProps } from "./node-pool";
import { checkVmSize, type VmSize, vmSize, VmwareCluster } from "./vmware-cluster";

const IMAGE_TYPES = ["ubuntu_cgv2", "ubuntu_containerd", "ubuntu", "cos_cgv2", "cos", "windows"] as const;

export type VmwareImageType = (typeof IMAGE_TYPES)[number];

export interface VsphereSettings {
  /** @default the cluster's */
  readonly datastore?: string;
  /** Put on each VM. @default none */
  readonly tags?: readonly { readonly category: string; readonly tag: string }[];
  /** The vSphere host groups on which the VMs may run. @default any host */
  readonly hostGroups?: readonly string[];
}

export interface VmwareNodePoolProps extends NodePoolProps<VmwareCluster>, VmSize {
  /** @default "ubuntu_cgv2" */
  readonly imageType?: VmwareImageType;
  /** The name of the VM template in vCenter. Windows needs it, and no other type takes it. @default none */
  readonly image?: string;
  /** At least 40. @default 40 */
  readonly bootDiskSizeGb?: number;
  /** A fixed size. @default 3, unless it is autoscaled */
  readonly replicas?: number;
  /** Leaves the size to the autoscaler. A new pool starts at the minimum. @default a fixed size */
  readonly autoscaling?: { readonly minReplicas: number; readonly maxReplicas: number };
  /** Lets MetalLB run on its nodes. @default whether the parent is a construct that uses MetalLB */
  readonly enableLoadBalancer?: boolean;
  /** @default the cluster's settings */
  readonly vsphere?: VsphereSettings;
}

function checkMachines(props: VmwareNodePoolProps): void {
  const { imageType, image, parent } = props;
  checkVmSize("", props);
  requireInteger("bootDiskSizeGb", props.bootDiskSizeGb, 40);
  if (imageType !== undefined && !hasToken(imageType) && !IMAGE_TYPES.includes(imageType)) {
    throw new InputError(`imageType is "${imageType}". Use one of ${IMAGE_TYPES.join(", ")}.`);
  }
  if (!hasToken(imageType) && (imageType === "windows") !== (image !== undefined)) {
    throw new InputError('image and imageType: "windows" go together. Give both or neither.');
  }
  if (props.enableLoadBalancer && parent instanceof VmwareCluster && !parent.usesMetalLb) {
    throw new InputError(`enableLoadBalancer needs MetalLB, which "${parent.id}" does not use. Leave it out.`);
  }
}

function checkSize({ replicas, autoscaling }: VmwareNodePoolProps): void {
  requireInteger("replicas", replicas, 1);
  if (!autoscaling) return;
  if (replicas !== undefined) throw new InputError("It has both replicas and autoscaling. Keep one of them.");
  const { minReplicas, maxReplicas } = autoscaling;
  requireInteger("autoscaling.minReplicas", minReplicas, 1);
  requireInteger("autoscaling.maxReplicas", maxReplicas, hasToken(minReplicas) ? 1 : minReplicas);
}

function vsphereConfig({ datastore, tags = [], hostGroups = [] }: VsphereSettings = {}) {
  // The API drops an empty block, and the provider would then plan to add it for ever.
  if (!datastore && tags.length === 0 && hostGroups.length === 0) return undefined;
  return { datastore, tags: [...tags], hostGroups: [...hostGroups] };
}

/** A pool of VMs in a user cluster on VMware. A new id or parent replaces it; all else is updated in place. */
export class VmwareNodePool extends NodePool {
  readonly resource: GkeonpremVmwareNodePool;

  constructor(scope: Construct, id: string, props: VmwareNodePoolProps) {
    super(scope, id, VMWARE, props);
    checked(this, () => checkMachines(props));
    checked(this, () => checkSize(props));
    const { autoscaling, parent } = props;
    this.resource = declare(this, GkeonpremVmwareNodePool, this.addressParts, {
      ...this.poolConfig(),
      // The provider puts this into its URL, so a full resource name does not work.
      vmwareCluster: this.parent.id,
      config: {
        ...this.nodeConfig(),
        ...vmSize(props),
        imageType: props.imageType ?? "ubuntu_cgv2",
        image: props.image,
        bootDiskSizeGb: props.bootDiskSizeGb ?? 40,
        replicas: autoscaling?.minReplicas ?? props.replicas ?? 3,
        enableLoadBalancer: props.enableLoadBalancer ?? (parent instanceof VmwareCluster && parent.usesMetalLb),
        vsphereConfig: vsphereConfig(props.vsphere),
      },
      nodePoolAutoscaling: autoscaling,
      lifecycle: autoscaling && { ignoreChanges: ["config[0].replicas"] },
    });
    this.finish();
  }

  /** The version that its nodes run. */
  get version(): string {
    return this.resource.onPremVersion;
  }
}
