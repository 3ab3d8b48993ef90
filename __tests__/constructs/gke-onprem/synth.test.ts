import { describe, expect, test } from "@jest/globals";
import { type App, TerraformVariable } from "cdktf";
import { type Backend, KubernetesStack, SecretValue, Stack } from "keelson";
import {
  BareMetalCluster,
  type BareMetalClusterProps,
  BareMetalNodePool,
  type BareMetalNodePoolProps,
  connectGateway,
  GoogleStack,
  VmwareCluster,
  type VmwareClusterProps,
  VmwareNodePool,
  type VmwareNodePoolProps,
} from "keelson/gke-onprem";
import type { StackFile } from "../../../constructs/terraform/formats/stack-file";
import { Project } from "../../support/project";
import { BARE_METAL, METAL_LB, PROJECT, REGION, VMWARE } from "./fixtures";

const backend: Backend = { kind: "gcs", bucket: "acme-state" };
const remote: Backend = { kind: "cloud", organization: "acme", remoteRuns: true };
const parent = { id: "main", location: "us-west1" };
const project = new Project();

function synth<T>(define: (stack: GoogleStack, app: App) => T): T {
  return project.synth((app) => define(new GoogleStack(app, "fleet", { backend, project: PROJECT }), app));
}

function addresses(stack = "fleet"): string[] {
  const { resource } = project.stack(stack).json<{ resource: Record<string, object> }>();
  return Object.entries(resource)
    .filter(([type]) => type.startsWith("google_"))
    .flatMap(([type, named]) => Object.keys(named).map((name) => `${type}.${name}`));
}

function dependenciesOf(stack: Stack): string[] {
  return stack.dependencies.map((upstream) => upstream.node.id);
}

describe("a VMware node pool", () => {
  test.each<[Partial<VmwareNodePoolProps>, string]>([
    [{ id: "a".repeat(41) }, "at most 40 characters"],
    [{ id: "Upper" }, '"Upper" is not valid'],
    [{ id: "abcdef01-2345-6789-abcd-ef0123456789" }, "looks like a UUID"],
    [{ cpus: 1 }, "cpus is 1"],
    [{ memoryMb: 1024 }, "memoryMb is 1024"],
    [{ memoryMb: 8194 }, "multiple of 4"],
    [{ bootDiskSizeGb: 10 }, "bootDiskSizeGb is 10"],
    [{ replicas: 0 }, "replicas is 0"],
    [{ replicas: 3, autoscaling: { minReplicas: 1, maxReplicas: 5 } }, "both replicas and autoscaling"],
    [{ autoscaling: { minReplicas: 5, maxReplicas: 4 } }, "autoscaling.maxReplicas is 4"],
    [{ version: "1.33.0" as never }, "Set `version` on its cluster"],
    [{ imageType: "debian" as never }, 'imageType is "debian"'],
    [{ imageType: "windows" }, "go together"],
    [{ image: "template" }, "go together"],
    [{ labels: { team: "two words" } }, 'labels["team"]'],
    [{ taints: [{ key: "a", effect: "NO_SCHEDULE" as never }] }, "Use NoSchedule"],
    [{ annotations: { "keelson/owner": "me" } }, "which Keelson sets"],
    [{ parent: "main" }, "Use projects/<project>/locations/<location>/vmwareClusters/<id>"],
    [{ parent: `${REGION}/bareMetalClusters/main` }, "vmwareClusters/<id>"],
    [{ parent: "projects/elsewhere/locations/us-west1/vmwareClusters/main" }, 'in the project "elsewhere"'],
    [{ parent: { id: "main", location: "us-west1-a" } }, "Use a region"],
  ])("refuses %j", (props, message) => {
    expect(() => synth((stack) => new VmwareNodePool(stack, "pool", { parent, ...props }))).toThrow(message);
  });

  test("refuses a parent that is known only during a deploy", () => {
    const define = (stack: GoogleStack) =>
      new VmwareNodePool(stack, "pool", { parent: new TerraformVariable(stack, "parent", {}).stringValue });
    expect(() => synth(define)).toThrow("parent is known only during a deploy");
  });

  test("has one address, however its parent and id are given", () => {
    const byNumber = `projects/${PROJECT.number}/locations/us-west1/vmwareClusters/main`;
    for (const given of [parent, `${REGION}/vmwareClusters/main`, byNumber, undefined]) {
      synth((stack) => {
        new VmwareNodePool(stack, "any", { id: "pool", parent: given ?? new VmwareCluster(stack, "main", VMWARE) });
      });
      expect(addresses()).toContain("google_gkeonprem_vmware_node_pool.us-west1_main_pool");
    }
  });

  test("may share its id with a pool of another cluster, but not of its own", () => {
    const twoPools = (second: string) => (stack: GoogleStack) => {
      new VmwareNodePool(stack, "a", { id: "pool", parent });
      new VmwareNodePool(stack, "b", { id: "pool", parent: { ...parent, id: second } });
    };
    synth(twoPools("other"));
    expect(addresses()).toHaveLength(2);
    expect(() => synth(twoPools("main"))).toThrow("is also declared by [fleet/a]");
  });

  test("in another stack than its cluster is deployed after it", () => {
    const pools = synth((stack, app) => {
      const later = new GoogleStack(app, "pools", { backend, project: PROJECT });
      new VmwareNodePool(later, "pool", { parent: new VmwareCluster(stack, "main", VMWARE) });
      return later;
    });
    expect(dependenciesOf(pools)).toEqual(["fleet"]);
  });

  test("needs a GoogleStack", () => {
    const define = (app: App) => new VmwareNodePool(new Stack(app, "plain", { backend }), "pool", { parent });
    expect(() => project.synth(define)).toThrow("Put it in a GoogleStack");
  });
});

describe("a bare-metal node pool", () => {
  const pool = (props: Partial<BareMetalNodePoolProps>) => (stack: GoogleStack) =>
    new BareMetalNodePool(stack, "pool", {
      parent: new BareMetalCluster(stack, "main", BARE_METAL),
      nodes: ["10.0.0.21"],
      ...props,
    });

  test("takes an id of 63 characters", () => {
    expect(synth(pool({ id: "a".repeat(63) })).id).toHaveLength(63);
  });

  test.each<[Partial<BareMetalNodePoolProps>, string]>([
    [{ id: "a".repeat(64) }, "at most 63 characters"],
    [{ nodes: [] }, "nodes is empty"],
    [{ nodes: ["node-1"] }, "Use an IPv4 address"],
    [{ nodes: ["10.0.0.21", "10.0.0.21"] }, "The machine 10.0.0.21"],
    [{ nodes: ["10.0.0.11"] }, "runs the control plane"],
    [{ taints: [{ key: "a", effect: "NoSchedule" }] }, "Use NoExecute"],
  ])("refuses %j", (props, message) => {
    expect(() => synth(pool(props))).toThrow(message);
  });
});

describe("a user cluster", () => {
  const { controlPlane } = VMWARE;

  test.each<[Partial<VmwareClusterProps>, string]>([
    [{ version: "1.33" }, "Use a whole version"],
    [{ adminUsers: [] }, "adminUsers is empty"],
    [{ adminClusterMembership: "projects/elsewhere/locations/global/memberships/a" }, 'in the project "elsewhere"'],
    [{ controlPlane: { ...controlPlane, addresses: ["10.0.0.11", "10.0.0.12"] } }, "Give one or three"],
    [{ controlPlane: { ...controlPlane, addresses: ["10.0.1.11"] } }, "not in 10.0.0.0/24"],
    [{ controlPlane: { ...controlPlane, cpus: 2 } }, "controlPlane.cpus is 2"],
    [{ podCidr: "10.0.0.0/16" }, 'podCidr "10.0.0.0/16" overlaps'],
    [{ loadBalancer: { ...METAL_LB, ingressVip: "10.0.0.6" } }, "is in none of the address pools"],
    [{ loadBalancer: { ...METAL_LB, controlPlaneVip: "10.0.0.110" } }, "overlaps loadBalancer.controlPlaneVip"],
    [{ loadBalancer: { ...METAL_LB, addressPools: [{ name: "a", addresses: ["10.0.0.9-10.0.0.1"] }] } }, "lower"],
  ])("on VMware refuses %j", (props, message) => {
    expect(() => synth((stack) => new VmwareCluster(stack, "main", { ...VMWARE, ...props }))).toThrow(message);
  });

  test.each<[Partial<BareMetalClusterProps>, string]>([
    [{ controlPlaneNodes: [] }, "odd number"],
    [{ controlPlaneNodes: ["10.0.0.5"] }, "overlaps"],
    [{ proxy: { url: "http://user:secret@proxy:3128" } }, "no user or password"],
  ])("on bare metal refuses %j", (props, message) => {
    expect(() => synth((stack) => new BareMetalCluster(stack, "main", { ...BARE_METAL, ...props }))).toThrow(message);
  });
});

describe("a later stack's connection", () => {
  const later = (props: Partial<VmwareClusterProps>, state: Backend = backend) =>
    synth((stack, app) => {
      const cluster = new VmwareCluster(stack, "main", { ...VMWARE, ...props });
      return new KubernetesStack(app, "shop", { cluster, backend: state });
    });
  const provider = () => project.stack("shop").json<{ provider: { kubernetes: object[] } }>().provider.kubernetes[0];

  test("on remote runs needs a service account, whose token is ephemeral, while the command keeps the plugin", () => {
    expect(() => later({}, remote)).toThrow("Give the gateway a serviceAccount");
    later({ gateway: { serviceAccount: "deployer@acme-fleet.iam.gserviceaccount.com" } }, remote);
    expect(provider()).toMatchObject({
      token: expect.stringContaining("ephemeral.google_service_account_access_token"),
    });
    expect(project.stack("shop").json<StackFile>("keelson.json").cluster?.connection.auth).toMatchObject({
      command: "gke-gcloud-auth-plugin",
    });
  });

  test("can be the user's own, which reaches the VIP and still waits for the cluster's stack", () => {
    const shop = later({ connection: { auth: { kind: "token", token: SecretValue.variable("token") } } });
    expect(provider()).toMatchObject({ host: "https://10.0.0.5:443" });
    expect(dependenciesOf(shop)).toEqual(["fleet"]);
  });

  test.each([
    ["global", "connectgateway.googleapis.com"],
    ["us-west1", "us-west1-connectgateway.googleapis.com"],
  ])("to an existing %s membership goes to %s", (location, host) => {
    const membership = `projects/${PROJECT.id}/locations/${location}/memberships/old`;
    expect(connectGateway({ project: PROJECT, membership }).endpoint).toBe(
      `https://${host}/v1/projects/${PROJECT.number}/locations/${location}/memberships/old`,
    );
  });
});
