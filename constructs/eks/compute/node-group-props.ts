export type NodeOs = "al2023" | "bottlerocket";

export interface NodeTaint {
  /** The key that a pod's toleration must match. */
  readonly key: string;
  /** @default none */
  readonly value?: string;
  /** @default "NoSchedule" */
  readonly effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

export interface NodeGroupProps {
  /**
   * They decide the image: x86 or Arm, with NVIDIA drivers or without. Give several of one size for spot.
   * Changing them replaces a managed group; the new one is ready before the old one drains.
   */
  readonly instanceTypes: readonly string[];
  /** A fixed number of nodes, or the bounds of the autoscaler. */
  readonly size: number | { readonly min: number; readonly max: number };
  /** Changing it replaces a managed group. @default "al2023" */
  readonly os?: NodeOs;
  /** Changing it replaces a managed group. @default false */
  readonly spot?: boolean;
  /** A plain Auto Scaling group, which EKS does not manage or drain. @default false */
  readonly selfManaged?: boolean;
  /** @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default `nvidia.com/gpu` on GPU nodes, which EKS makes pods that ask for a GPU tolerate; otherwise none */
  readonly taints?: readonly NodeTaint[];
  /** The encrypted disk for images, logs and scratch space. @default 50, or 100 on GPU nodes */
  readonly diskSizeGib?: number;
  /** @default all of the VPC's */
  readonly zones?: readonly string[];
  /** Holds the nodes at a Kubernetes version while the control plane moves on. @default the cluster's */
  readonly version?: string;
  /**
   * The image's release: like `1.34.1-20251103` for AL2023, or `1.50.0-80378023` for Bottlerocket.
   * @default the newest when the group is made or its Kubernetes version changes
   */
  readonly release?: string;
  /** @default what the instance's interfaces allow, or 110 on self-managed nodes with prefix delegation */
  readonly maxPods?: number;
}
