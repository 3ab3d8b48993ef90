import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import type { K0sClusterProps, K0sNode } from "keelson/bare-metal";
import { sharedControlPlane, uniqueName } from "../../support/control-plane";
import { needs, referencePath, testWith } from "../../support/requirements";
import { eventually, run } from "../../support/run";
import { scratchDirectory } from "../../support/scratch";
import { controllers, FIRST, synthCluster } from "./fixtures";

const dualStack: Partial<K0sClusterProps> = {
  cni: { kind: "calico", wireguard: true },
  podCidrs: ["10.244.0.0/16", "fd00:244::/56"],
  serviceCidrs: ["fd00:96::/108", "10.96.0.0/12"],
  nodes: [{ ...FIRST, privateIpv6: "2001:db8:0::11", publicIpv4: "203.0.113.11", publicIpv6: "2001:db8:1::11" }],
};
const virtualIp: Partial<K0sClusterProps> = {
  nodes: controllers(3),
  loadBalancing: { kind: "virtual-ip", address: "10.0.0.10/24" },
};
const external: Partial<K0sClusterProps> = {
  nodes: controllers(3),
  cni: { kind: "kube-router" },
  loadBalancing: { kind: "external", address: "api.example.com", resolvesTo: ["10.0.0.5"] },
};
const ownSettings: Partial<K0sClusterProps> = {
  k0sConfig: {
    api: { port: 7443, sans: ["k0s.example.com"], extraArgs: { profiling: "no", "oidc-groups-prefix": "$team:${x}" } },
    network: { clusterDomain: "edge.internal", calico: { mtu: 1300 } },
    workerProfiles: [{ name: "default", values: { maxPods: 50 } }],
  },
};
const onVlan = (node: K0sNode): K0sNode => ({
  ...node,
  network: { vlans: [{ id: 10, name: "end0.10", addresses: [`${node.privateIpv4}/24`] }] },
});

describe("the k0s config", () => {
  testWith(
    [needs.controlPlane(), needs.reference()],
    "is accepted by the real CRD, with strict field checks",
    async () => {
      const plane = await sharedControlPlane();
      await plane.apply(readFileSync(referencePath("crds/k0s-clusterconfigs.yaml"), "utf8"), "--server-side");
      const submit = (...configs: object[]) =>
        plane.apply(configs, "--server-side", "--dry-run=server", "--validate=strict");
      const variants = [{}, dualStack, virtualIp, external, ownSettings, { nodes: controllers(3).map(onVlan) }];
      const configs = variants.map((props) => synthCluster(props).k0sctl.spec.k0s.config);
      await eventually(() => submit(...configs), 30);
      const misspelt = synthCluster({ k0sConfig: { network: { calico: { wiregard: true } } } }).k0sctl.spec.k0s.config;
      await expect(submit(misspelt)).rejects.toThrow(/wiregard/);
    },
  );

  test("Calico detects exactly the interfaces in use, with dots escaped", () => {
    const nodes: K0sNode[] = [
      { ...FIRST, role: "controller", network: { interface: "eth7" } },
      onVlan({ name: "tagged", privateIpv4: "10.0.0.12", network: { interface: "eth0" } }),
      { name: "flat", os: "flatcar", privateIpv4: "10.0.0.13" },
      { name: "spare", privateIpv4: "10.0.0.14", network: { interface: "eth8" }, disabled: true },
    ];
    const { calico } = synthCluster({ nodes }).k0s.network as { calico: { ipAutodetectionMethod: string } };
    const pattern = new RegExp(calico.ipAutodetectionMethod.replace(/^interface=/, ""));
    const candidates = ["end0", "end0.10", "end0x10", "end0.100", "enabcm6e4ei0", "xenabcm6e4ei0", "eth7", "eth8"];
    expect(candidates.filter((name) => pattern.test(name))).toEqual(["end0.10", "enabcm6e4ei0"]);
  });

  test("where one node's cluster interface is another's spare one, Calico takes the node's address", () => {
    const { k0s } = synthCluster({ nodes: [FIRST, onVlan({ name: "tagged", privateIpv4: "10.0.0.12" })] });
    expect(k0s.network).toMatchObject({ calico: { ipAutodetectionMethod: "kubernetes-internal-ip" } });
  });

  test("three controllers get node-local balancing unless there is an external balancer", () => {
    expect(synthCluster({ nodes: controllers(3) }).k0s.network).toMatchObject({
      nodeLocalLoadBalancing: { enabled: true },
    });
    const { k0s, cluster } = synthCluster(external);
    expect(k0s.network).not.toHaveProperty("nodeLocalLoadBalancing");
    expect(k0s.api).toMatchObject({ externalAddress: "api.example.com" });
    expect(cluster.network).toMatchObject({ cni: "other", apiServer: { addresses: ["10.0.0.5/32"] } });
  });

  test("a virtual IP is in the certificate, and pods still reach the controllers themselves", () => {
    const { k0s, cluster } = synthCluster(virtualIp);
    expect(k0s.api?.sans).toContain("10.0.0.10");
    expect(cluster.network.apiServer).toEqual({
      addresses: ["10.0.0.11/32", "10.0.0.12/32", "10.0.0.13/32"],
      ports: [6443],
    });
  });

  test("controllers on a VLAN advertise their address there", () => {
    expect(synthCluster({ nodes: controllers(3).map(onVlan) }).k0s.api).toMatchObject({ onlyBindToAddress: true });
    expect(synthCluster({ nodes: controllers(3) }).k0s.api).not.toHaveProperty("onlyBindToAddress");
  });

  test("dual stack with WireGuard has both addresses on the kubelet, and room for the header", () => {
    const { k0s, k0sctl } = synthCluster(dualStack);
    expect(k0s.network).toMatchObject({
      calico: { mode: "bird", wireguard: true, mtu: 1420 },
      dualStack: { enabled: true },
    });
    expect(k0s.api?.sans).toEqual(["10.0.0.11", "2001:db8::11", "203.0.113.11", "2001:db8:1::11"]);
    expect(k0sctl.spec.hosts[0]).toMatchObject({
      ssh: { address: "203.0.113.11" },
      privateAddress: "10.0.0.11",
      installFlags: ["--kubelet-extra-args=--node-ip=10.0.0.11,2001:db8::11"],
    });
  });

  test("the user's settings are merged in, arrive as typed, and reach the profile", () => {
    const { k0s, cluster } = synthCluster(ownSettings);
    expect(k0s.api).toMatchObject({
      sans: ["10.0.0.11", "k0s.example.com"],
      extraArgs: { profiling: "no", "oidc-groups-prefix": "$team:${x}" },
    });
    expect(k0s.network).toMatchObject({ provider: "calico", calico: { mtu: 1300, mode: "vxlan" } });
    expect(cluster.network).toMatchObject({ dns: { domain: "edge.internal" }, apiServer: { ports: [7443] } });
  });

  test("nothing is put under the read-only /usr, and the profile has k0s's kubelet directory", () => {
    const { k0s, cluster } = synthCluster({ ...ownSettings, hosts: { os: "flatcar" } });
    const writable = expect.stringMatching(/^\/var\/lib\/k0s\//);
    expect(k0s).toMatchObject({
      controllerManager: { extraArgs: { "flex-volume-plugin-dir": writable } },
      network: { calico: { flexVolumeDriverPath: writable } },
      workerProfiles: [{ name: "default", values: { maxPods: 50, volumePluginDir: writable } }],
    });
    expect(cluster).toMatchObject({ kubeletDirectory: "/var/lib/k0s/kubelet", architecture: "arm64" });
    expect(synthCluster({ hosts: { hardware: "x86", network: { interface: "eno1" } } }).cluster.architecture).toBe(
      "amd64",
    );
  });
});

describe("k0sctl.yaml", () => {
  const scheduled: Partial<K0sNode> = {
    labels: { disk: "ssd", "node-role.kubernetes.io/storage": "" },
    taints: [{ key: "storage", value: "only", effect: "NoSchedule" }],
  };

  test("leaves out a disabled node, resets only when asked, and is the same in any order", () => {
    const nodes: K0sNode[] = [
      { name: "a-old", role: "controller", privateIpv4: "10.0.0.12", reset: true },
      { name: "b-spare", privateIpv4: "10.0.0.13", disabled: true },
      { name: "worker", privateIpv4: "10.0.0.14", ...scheduled },
      FIRST,
    ];
    const { k0sctl, text } = synthCluster({ nodes });
    expect(
      k0sctl.spec.hosts.map(({ ssh, role, reset, installFlags }) => [ssh.address, role, reset, installFlags]),
    ).toEqual([
      ["10.0.0.11", "controller+worker", undefined, undefined],
      // The kubelet would refuse to start with the node-role label.
      ["10.0.0.14", "worker", undefined, ["--labels=disk=ssd", "--taints=storage=only:NoSchedule"]],
      ["10.0.0.12", "controller", true, undefined],
    ]);
    expect(synthCluster({ nodes: nodes.toReversed() }).text("k0sctl.yaml")).toBe(text("k0sctl.yaml"));
  });

  test("hooks survive k0sctl's variable expansion, the cluster's before the node's", () => {
    const command = 'echo "$HOME ${USER} $$ %{x}"\n---\nyes';
    const { k0sctl } = synthCluster({
      hooks: { upgrade: { before: [command] } },
      nodes: [{ ...FIRST, hooks: { upgrade: { before: ["no"] } } }],
    });
    expect(k0sctl.spec.hosts[0]?.hooks.upgrade).toEqual({ before: [command, "no"] });
  });

  /** Runs a hook here, with stand-ins for programs of the machine. */
  function runHook(hook: string | undefined, programs: Record<string, string>) {
    const folder = scratchDirectory(
      "machine",
      Object.fromEntries(Object.entries(programs).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`])),
    );
    for (const name of Object.keys(programs)) chmodSync(join(folder, name), 0o755);
    return run(["bash", "-c", hook ?? "false"], { env: { PATH: `${folder}:${process.env.PATH}` } });
  }

  test("k0sctl stops at a machine that has another name", async () => {
    const [hook] = synthCluster().k0sctl.spec.hosts[0]?.hooks.connect?.after ?? [];
    expect(await runHook(hook, { uname: "echo pi-1" })).toMatchObject({ status: 0 });
    expect(await runHook(hook, { uname: "echo nas" })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("This machine is nas, not pi-1"),
    });
  });

  testWith(
    [needs.controlPlane()],
    "labels and taints follow the program on a running node, and others' stay",
    async () => {
      const plane = await sharedControlPlane();
      const name = uniqueName("node");
      const theirs = { key: "theirs", effect: "NoSchedule" };
      await plane.apply([
        { apiVersion: "v1", kind: "Node", metadata: { name, labels: { theirs: "1" } }, spec: { taints: [theirs] } },
      ]);
      const sudo = `shift 2; exec kubectl --kubeconfig='${plane.kubeconfig}' --cache-dir='${scratchDirectory()}' "$@"`;
      const deploy = async (settings: Partial<K0sNode>) => {
        const { hosts } = synthCluster({ nodes: [{ ...FIRST, name, ...settings }] }).k0sctl.spec;
        expect(await runHook(hosts[0]?.hooks.apply?.after?.[0], { sudo })).toMatchObject({ status: 0, stderr: "" });
        const { metadata, spec } = await plane.get<{
          metadata: { labels: object };
          spec: { taints: { key: string }[] };
        }>("node", name);
        return [metadata.labels, spec.taints.filter(({ key }) => !key.startsWith("node.kubernetes.io/"))];
      };
      try {
        expect(await deploy(scheduled)).toEqual([
          { theirs: "1", ...scheduled.labels },
          expect.arrayContaining([theirs, scheduled.taints?.[0]]),
        ]);
        expect(await deploy({ labels: { disk: "nvme" } })).toEqual([{ theirs: "1", disk: "nvme" }, [theirs]]);
      } finally {
        await plane.kubectl(["delete", "node", name]);
      }
    },
  );
});
