import { InputError, requireInteger, requireLiteral } from "../../terraform/errors";

/** What Ceph keeps an object's copies apart by. `osd` is a disk, and suits only a single machine. */
export type FailureDomain = "host" | "zone" | "osd";

/** How a pool keeps its copies. */
export interface Replication {
  /** Copies of each object. @default 3, or for a pool its cluster's */
  readonly replicas?: number;
  /** @default "host", or for a pool its cluster's */
  readonly failureDomain?: FailureDomain;
  /** Allows one replica, with which a failed disk loses data. @default false, or for a pool its cluster's */
  readonly acceptDataLoss?: boolean;
}

/** What the program says of the cluster's size. A count is absent when only the operator can know it. */
export interface Capacity {
  readonly monitors: number;
  readonly hosts?: number;
  readonly osds?: number;
}

export function checkMonitors(monitors: number): void {
  requireInteger("monitors", requireLiteral("monitors", monitors), 1, 9);
  if (monitors % 2 === 0) {
    throw new InputError(
      `monitors is ${monitors}, which survives no more failures than ${monitors - 1}. Use an odd number.`,
    );
  }
}

export function checkReplication(replication: Required<Replication>, { monitors, hosts, osds }: Capacity): void {
  const { replicas, failureDomain, acceptDataLoss } = replication;
  requireInteger("replicas", requireLiteral("replicas", replicas), 1, 10);
  if (!["host", "zone", "osd"].includes(failureDomain)) {
    throw new InputError(`failureDomain is ${JSON.stringify(failureDomain)}. Use "host", "zone" or "osd".`);
  }
  if (replicas === 1 && !acceptDataLoss) {
    throw new InputError("With replicas: 1, one failed disk loses data. Use 3, or set acceptDataLoss.");
  }
  const [count, unit] = failureDomain !== "osd" && hosts !== undefined ? [hosts, "nodes"] : [osds, "disks"];
  if (count !== undefined && count < replicas) {
    throw new InputError(
      `${replicas} replicas, one for each ${failureDomain}, need ${replicas} ${unit}, but storage has ${count}. ` +
        `Add ${unit}, or lower replicas.`,
    );
  }
  if (monitors === 1 && replicas > 1 && failureDomain !== "osd") {
    throw new InputError(
      `${replicas} replicas are to survive the loss of a ${failureDomain}, but the only monitor would not. ` +
        'Use monitors: 3, or on a single machine failureDomain: "osd".',
    );
  }
}

export function poolSpec({ replicas, failureDomain }: Required<Replication>, deviceClass?: string) {
  return { failureDomain, deviceClass, replicated: { size: replicas, requireSafeReplicaSize: replicas > 1 } };
}
