import { Construct } from "constructs";
import type { KubernetesObject } from "../../cluster/kubernetes-object";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { checkName } from "../../cluster/names";
import { freeId } from "../../cluster/object-construct";
import { Manifest } from "../../packages/manifest";
import { checked, InputError, requireInteger } from "../../terraform/errors";
import { deepMerge, mapValues, unlessEmpty } from "../../terraform/plain-data";
import type { Resources } from "../../workloads/pod/resources";
import { backingClasses, type CephStorage, type Disks, disksOf } from "./disks";
import type { RookOperator } from "./operator";
import { type CephPlacement, daemonResources, mergePlacement, placementOf } from "./placement";
import { type Capacity, checkMonitors, checkReplication, poolSpec, type Replication } from "./redundancy";

export interface CephResources {
  /** @default 768Mi, limited to 1792Mi */
  readonly manager?: Resources;
  /** @default 512Mi, limited to 1536Mi */
  readonly monitor?: Resources;
  /** @default 2560Mi, limited to 4096Mi */
  readonly osd?: Resources;
  /** @default 256Mi, with no limit, because it briefly needs more for a large disk */
  readonly osdPreparation?: Resources;
}

export interface CephClusterProps extends Replication {
  /** It must be in an earlier stack. The cluster goes into its namespace. */
  readonly operator: RookOperator;
  /** The disks that it stores its data on. */
  readonly storage: CephStorage;
  /** Changing it replaces the cluster. @default the construct's id */
  readonly name?: string;
  /** Changing it upgrades Ceph. @default "quay.io/ceph/ceph:v20.2.4" */
  readonly image?: string;
  /** An odd number. Each needs a node of its own. @default 3 */
  readonly monitors?: number;
  /** Each needs a node of its own. @default 2, or 1 with one monitor */
  readonly managers?: number;
  /** `all` holds for every daemon, and the others add to it. @default any node */
  readonly placement?: Readonly<Partial<Record<"all" | "monitor" | "manager" | "osd", CephPlacement>>>;
  /** Each amount that is given replaces only that default. @default see each daemon */
  readonly resources?: CephResources;
  /** Encrypts the OSDs that are made from now on. Rook keeps the keys in the cluster. @default false */
  readonly encrypted?: boolean;
  /** Where each node keeps Ceph's configuration and the monitors' data. It cannot change. @default "/var/lib/rook" */
  readonly dataDirectory?: string;
  /** Merged over the CephCluster's spec, in Rook's spelling and unchecked. @default none */
  readonly spec?: Readonly<Record<string, unknown>>;
}

const claimedOperators = new WeakMap<RookOperator, CephCluster>();

function resourcesOf({ manager, monitor, osd, osdPreparation }: CephResources = {}) {
  return {
    mgr: daemonResources({ memory: "768Mi", limits: { memory: "1792Mi" } }, manager),
    mon: daemonResources({ memory: "512Mi", limits: { memory: "1536Mi" } }, monitor),
    osd: daemonResources({ memory: "2560Mi", limits: { memory: "4096Mi" } }, osd),
    prepareosd: daemonResources({ memory: "256Mi" }, osdPreparation),
  };
}

/** Rook adds a daemon's tolerations to those of `all`, but lets its affinity replace that of `all`. */
function placementsOf({ all, monitor, manager, osd }: CephClusterProps["placement"] = {}) {
  const narrowed = mapValues(
    { mon: monitor, mgr: manager, osd },
    (own) => own && unlessEmpty(placementOf(mergePlacement({ nodeSelector: all?.nodeSelector }, own))),
  );
  const placements = Object.entries({ all: unlessEmpty(placementOf(all)), ...narrowed });
  return unlessEmpty(Object.fromEntries(placements.filter(([, placement]) => placement)));
}

function clusterSpec(props: CephClusterProps, disks: Disks, monitors: number): Record<string, unknown> {
  const { managers = monitors > 1 ? 2 : 1, dataDirectory = "/var/lib/rook" } = props;
  checkMonitors(monitors);
  requireInteger("managers", managers, 1, 5);
  if (!/^\/\S+$/.test(dataDirectory))
    throw new InputError(`dataDirectory is "${dataDirectory}". Give an absolute path.`);
  return {
    cephVersion: { image: props.image ?? "quay.io/ceph/ceph:v20.2.4" },
    dataDirHostPath: dataDirectory,
    mon: { count: monitors, volumeClaimTemplate: disks.monitorClaim },
    mgr: { count: managers },
    storage: disks.spec,
    placement: placementsOf(props.placement),
    resources: resourcesOf(props.resources),
    priorityClassNames: { mon: "system-node-critical", osd: "system-node-critical", mgr: "system-cluster-critical" },
    disruptionManagement: { managePodBudgets: true },
    // Linux before 7.0 cannot mount a volume with Ceph's newer kind of key.
    security: { cephx: { csi: { keyType: "aes" } } },
  };
}

/** A Ceph cluster, guarded as data. Give it storage classes with `CephBlockStorage` and `CephFileStorage`. */
export class CephCluster extends Construct {
  /** Its name in the cluster. */
  readonly name: string;
  /** The operator that runs it. */
  readonly operator: RookOperator;
  /** The Terraform resource of its `CephCluster` object. */
  readonly resource: KubernetesObject | undefined;
  private readonly replication: Required<Replication>;
  private readonly capacity: Capacity;
  private readonly placement: CephPlacement | undefined;

  constructor(scope: Construct, id: string, props: CephClusterProps) {
    super(scope, freeId(scope, id, "CephCluster"));
    const { replicas = 3, failureDomain = "host", acceptDataLoss = false, monitors = 3, encrypted = false } = props;
    this.name = props.name ?? id;
    this.operator = props.operator;
    this.placement = props.placement?.all;
    this.replication = { replicas, failureDomain, acceptDataLoss };
    checked(this, () => this.claimOperator());

    const disks = checked(this, () =>
      disksOf(props.storage, { encrypted, failureDomain, placement: props.placement?.osd }),
    );
    this.capacity = { monitors, hosts: disks?.hosts, osds: disks?.osds };
    const spec = checked(this, () => clusterSpec(props, disks ?? { spec: {} }, monitors));
    this.resource = this.add(this, "CephCluster", this.name, deepMerge(spec ?? {}, props.spec));
    this.resource?.needs(this.operator.drivers.resource);
    for (const { resource } of backingClasses(props.storage)) this.resource?.needs(resource);
    // Ceph makes this pool itself, with three copies on three hosts, which a smaller cluster could never place.
    this.add(this, "CephBlockPool", "builtin-mgr", { name: ".mgr", ...this.pool(this, {}) }, false);
  }

  /** The spec of a pool of `owner`, checked against this cluster. @internal */
  pool(owner: Construct, given: Replication & { readonly deviceClass?: string }) {
    const { replicas, failureDomain, acceptDataLoss } = this.replication;
    const replication = {
      replicas: given.replicas ?? replicas,
      failureDomain: given.failureDomain ?? failureDomain,
      acceptDataLoss: given.acceptDataLoss ?? acceptDataLoss,
    };
    // What a pool only inherits was reported for the cluster.
    const inherited = owner !== this && JSON.stringify(replication) === JSON.stringify(this.replication);
    if (!inherited) checked(owner, () => checkReplication(replication, this.capacity));
    return poolSpec(replication, given.deviceClass);
  }

  /** For daemons to which Rook does not apply `all`. @internal */
  place(given: CephPlacement | undefined) {
    return placementOf(mergePlacement(this.placement, given));
  }

  /** Declares one of Rook's objects, to be created after the cluster. @internal */
  add(owner: Construct, kind: string, name: string, spec: object, holdsData = true): KubernetesObject | undefined {
    checked(owner, () => checkName("The name", name, "label"));
    const object = {
      apiVersion: "ceph.rook.io/v1",
      kind,
      metadata: { name, namespace: this.operator.namespace.name },
      spec,
    };
    const waitFor = { fields: { "status.phase": "^Ready$" }, timeoutSeconds: 1800 };
    return new Manifest(owner, kind, { object, holdsData, waitFor }).resources[0]?.after(this.resource);
  }

  private claimOperator(): void {
    const [here, there] = [this, this.operator].map((it) => KubernetesStack.of(it).clusterName);
    if (here !== there) throw new InputError(`Its operator is on "${there}", but this is "${here}". Install one here.`);
    const first = claimedOperators.get(this.operator);
    if (first)
      throw new InputError(
        `Its operator already runs [${first.node.path}]. Rook takes one cluster for each namespace.`,
      );
    claimedOperators.set(this.operator, this);
  }
}
