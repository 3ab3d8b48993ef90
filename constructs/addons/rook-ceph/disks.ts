import { checkName } from "../../cluster/names";
import { canonicalBytes, type Quantity } from "../../cluster/quantity";
import type { StorageClass } from "../../storage/storage-class";
import { InputError, requireInteger, requireLiteral } from "../../terraform/errors";
import { firstRepeated } from "../../terraform/plain-data";
import { type CephPlacement, mergePlacement, placementOf } from "./placement";
import type { Capacity, FailureDomain } from "./redundancy";

export interface CephDevice {
  /** Prefer `/dev/disk/by-id/…`: a name such as `sdb` can mean another disk after a reboot. */
  readonly path: string;
  /** Such as `ssd`. A pool can ask for one. @default what Ceph detects */
  readonly deviceClass?: string;
}

/** Volumes from another storage class, each of which becomes one OSD. */
export interface CephDeviceSet {
  /** It names the claims, so it must not change. */
  readonly name: string;
  /** The number of volumes. */
  readonly count: number;
  /** Of each volume. */
  readonly size: Quantity;
  /** It must offer block volumes. */
  readonly storageClass: StorageClass | string;
  /** Whether the volumes can move between nodes, as a cloud's can. @default false */
  readonly portable?: boolean;
  /** @default what Ceph detects */
  readonly deviceClass?: string;
  /** Added to the placement of all OSDs. @default none */
  readonly placement?: CephPlacement;
}

/** Which disks Ceph takes. It overwrites any of them that has no filesystem or partitions. */
export type CephStorage =
  | {
      readonly kind: "devices";
      /** By the node's `kubernetes.io/hostname` label. */
      readonly nodes: Readonly<Record<string, readonly (string | CephDevice)[]>>;
    }
  | {
      readonly kind: "matching-devices";
      /** A regular expression for paths on every node, such as `^/dev/disk/by-id/nvme-`. */
      readonly pathPattern: string;
    }
  | { readonly kind: "all-devices" }
  | {
      readonly kind: "device-sets";
      readonly sets: readonly CephDeviceSet[];
      /** The class of each monitor's 10Gi volume. @default that of the first set */
      readonly monitorStorageClass?: StorageClass | string;
    };

export interface DiskSettings {
  readonly encrypted: boolean;
  readonly failureDomain: FailureDomain;
  /** Of all OSDs. Rook applies its own `osd` placement only to raw devices. */
  readonly placement: CephPlacement | undefined;
}

export interface Disks extends Omit<Capacity, "monitors"> {
  /** The cluster's `spec.storage`. */
  readonly spec: object;
  readonly monitorClaim?: object;
}

/** Stated in every case, so that no disk is taken through a default. */
const NOTHING = { useAllNodes: false, useAllDevices: false };

function requireDistinct(prop: string, names: readonly string[]): void {
  if (names.length === 0) throw new InputError(`${prop} is empty. Name at least one.`);
  const repeated = firstRepeated(names);
  if (repeated !== undefined) throw new InputError(`${prop} has "${repeated}" twice. Keep one.`);
}

function nodeOf(name: string, given: readonly (string | CephDevice)[]) {
  const prop = `storage.nodes["${checkName("A node's name", name, "subdomain")}"]`;
  const devices = given.map((device): CephDevice => (typeof device === "string" ? { path: device } : device));
  for (const { path } of devices) {
    if (!/^(\/dev\/[^\s,*?]+|[a-z][\w-]*)$/.test(requireLiteral(prop, path)) || path === "all") {
      throw new InputError(`${prop} has ${JSON.stringify(path)}. Name one disk, as in "/dev/disk/by-id/nvme-…".`);
    }
  }
  requireDistinct(
    prop,
    devices.map(({ path }) => path.replace(/^\/dev\//, "")),
  );
  return {
    name,
    devices: devices.map(({ path, deviceClass }) => ({ name: path, ...(deviceClass && { config: { deviceClass } }) })),
  };
}

function checkPattern(pattern: string): string {
  let matchesAll: boolean;
  try {
    const expression = new RegExp(requireLiteral("storage.pathPattern", pattern));
    matchesAll = ["/dev/sda", "/dev/nvme0n1", "/dev/mmcblk0"].every((path) => expression.test(path));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new InputError(`storage.pathPattern is not a regular expression. ${error.message}.`);
  }
  if (matchesAll) {
    throw new InputError(`storage.pathPattern "${pattern}" matches every disk. Narrow it, or use kind: "all-devices".`);
  }
  return pattern;
}

function claimSpec(storageClass: StorageClass | string, size: Quantity) {
  const storageClassName = typeof storageClass === "object" ? storageClass.name : storageClass;
  return {
    storageClassName: checkName("storageClass", storageClassName, "subdomain"),
    accessModes: ["ReadWriteOnce"],
    resources: { requests: { storage: canonicalBytes("size", size) } },
  };
}

function deviceSetOf(set: CephDeviceSet, { encrypted, failureDomain, placement }: DiskSettings) {
  requireInteger("A device set's count", requireLiteral("A device set's count", set.count), 1);
  // A volume binds where its preparation runs, and the scheduler might put them all in one failure domain.
  const spread = {
    maxSkew: 1,
    topologyKey: failureDomain === "zone" ? "topology.kubernetes.io/zone" : "kubernetes.io/hostname",
    whenUnsatisfiable: "DoNotSchedule",
    nodeTaintsPolicy: "Honor",
    labelSelector: {
      matchExpressions: [{ key: "app", operator: "In", values: ["rook-ceph-osd", "rook-ceph-osd-prepare"] }],
    },
  };
  const nodes = placementOf(mergePlacement(placement, set.placement));
  const annotations = set.deviceClass ? { crushDeviceClass: set.deviceClass } : undefined;
  return {
    name: checkName("A device set's name", set.name, "label", 40),
    count: set.count,
    portable: set.portable ?? false,
    encrypted,
    preparePlacement: { ...nodes, topologySpreadConstraints: [spread] },
    placement: { ...nodes, topologySpreadConstraints: [{ ...spread, whenUnsatisfiable: "ScheduleAnyway" }] },
    volumeClaimTemplates: [
      {
        metadata: { name: "data", annotations },
        spec: { ...claimSpec(set.storageClass, set.size), volumeMode: "Block" },
      },
    ],
  };
}

export function disksOf(storage: CephStorage | undefined, settings: DiskSettings): Disks {
  const raw = { ...NOTHING, ...(settings.encrypted && { config: { encryptedDevice: "true" } }) };
  switch (storage?.kind) {
    case "devices": {
      requireDistinct("storage.nodes", Object.keys(storage.nodes));
      const nodes = Object.entries(storage.nodes).map(([name, devices]) => nodeOf(name, devices));
      return { spec: { ...raw, nodes }, hosts: nodes.length, osds: nodes.flatMap(({ devices }) => devices).length };
    }
    case "matching-devices":
      return { spec: { ...raw, useAllNodes: true, devicePathFilter: checkPattern(storage.pathPattern) } };
    case "all-devices":
      return { spec: { ...raw, useAllNodes: true, useAllDevices: true } };
    case "device-sets": {
      const { sets } = storage;
      requireDistinct(
        "storage.sets",
        sets.map(({ name }) => name),
      );
      const monitorClass = storage.monitorStorageClass ?? sets[0]?.storageClass ?? "";
      return {
        spec: { ...NOTHING, storageClassDeviceSets: sets.map((set) => deviceSetOf(set, settings)) },
        monitorClaim: { spec: claimSpec(monitorClass, "10Gi") },
        osds: sets.reduce((sum, { count }) => sum + count, 0),
      };
    }
    default:
      throw new InputError('storage.kind must be "devices", "matching-devices", "device-sets" or "all-devices".');
  }
}

/** The storage classes that the program declares, which must exist before the cluster. */
export function backingClasses(storage: CephStorage | undefined): StorageClass[] {
  if (storage?.kind !== "device-sets") return [];
  const classes = [storage.monitorStorageClass, ...storage.sets.map(({ storageClass }) => storageClass)];
  return classes.filter((storageClass) => typeof storageClass === "object");
}
