import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "@jest/globals";
import { CephBlockStorage, type CephCluster, type CephClusterProps, CephFileStorage } from "keelson/addons";
import { type ControlPlane, sharedControlPlane } from "../../../support/control-plane";
import { plannedActions, Project } from "../../../support/project";
import { describeWith, needs, referencePath } from "../../../support/requirements";
import { type CephProgram, synthCeph, THREE_NODES } from "./program";

const KINDS = /^ {4}kind: (CephCluster|CephBlockPool|CephFilesystem|CephFilesystemSubVolumeGroup)$/m;
const STORAGE_NODES = {
  nodeSelector: { role: "storage" },
  tolerations: [{ key: "storage", effect: "NoExecute", seconds: 60 }],
} as const;

/** Changes the shape of each part whose schema preserves unknown fields, which the provider may answer by replacing. */
const GROWN: Partial<CephClusterProps> = {
  storage: {
    kind: "devices",
    nodes: { ...THREE_NODES.nodes, a: ["/dev/sdb", { path: "sdc", deviceClass: "ssd" }], d: ["sdb"] },
  },
  encrypted: true,
  monitors: 5,
  placement: { all: STORAGE_NODES, monitor: { nodeSelector: { disk: "ssd" } }, osd: { tolerations: [{}] } },
  resources: { osd: { cpu: 0.5 }, osdPreparation: { limits: { memory: "4Gi" } } },
};

describeWith([needs.controlPlane(), needs.reference()], "Ceph's objects, with Rook's own definitions", () => {
  const project = new Project();
  const platform = project.stack("platform");
  let plane: ControlPlane;
  let namespace: string;

  function synth(program: CephProgram, grown = false) {
    const classes = (ceph: CephCluster) => [
      new CephBlockStorage(ceph, `${namespace}-block`, grown ? { replicas: 4, deviceClass: "ssd" } : {}),
      new CephFileStorage(ceph, `${namespace}-files`, grown ? { resources: { cpu: 1 }, metadataServers: 2 } : {}),
    ];
    return synthCeph(project, { cluster: plane.cluster, operator: { namespace }, classes, ...program });
  }

  beforeAll(async () => {
    plane = await sharedControlPlane();
    namespace = await plane.createNamespace("rook");
    const documents = readFileSync(referencePath("crds", "rook-ceph.yaml"), "utf8").split(/^---$/m);
    const definitions = documents.filter((text) => KINDS.test(text)).join("---");
    await plane.apply(definitions, "--server-side");
    await plane.kubectl(["wait", "--for=condition=Established", "--timeout=120s", "-f", "-"], definitions);
  });

  const set = {
    name: "fast",
    count: 3,
    size: "100Gi",
    storageClass: "local",
    deviceClass: "ssd",
    placement: STORAGE_NODES,
  };
  test.each<[string, Partial<CephClusterProps>]>([
    ["named devices", GROWN],
    ["matching devices", { storage: { kind: "matching-devices", pathPattern: "^/dev/disk/by-id/nvme-" } }],
    ["device sets", { storage: { kind: "device-sets", sets: [set] }, failureDomain: "zone", encrypted: true }],
    ["one machine", { storage: { kind: "all-devices" }, monitors: 1, replicas: 1, acceptDataLoss: true }],
  ])("pass strict field checks and come back whole: %s", async (_, ceph) => {
    const objects = synth({ ceph });
    const answer = await plane.apply(objects, "--server-side", "--dry-run=server", "--validate=strict", "-o=json");
    expect(JSON.parse(answer).items).toMatchObject(objects);
  });

  test("a misspelt field does not pass", async () => {
    const objects = synth({ ceph: { spec: { mon: { cuont: 3 } } } });
    await expect(plane.apply(objects, "--server-side", "--dry-run=server", "--validate=strict")).rejects.toThrow(
      "cuont",
    );
  });

  test("deploy, with classes that name their pools and drivers, and then plan nothing", async () => {
    synth({});
    await platform.apply();
    expect(await plane.get("storageclass", `${namespace}-block`)).toMatchObject({
      provisioner: `${namespace}.rbd.csi.ceph.com`,
      reclaimPolicy: "Retain",
      parameters: {
        clusterID: namespace,
        pool: `${namespace}-block`,
        "csi.storage.k8s.io/node-stage-secret-name": "rook-csi-rbd-node",
      },
    });
    expect(await plane.get("storageclass", `${namespace}-files`)).toMatchObject({
      provisioner: `${namespace}.cephfs.csi.ceph.com`,
      parameters: { fsName: `${namespace}-files`, pool: `${namespace}-files-data` },
    });
    await platform.expectEmptyPlan();
  });

  test("take new disks, nodes, placement and resources in place", async () => {
    const objects = synth({ ceph: GROWN }, true);
    expect(new Set(Object.values(plannedActions(await platform.plan())))).toEqual(new Set(["update"]));
    expect((await platform.terraform(["apply", "-no-color", "plan"])).output).toContain(
      "0 added, 3 changed, 0 destroyed",
    );
    const [cluster] = objects.filter(({ kind }) => kind === "CephCluster");
    expect(await plane.get("cephcluster", "ceph", namespace)).toMatchObject({ spec: cluster?.spec });
    await platform.expectEmptyPlan();
  });

  test("survive the removal of their code, until they are released", async () => {
    synth({ ceph: null });
    const { output } = await platform.tryApply();
    for (const key of ["CephCluster/@/ceph", "CephBlockPool/@/@-block", "CephFilesystem/@/@-files"]) {
      expect(output).toContain(`["${key.replaceAll("@", namespace)}"]`);
    }
    expect(await plane.exists("cephcluster", "ceph", namespace)).toBe(true);
    synth({ ceph: null, release: true });
    await platform.apply();
    expect(await plane.list("cephcluster,cephblockpool,cephfilesystem", namespace)).toEqual([]);
  });
});
