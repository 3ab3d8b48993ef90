import { describe, expect, test } from "@jest/globals";
import { KubernetesStack } from "keelson";
import { CephBlockStorage, CephCluster, type CephClusterProps, RookOperator } from "keelson/addons";
import { parse } from "yaml";
import type { StackFile } from "../../../../constructs/terraform/formats/stack-file";
import { Project } from "../../../support/project";
import { type CephProgram, synthCeph, THREE_NODES } from "./program";

const project = new Project();
const clusterSpec = (ceph: Partial<CephClusterProps>) =>
  synthCeph(project, { ceph }).find(({ kind }) => kind === "CephCluster")?.spec;

describe("a Ceph cluster", () => {
  test("has the default memory, of which one amount can be changed alone", () => {
    expect(clusterSpec({ resources: { osd: { cpu: 2, limits: { memory: "8Gi" } } } })?.resources).toEqual({
      mgr: { requests: { memory: "768Mi" }, limits: { memory: "1792Mi" } },
      mon: { requests: { memory: "512Mi" }, limits: { memory: "1536Mi" } },
      osd: { requests: { memory: "2560Mi", cpu: "2" }, limits: { memory: "8Gi" } },
      prepareosd: { requests: { memory: "256Mi" } },
    });
    expect(clusterSpec({})).toHaveProperty("resources.osd.limits.memory", "4Gi");
  });

  test.each<[CephClusterProps["storage"], boolean]>([
    [THREE_NODES, false],
    [{ kind: "matching-devices", pathPattern: "^/dev/disk/by-id/nvme-" }, false],
    [{ kind: "device-sets", sets: [{ name: "a", count: 3, size: "1Ti", storageClass: "local" }] }, false],
    [{ kind: "all-devices" }, true],
  ])("takes all disks only when told: %j", (storage, useAllDevices) => {
    expect(clusterSpec({ storage })?.storage).toMatchObject({ useAllDevices });
  });

  test("keeps a daemon that has its own placement within the nodes of `all`", () => {
    const placement = { all: { nodeSelector: { role: "storage" } }, monitor: { nodeSelector: { disk: "ssd" } } };
    expect(clusterSpec({ placement })).toHaveProperty(
      "placement.mon.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0.matchExpressions",
      [
        { key: "role", operator: "In", values: ["storage"] },
        { key: "disk", operator: "In", values: ["ssd"] },
      ],
    );
  });

  const devices = (nodes: Record<string, string[]>) => ({ storage: { kind: "devices", nodes } }) as const;
  test.each<[Partial<CephClusterProps>, string]>([
    [{ storage: undefined }, "storage.kind must be"],
    [devices({}), "storage.nodes is empty"],
    [devices({ a: [] }), 'storage.nodes["a"] is empty'],
    [devices({ a: ["all"] }), "Name one disk"],
    [devices({ a: ["/dev/sd*"] }), "Name one disk"],
    [devices({ a: ["sdb", "/dev/sdb"] }), "twice"],
    [devices({ a: ["sdb", "sdc"], b: ["sdb"] }), "need 3 nodes, but storage has 2"],
    [{ ...devices({ a: ["sdb", "sdc"] }), failureDomain: "osd" }, "need 3 disks, but storage has 2"],
    [{ storage: { kind: "matching-devices", pathPattern: "" } }, "matches every disk"],
    [{ storage: { kind: "matching-devices", pathPattern: "(" } }, "not a regular expression"],
    [{ storage: { kind: "device-sets", sets: [] } }, "storage.sets is empty"],
    [{ monitors: 2 }, "Use an odd number"],
    [{ monitors: 1 }, "the only monitor would not"],
    [{ replicas: 1 }, "one failed disk loses data"],
    [{ resources: { osd: { memory: "8Gi" } } }, "over its limit"],
  ])("refuses %j", (props, message) => {
    expect(() => clusterSpec(props)).toThrow(message);
  });

  test("checks a pool's own replicas too", () => {
    const classes = (ceph: CephCluster) => new CephBlockStorage(ceph, "wide", { replicas: 4 });
    expect(() => synthCeph(project, { classes })).toThrow("[platform/ceph/wide] 4 replicas");
  });

  test("is refused in its operator's stack, and as a second cluster of one operator", () => {
    const define = () =>
      project.synth((app) => {
        const cluster = {
          connection: { auth: { kind: "kubeconfig", context: "a" } },
          network: { cni: "calico" },
        } as const;
        const stack = new KubernetesStack(app, "all", { cluster, backend: { kind: "local", directory: ".state" } });
        const operator = new RookOperator(stack, "rook-ceph", { isolated: false });
        for (const id of ["one", "two"]) new CephCluster(stack, id, { operator, storage: THREE_NODES });
      });
    expect(define).toThrow('"<env>-platform"');
    expect(define).toThrow("one cluster for each namespace");
  });

  test("puts its operator's namespace under the guard", () => {
    synthCeph(project);
    const { guardedData } = project.stack("operators").json<StackFile>("keelson.json");
    expect(guardedData.map(({ key }) => key)).toEqual(["Namespace/rook-ceph"]);
  });
});

describe("the operator", () => {
  function driverValues(program: CephProgram): unknown {
    synthCeph(project, program);
    type Synthesized = { resource: { helm_release: Record<string, { name: string; values: string[] }> } };
    const releases = Object.values(project.stack("operators").json<Synthesized>().resource.helm_release);
    return parse(releases.find(({ name }) => name === "ceph-csi-drivers")?.values[0] ?? "");
  }

  test("gives the drivers the cluster's kubelet directory, and names them after its namespace", () => {
    const cluster = { kubeletDirectory: "/var/lib/k0s/kubelet" };
    expect(driverValues({ cluster, operator: { namespace: "storage" } })).toMatchObject({
      operatorConfig: {
        namespace: "storage",
        driverSpecDefaults: { nodePlugin: { kubeletDirPath: cluster.kubeletDirectory } },
      },
      drivers: { rbd: { name: "storage.rbd.csi.ceph.com" }, cephfs: { name: "storage.cephfs.csi.ceph.com" } },
    });
  });

  test("merges the user's values over its own", () => {
    const drivers = { values: { drivers: { cephfs: { cephFsClientType: "fuse" } } } };
    expect(driverValues({ operator: { drivers } })).toMatchObject({
      drivers: { cephfs: { enabled: true, cephFsClientType: "fuse" } },
    });
  });

  test("refuses a chart from before the drivers had their own", () => {
    expect(() => synthCeph(project, { operator: { operator: { version: "v1.19.4" } } })).toThrow("v1.20 or later");
  });
});
