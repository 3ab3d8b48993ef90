import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { Token } from "cdktf";
import { Stack } from "keelson";
import { type HostSettings, K0sCluster, type K0sClusterProps, type K0sNode } from "keelson/bare-metal";
import { Project } from "../../support/project";
import { BACKEND, BASE, controllers, FIRST, synthCluster } from "./fixtures";

type Case = [what: string, props: Partial<K0sClusterProps>, message: RegExp];

const node = (settings: Partial<K0sNode>) => ({ nodes: [{ ...FIRST, ...settings }] });
const hosts = (settings: HostSettings) => ({ hosts: settings });
const file = (path: string, mode?: number) => ({ path, content: "", mode });
const second = (settings: Partial<K0sNode>) => ({
  nodes: [FIRST, { name: "pi-2", privateIpv4: "10.0.0.12", ...settings }],
});
const PRIVATE_KEY = ["-----BEGIN OPENSSH", "PRIVATE KEY-----\nhidden"].join(" ");
const sunday = (start: string) => ({ kind: "window", day: "Sun", start }) as const;

const CASES: Case[] = [
  ["mode 755", hosts({ files: [file("/etc/a", 755)] }), /Node "pi-1": .*\/etc\/a.*Did you mean 0o755/],
  ["mode 400", hosts({ files: [file("/etc/a", 400)] }), /Did you mean 0o400/],
  [
    "a path twice in one list",
    hosts({ files: [file("/etc/a")], links: [{ path: "/etc/a", target: "b" }] }),
    /"\/etc\/a" is given twice/,
  ],
  ["/usr on Flatcar", hosts({ os: "flatcar", files: [file("/usr/local/bin/a")] }), /read-only on Flatcar/],
  ["/usr on CoreOS", hosts({ files: [file("/usr/bin/a")] }), /read-only on Fedora CoreOS/],
  ["a path that climbs", hosts({ files: [file("/etc/../usr/a")] }), /is not valid/],
  ["a generated path", hosts({ files: [file("/etc/hostname")] }), /made from the name/],
  [
    "a file below a link",
    hosts({ files: [file("/etc/a/b")], links: [{ path: "/etc/a", target: "c" }] }),
    /inside the file or link/,
  ],
  [
    "a mount through CoreOS's /mnt link",
    hosts({ filesystems: [{ device: "/dev/sda", format: "xfs", path: "/mnt/a" }] }),
    /under \/var/,
  ],
  [
    "a file over the limit",
    hosts({ files: [{ path: "/etc/a", content: new Uint8Array(2 ** 24 + 1) }] }),
    /more than 16 MiB/,
  ],
  [
    "overlapping partitions",
    hosts({
      disks: [
        {
          device: "/dev/sda",
          partitions: [
            { label: "a", startMiB: 1, sizeMiB: 9 },
            { label: "b", startMiB: 5 },
          ],
        },
      ],
    }),
    /b of \/dev\/sda starts inside/,
  ],
  ["a unit with no type", hosts({ units: [{ name: "backup" }] }), /backup\.service/],
  [
    "enabling a unit with no [Install]",
    hosts({ units: [{ name: "a.service", content: "[Service]\n", enabled: true }] }),
    /no \[Install\]/,
  ],
  ["a broken unit", hosts({ units: [{ name: "a.service", content: "[Service\nType=simple\n" }] }), /line "\[Service"/],
  ["no key", { sshKeys: ["\n"] }, /nobody could log in/],
  ["a key's path", { sshKeys: ["~/.ssh/id_ed25519.pub"] }, /not its path/],
  ["a private key as a key", { sshKeys: [PRIVATE_KEY] }, /sshKeys\[0\] holds a private key(?![^]*hidden)/],
  [
    "a private key in a file",
    hosts({ files: [{ path: "/etc/a", content: Buffer.from(PRIVATE_KEY) }] }),
    /holds a private key/,
  ],
  ["an SSH user who does not exist", { ssh: { user: "ops" } }, /"ops", who has no key/],
  [
    "a token as an address",
    node({ privateIpv4: Token.asString({ resolve: () => "10.0.0.11" }) }),
    /nodes\[0\]\.privateIpv4 is known only during a deploy/,
  ],
  ["DHCP with no known address", node({ privateIpv4: undefined }), /DHCP reserves/],
  ["an address that the interface lacks", node({ network: { addresses: ["10.0.0.99/24"] } }), /end0 has 10\.0\.0\.99/],
  ["an address with no prefix length", node({ network: { addresses: ["10.0.0.11"] } }), /prefix length/],
  ["an IPv6 address as IPv4", node({ publicIpv4: "2001:db8::1" }), /publicIpv4 .* IPv4 address/],
  [
    "a gateway in another subnet",
    node({ network: { addresses: ["10.0.0.11/24"], gateways: ["10.0.1.1"] } }),
    /no subnet of end0/,
  ],
  ["x86 with no interface", node({ hardware: "x86" }), /network\.interface/],
  ["VLAN 4095", hosts({ network: { vlans: [{ id: 4095 }] } }), /1 to 4094/],
  ["a VLAN name that is too long", hosts({ network: { vlans: [{ id: 100, name: "enabcm6e4ei0.100" }] } }), /up to 15/],
  [
    "a VLAN with a larger MTU than its parent",
    hosts({ network: { vlans: [{ id: 5, mtu: 9000 }] } }),
    /mtu: 9000 on end0/,
  ],
  ["two nodes of one name", second({ name: "pi-1" }), /"pi-1" is given twice/],
  ["two nodes at one address", second({ privateIpv4: "10.0.0.11" }), /"10\.0\.0\.11" is given twice/],
  ["one window for all", { ...second({}), ...hosts({ updates: sunday("03:00") }) }, /could reboot together/],
  [
    "windows that meet over the week's end",
    {
      nodes: [
        { ...FIRST, updates: sunday("23:50") },
        { name: "b", privateIpv4: "10.0.0.12", updates: { kind: "window", day: "Mon", start: "00:05" } },
      ],
    },
    /could reboot together/,
  ],
  [
    "FleetLock on Flatcar",
    hosts({ os: "flatcar", updates: { kind: "fleet-lock", url: "http://a/" } }),
    /no FleetLock client/,
  ],
  ["no controller", node({ role: "worker" }), /No enabled node is a controller/],
  ["no worker", node({ role: "controller" }), /can run pods/],
  ["two controllers", { nodes: controllers(2) }, /allowEvenControllers/],
  ["labels on a pure controller", second({ role: "controller", labels: { a: "b" } }), /no Kubernetes node/],
  ["a label with shell in it", node({ labels: { a: "b; id" } }), /labels\["a"\]/],
  ["resetting a disabled node", second({ reset: true, disabled: true }), /never touched/],
  [
    "three controllers with balancing switched off",
    { nodes: controllers(3), k0sConfig: { network: { nodeLocalLoadBalancing: { enabled: false } } } },
    /3 controllers need load balancing/,
  ],
  [
    "a virtual IP that a node has",
    { loadBalancing: { kind: "virtual-ip", address: "10.0.0.11/24" } },
    /belongs to "pi-1"/,
  ],
  ["a virtual IP elsewhere", { loadBalancing: { kind: "virtual-ip", address: "10.0.1.10/24" } }, /not in the subnet/],
  ["pods in the nodes' range", { podCidrs: ["10.0.0.0/16"] }, /overlaps an address of "pi-1"/],
  [
    "dual stack with no IPv6 address",
    { podCidrs: ["10.244.0.0/16", "fd00::/56"], serviceCidrs: ["10.96.0.0/12", "fd01::/108"] },
    /no privateIpv6/,
  ],
  ["a whole ClusterConfig", { k0sConfig: { spec: {} } }, /inside its spec/],
  ["a CNI in k0sConfig", { k0sConfig: { network: { provider: "custom" } } }, /set by cni/],
  ["workers of two architectures", second({ hardware: "x86", network: { interface: "eno1" } }), /Set architecture/],
  ["a Kubernetes version", { version: "1.34.3" }, /a k0s release/],
];

describe("a bare-metal cluster", () => {
  test.each(CASES)("refuses %s", (_, props, message) => {
    expect(() => synthCluster(props)).toThrow(message);
  });

  test("reports the errors of all nodes together", () => {
    expect(() => synthCluster({ nodes: controllers(3), hosts: { hardware: "x86" } })).toThrow(/3 errors/);
  });

  test("refuses remote runs, whose workers have no k0sctl", () => {
    const backend = { kind: "cloud", organization: "acme", remoteRuns: true } as const;
    expect(() => new Project().synth((app) => new K0sCluster(new Stack(app, "a", { backend }), "edge", BASE))).toThrow(
      /remoteRuns: false/,
    );
  });

  test("refuses a namesake, which would share its folder", () => {
    const twice = () =>
      new Project().synth((app) =>
        ["a", "b"].map((id) => new K0sCluster(new Stack(app, id, { backend: BACKEND }), "edge", BASE)),
      );
    expect(twice).toThrow(/also named "edge"/);
  });

  test("synthesizes the same bytes in any folder", () => {
    const text = () =>
      readFileSync(join(synthCluster({ booted: true }).project.stack("cluster").directory, "cdk.tf.json"), "utf8");
    expect(text()).toBe(text());
  });
});
