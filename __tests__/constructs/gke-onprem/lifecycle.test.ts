import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { TerraformOutput } from "cdktf";
import {
  BareMetalCluster,
  BareMetalNodePool,
  GoogleStack,
  type GoogleStackProps,
  VmwareCluster,
  VmwareNodePool,
} from "keelson/gke-onprem";
import {
  type GoogleProjectUnderTest,
  isolatedGoogleProject,
  needsGoogleCloud,
} from "../../support/google-cloud/isolated";
import type { ProjectStack } from "../../support/project";
import { describeWith } from "../../support/requirements";
import { BARE_METAL, METAL_LB, PROJECT, REGION, VMWARE } from "./fixtures";

const TEXT = "${HOME} %{if} $${x}";
const STATE = "acme-state/keelson/fleet/default.tfstate";
const vmware = (cluster: string, pool?: string) =>
  `${REGION}/vmwareClusters/${cluster}${pool ? `/vmwareNodePools/${pool}` : ""}`;
const RACK = `${REGION}/bareMetalClusters/rack`;
const RACK_POOL = `${RACK}/bareMetalNodePools/workers`;

/** The program before and after an edit that touches every resource. */
function fleet(stack: GoogleStack, edited: boolean): void {
  const version = edited ? "1.33.200-gke.70" : VMWARE.version;
  const labels = edited ? undefined : { team: "shop" };
  const main = new VmwareCluster(stack, "main", { ...VMWARE, version, description: TEXT });
  const pool = new VmwareNodePool(stack, "fixed", {
    parent: main,
    displayName: edited ? "Larger" : TEXT,
    cpus: edited ? 8 : 4,
    replicas: edited ? 5 : 2,
    labels,
    annotations: edited ? { new: "yes" } : { old: TEXT },
    taints: edited ? [] : [{ key: "dedicated", effect: "NoSchedule" }],
    vsphere: { datastore: "fast", tags: [{ category: "team", tag: "shop" }], hostGroups: ["rack-1"] },
  });
  new VmwareNodePool(stack, "scaled", {
    // Adopting a pool's cluster must not replace the pool.
    parent: edited ? new VmwareCluster(stack, "old", { ...VMWARE, adopt: true }) : vmware("old"),
    memoryMb: edited ? 16384 : undefined,
    autoscaling: { minReplicas: 2, maxReplicas: 9 },
    vsphere: {},
  });
  new VmwareNodePool(stack, "moving", { parent: { id: edited ? "other" : "old", location: "us-west1" } });
  const rack = new BareMetalCluster(stack, "rack", {
    ...BARE_METAL,
    version,
    inMaintenance: edited ? ["10.0.0.21"] : [],
  });
  new BareMetalNodePool(stack, "workers", {
    parent: rack,
    labels,
    nodes: [{ address: "10.0.0.21", labels: { disk: "ssd" } }, ...(edited ? ["10.0.0.22"] : [])],
    taints: [{ key: "storage", value: "yes", effect: "NoExecute" }],
  });
  otherKinds(stack);
  const { name, state, uid, errorMessage, createTime, deleteTime } = pool;
  new TerraformOutput(stack, "pool", { value: { name, state, uid, errorMessage, createTime, deleteTime } });
  new TerraformOutput(stack, "endpoint", { value: main.cluster.connection.endpoint });
}

/** Every other choice, so that each is checked against the discovery document. */
function otherKinds(stack: GoogleStack): void {
  const { controlPlaneVip, ingressVip, addressPools } = METAL_LB;
  const manual = { kind: "manual", controlPlaneVip, ingressVip } as const;
  new VmwareCluster(stack, "static", {
    ...VMWARE,
    loadBalancer: { ...manual, ingressHttpNodePort: 30080, ingressHttpsNodePort: 30443 },
    workerAddresses: [{ subnet: "10.0.4.0/22", gateway: "10.0.4.1", addresses: [{ ip: "10.0.4.9", hostname: "a" }] }],
    vcenter: { datastore: "fast", folder: "shop" },
    antiAffinity: false,
    vsphereCsi: false,
    bundledIngress: false,
    timeoutMinutes: 90,
  });
  new BareMetalCluster(stack, "manual", { ...BARE_METAL, loadBalancer: manual });
  const peers = [{ asn: 64500, address: "10.0.0.1" }];
  new BareMetalCluster(stack, "bgp", {
    ...BARE_METAL,
    loadBalancer: { ...manual, kind: "bgp", asn: 64501, peers, addressPools, nodes: ["10.0.0.31"] },
    apiServerArguments: { "audit-log-maxage": "30" },
    maxPodsPerNode: 200,
    proxy: { url: "http://proxy.example.com:3128", noProxy: ["10.0.0.0/8"] },
  });
}

describeWith(needsGoogleCloud(), "GKE on-prem, with the real provider and state in GCS", () => {
  let site: GoogleProjectUnderTest;
  let stack: ProjectStack;
  const live = (name: string) => site.google.gke.get(name);

  function synth(define: (stack: GoogleStack) => void, props: Partial<GoogleStackProps> = {}): void {
    const backend = { kind: "gcs", bucket: "acme-state", prefix: "keelson" } as const;
    site.project.synth((app) => define(new GoogleStack(app, "fleet", { backend, project: PROJECT, ...props })));
  }

  beforeAll(async () => {
    site = await isolatedGoogleProject({ [PROJECT.id]: PROJECT.number, "acme-staging": "999" });
    stack = site.project.stack("fleet");
    const { adminClusterMembership } = VMWARE;
    for (const id of ["old", "other"]) site.google.gke.add(vmware(id), { adminClusterMembership });
  });
  afterAll(() => site.stop());

  test("a deploy to the wrong project is refused, and changes nothing", async () => {
    const parent = { id: "old", location: "us-west1" };
    synth((it) => new VmwareNodePool(it, "pool", { parent }), { project: { ...PROJECT, id: "acme-staging" } });
    const { status, output } = await stack.tryApply();
    expect(status).toBe(1);
    expect(output).toMatch(/Wrong project: "acme-staging" has the number 999/);
    expect(site.google.gke.changes).toEqual([]);
  });

  test("creates each resource with requests that the discovery document allows, whatever GOOGLE_PROJECT says", async () => {
    synth((it) => fleet(it, false));
    await stack.apply({ env: { GOOGLE_PROJECT: "acme-staging" } });
    expect(site.google.gke.violations).toEqual([]);
    const annotations = { "keelson/owner": "fleet" };
    expect(live(vmware("main"))).toMatchObject({
      annotations,
      description: TEXT,
      onPremVersion: VMWARE.version,
      enableAdvancedCluster: true,
      dataplaneV2: { dataplaneV2Enabled: true },
      controlPlaneNode: { replicas: "3" },
      networkConfig: { controlPlaneV2Config: { controlPlaneIpBlock: { netmask: "255.255.255.0" } } },
    });
    expect(live(vmware("main", "fixed"))).toMatchObject({
      displayName: TEXT,
      annotations: { ...annotations, old: TEXT },
      config: {
        replicas: "2",
        enableLoadBalancer: true,
        labels: { team: "shop" },
        taints: [{ key: "dedicated", effect: "NO_SCHEDULE" }],
        vsphereConfig: { datastore: "fast", hostGroups: ["rack-1"], tags: [{ category: "team", tag: "shop" }] },
      },
    });
    expect(live(RACK)).toMatchObject({ annotations, bareMetalVersion: VMWARE.version });
    expect(live(RACK_POOL)).toMatchObject({ annotations, nodePoolConfig: { nodeConfigs: [{ nodeIp: "10.0.0.21" }] } });
  });

  test("a parent can be a full resource name, and an autoscaled pool starts at its minimum", () => {
    expect(live(vmware("old", "scaled"))).toMatchObject({
      config: { replicas: "2" },
      nodePoolAutoscaling: { minReplicas: 2, maxReplicas: 9 },
    });
  });

  test("outputs give the pool's name, state, UID, error and times, and the gateway's URL", async () => {
    const { name, uid, createTime } = live(vmware("main", "fixed"));
    expect(await stack.outputs()).toEqual({
      pool: { name, uid, createTime, state: "RUNNING", errorMessage: "", deleteTime: "" },
      endpoint: `https://connectgateway.googleapis.com/v1/projects/${PROJECT.number}/locations/global/memberships/main`,
    });
  });

  test("the state is in the bucket, and a lock there stops a run", async () => {
    const { storage } = site.google;
    expect([...storage.objects.keys()]).toEqual([STATE]);
    expect(storage.objects.get(STATE)?.content.toString()).toContain(RACK_POOL);
    const lock = STATE.replace("tfstate", "tflock");
    storage.put(lock, JSON.stringify({ Who: "another-run" }));
    expect((await stack.tryPlan()).output).toMatch(/Error acquiring the state lock[^]*another-run/);
    storage.objects.delete(lock);
  });

  test("the plan is empty after the autoscaler resized a pool and someone annotated another", async () => {
    site.google.gke.edit(vmware("old", "scaled"), { config: { replicas: "7" } });
    const pool = vmware("main", "fixed");
    site.google.gke.edit(pool, { annotations: { ...(live(pool).annotations as object), theirs: "kept" } });
    await stack.expectEmptyPlan();
  });

  test("an existing pool is not taken over unasked", async () => {
    const config = { imageType: "cos", replicas: "4" };
    site.google.gke.add(vmware("old", "found"), { config, annotations: { theirs: "kept" } });
    synth((it) => {
      fleet(it, false);
      new VmwareNodePool(it, "found", { parent: vmware("old") });
    });
    expect((await stack.tryApply()).output).toMatch(/already\s+exists/);
    expect(live(vmware("old", "found")).config).toEqual(config);
  });

  function editedFleet(it: GoogleStack): void {
    fleet(it, true);
    new VmwareNodePool(it, "found", { parent: vmware("old"), adopt: true, imageType: "cos", replicas: 4 });
  }

  test("a new parent replaces a pool, and every other change is made in place", async () => {
    const { gke } = site.google;
    gke.changes.length = 0;
    gke.edit(vmware("main"), {
      fleet: { membership: `projects/${PROJECT.number}/locations/us-west1/memberships/main` },
    });
    gke.edit(vmware("main", "fixed"), { status: { errorMessage: "Out of addresses" } });
    synth(editedFleet);
    await stack.apply();
    const updated = [
      vmware("main"),
      vmware("main", "fixed"),
      vmware("old"),
      vmware("old", "scaled"),
      vmware("old", "found"),
      RACK,
      RACK_POOL,
    ];
    expect(gke.changes.toSorted()).toEqual(
      [
        `DELETE ${vmware("old", "moving")}`,
        `POST ${vmware("other", "moving")}`,
        ...updated.map((name) => `PATCH ${name}`),
      ].toSorted(),
    );
    expect(gke.violations).toEqual([]);
    expect(live(vmware("main")).onPremVersion).toBe("1.33.200-gke.70");
    expect(live(RACK).maintenanceConfig).toEqual({ maintenanceAddressCidrBlocks: ["10.0.0.21/32"] });
    expect(live(vmware("main", "fixed"))).toMatchObject({
      displayName: "Larger",
      config: { cpus: "8", replicas: "5" },
    });
    await stack.expectEmptyPlan();
  });

  test("an update keeps the autoscaler's size", () => {
    expect(live(vmware("old", "scaled")).config).toMatchObject({ memoryMb: "16384", replicas: "7" });
  });

  test("the last label and the last taint can be removed", () => {
    expect(live(vmware("main", "fixed")).config).not.toHaveProperty("labels");
    expect(live(vmware("main", "fixed")).config).not.toHaveProperty("taints");
    expect(live(RACK_POOL).nodePoolConfig).not.toHaveProperty("labels");
  });

  test("others' annotations survive an update and an adoption", () => {
    const kept = { "keelson/owner": "fleet", theirs: "kept" };
    expect(live(vmware("main", "fixed")).annotations).toEqual({ ...kept, new: "yes" });
    expect(live(vmware("old", "found")).annotations).toEqual(kept);
  });

  test("outputs follow a reported error and a regional membership", async () => {
    expect(await stack.outputs()).toMatchObject({
      pool: { errorMessage: "Out of addresses" },
      endpoint: `https://us-west1-connectgateway.googleapis.com/v1/projects/${PROJECT.number}/locations/us-west1/memberships/main`,
    });
  });

  test("a switch that the provider cannot turn back is an error, not an empty plan", async () => {
    const { gke } = site.google;
    gke.edit(vmware("main"), { storage: { vsphereCsiDisabled: true } });
    expect((await stack.tryPlan()).output).toContain("cannot switch vsphereCsi on");
    gke.edit(vmware("main"), { storage: {} });
  });

  test("clusters survive the removal of their code", async () => {
    site.google.gke.changes.length = 0;
    synth(() => {});
    const { output } = await stack.tryApply();
    expect(output).toContain("VmwareCluster/us-west1/main");
    expect(output).toContain("BareMetalCluster/us-west1/rack");
    expect(site.google.gke.changes).toEqual([]);
  });

  test("once released, a cluster can be replaced, and gets its pools again", async () => {
    synth((it) => {
      editedFleet(it);
      it.releaseAllData();
    });
    await stack.apply({ args: ["-replace=google_gkeonprem_vmware_cluster.us-west1_main"] });
    const [cluster, pool] = [vmware("main"), vmware("main", "fixed")];
    expect(site.google.gke.changes).toEqual([`DELETE ${pool}`, `DELETE ${cluster}`, `POST ${cluster}`, `POST ${pool}`]);
  });

  test("once released, everything is destroyed, pools before their clusters", async () => {
    await stack.destroy();
    const { resources, changes, violations } = site.google.gke;
    expect([...resources.keys()]).toEqual([vmware("other")]);
    expect(changes.filter((change) => change.includes(RACK))).toEqual([`DELETE ${RACK_POOL}`, `DELETE ${RACK}`]);
    expect(violations).toEqual([]);
  });
});
