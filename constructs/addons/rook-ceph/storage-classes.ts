import { StorageClass, type StorageClassProps } from "../../storage/storage-class";
import { checked, requireInteger } from "../../terraform/errors";
import type { Resources } from "../../workloads/pod/resources";
import type { CephCluster } from "./cluster";
import { type CephPlacement, daemonResources } from "./placement";
import type { Replication } from "./redundancy";

/** The name is that of the class and of what holds its data in Ceph. */
export interface CephStorageClassProps extends Replication, Omit<StorageClassProps, "provisioner" | "adopt"> {
  /** Keeps the data on disks of this class, such as `ssd`. @default all disks */
  readonly deviceClass?: string;
}

export interface CephBlockStorageProps extends CephStorageClassProps {
  /** @default "ext4" */
  readonly filesystem?: "ext4" | "xfs";
}

export interface CephFileStorageProps extends CephStorageClassProps {
  /** Active metadata servers. Each has a standby. @default 1 */
  readonly metadataServers?: number;
  /** Of each metadata server. @default 1Gi, limited to 4Gi */
  readonly resources?: Resources;
  /** Of the metadata servers, added to the cluster's `all`. @default any node */
  readonly placement?: CephPlacement;
}

const SECRET_USES = {
  provisioner: "provisioner",
  "controller-expand": "provisioner",
  "controller-publish": "provisioner",
  "node-stage": "node",
};

function classProps(
  { operator }: CephCluster,
  driver: "rbd" | "cephfs",
  props: CephStorageClassProps,
  parameters: Record<string, string>,
): StorageClassProps {
  const namespace = operator.namespace.name;
  const secrets = Object.entries(SECRET_USES).flatMap(([use, owner]): [string, string][] => [
    [`csi.storage.k8s.io/${use}-secret-name`, `rook-csi-${driver}-${owner}`],
    [`csi.storage.k8s.io/${use}-secret-namespace`, namespace],
  ]);
  return {
    ...props,
    provisioner: operator.driverName(driver),
    parameters: { clusterID: namespace, ...parameters, ...Object.fromEntries(secrets), ...props.parameters },
  };
}

/** A storage class of block volumes, each for one node at a time, in a pool of its own that is guarded as data. */
export class CephBlockStorage extends StorageClass {
  constructor(ceph: CephCluster, id: string, props: CephBlockStorageProps = {}) {
    const pool = props.name ?? id;
    const parameters = { pool, imageFeatures: "layering", "csi.storage.k8s.io/fstype": props.filesystem ?? "ext4" };
    super(ceph, id, classProps(ceph, "rbd", props, parameters));
    this.resource.after(ceph.add(this, "CephBlockPool", pool, ceph.pool(this, props)));
  }
}

/** A storage class of volumes that many nodes can share, in a CephFS filesystem that is guarded as data. */
export class CephFileStorage extends StorageClass {
  constructor(ceph: CephCluster, id: string, props: CephFileStorageProps = {}) {
    const name = props.name ?? id;
    // Rook names a data pool after its filesystem.
    super(ceph, id, classProps(ceph, "cephfs", props, { fsName: name, pool: `${name}-data` }));
    const pool = ceph.pool(this, props);
    const filesystem = ceph.add(this, "CephFilesystem", name, {
      metadataPool: pool,
      dataPools: [{ name: "data", ...pool }],
      preserveFilesystemOnDelete: true,
      metadataServer: checked(this, () => metadataServer(ceph, name, props)),
    });
    const group = ceph.add(this, "CephFilesystemSubVolumeGroup", `${name}-csi`, {
      name: "csi",
      filesystemName: name,
      pinning: { distributed: 1 },
    });
    this.resource.after(group?.after(filesystem));
  }
}

function metadataServer(ceph: CephCluster, name: string, props: CephFileStorageProps) {
  const { metadataServers = 1 } = props;
  requireInteger("metadataServers", metadataServers, 1, 50);
  const podAffinityTerm = {
    topologyKey: "kubernetes.io/hostname",
    labelSelector: { matchLabels: { rook_file_system: name } },
  };
  return {
    activeCount: metadataServers,
    activeStandby: true,
    priorityClassName: "system-cluster-critical",
    resources: daemonResources({ memory: "1Gi", limits: { memory: "4Gi" } }, props.resources),
    placement: {
      ...ceph.place(props.placement),
      podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }] },
    },
  };
}
