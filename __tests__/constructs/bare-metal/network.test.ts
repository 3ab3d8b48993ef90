import { basename, join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import type { HostNetwork, K0sNode } from "keelson/bare-metal";
import { type DebianPackages, hasApt } from "../../support/debian";
import { describeWith, needs, testWith } from "../../support/requirements";
import { output, run, succeeded } from "../../support/run";
import { scratchDirectory } from "../../support/scratch";
import { FIRST, hostTools, synthCluster } from "./fixtures";

const shared: HostNetwork = {
  gateways: ["10.0.0.1", "2001:db8::1"],
  nameServers: ["10.0.0.2", "2001:db8::2"],
  searchDomains: ["example.com", "example.org"],
  vlans: [{ id: 100 }, { id: 20, parent: "eth1", mtu: 1400 }],
};
const staticNetwork = (host: number): HostNetwork => ({
  addresses: [`10.0.0.${host}/24`, `2001:db8::${host}/64`],
  mtu: 9000,
  interfaces: [{ name: "eth2" }],
  vlans: [{ id: 20, addresses: [`10.20.0.${host}/24`], slaac: false }],
});
const nodes: K0sNode[] = [
  { ...FIRST, network: staticNetwork(11) },
  { name: "leased", privateIpv4: "10.0.0.12" },
  { name: "flat", os: "flatcar", network: staticNetwork(13) },
  {
    name: "flat-leased",
    os: "flatcar",
    hardware: "x86",
    privateIpv4: "10.0.0.14",
    disabled: true,
    network: { interface: "enp1s0" },
  },
];

/** `section.key=value`, for each line. */
function entries(text: string): string[] {
  let section = "";
  return text.split("\n").flatMap((line) => {
    if (line.startsWith("[")) section = line.slice(1, -1);
    return line.includes("=") ? `${section}.${line}` : [];
  });
}

interface Observed {
  readonly addresses: { ifname: string; mtu: number; addr_info: { local: string; scope: string }[] }[];
  readonly ipv4: { dst: string; dev: string; gateway?: string }[];
  readonly ipv6: Observed["ipv4"];
}

describeWith([needs.that(hasApt(), "apt-get is missing")], "host networking", () => {
  let debian: DebianPackages;
  let built: ReturnType<typeof synthCluster>;
  const filesIn = (node: string, folder: string) =>
    Object.fromEntries(
      Object.entries(built.filesOf(node))
        .filter(([path]) => path.includes(folder))
        .map(([path, text]) => [basename(path), text]),
    );

  beforeAll(async () => {
    debian = await hostTools();
    built = synthCluster({ hosts: { network: shared }, nodes });
  });

  /** The entries that nmcli keeps. It writes a gateway after the first address. */
  async function keptByNmcli(keyfile: string): Promise<string[]> {
    const kept = await output(["nmcli", "--offline", "connection", "modify", "connection.autoconnect", "yes"], {
      env: debian.env,
      input: keyfile,
    });
    return entries(kept.replace(/^(address1=.*),(.*)$/gm, "$1\ngateway=$2"));
  }

  test.each(["pi-1", "leased"])("nmcli drops nothing from the keyfiles of %s", async (node) => {
    const keyfiles = Object.values(filesIn(node, "system-connections"));
    expect(keyfiles.length).toBeGreaterThan(3);
    for (const keyfile of keyfiles)
      expect(await keptByNmcli(keyfile)).toEqual(expect.arrayContaining(entries(keyfile)));
  });

  test("that comparison notices a value that nmcli drops", async () => {
    const keyfile = filesIn("pi-1", "system-connections")["end0.nmconnection"]?.replace("mtu=9000", "mtu=large") ?? "";
    expect(await keptByNmcli(keyfile)).not.toContain("ethernet.mtu=large");
  });

  test("on CoreOS a VLAN on a second interface is attached to it, and takes no default route", async () => {
    const keyfiles = filesIn("leased", "system-connections");
    const kept = (name: string) => keptByNmcli(keyfiles[`${name}.nmconnection`] ?? "");
    const noDefault = ["ipv4.never-default=true", "ipv6.never-default=true"];
    expect(await kept("vlan20")).toEqual(expect.arrayContaining(["vlan.parent=eth1", "vlan.id=20", ...noDefault]));
    expect(await kept("vlan100")).toEqual(expect.arrayContaining(["vlan.parent=end0", ...noDefault]));
    expect(await kept("eth1")).toEqual(expect.arrayContaining(["ipv4.method=disabled", "ipv6.method=disabled"]));
    expect((await kept("end0")).filter((entry) => /never-default|gateway/.test(entry))).toEqual([]);
  });

  test("on Flatcar a VLAN is attached to its parent, under a name that the kernel accepts", () => {
    const files = filesIn("flat", "/network/");
    const vlansOf = (name: string) =>
      entries(files[`10-${name}.network`] ?? "").filter((entry) => entry.includes("VLAN="));
    expect([vlansOf("enabcm6e4ei0"), vlansOf("eth1")]).toEqual([["Network.VLAN=vlan100"], ["Network.VLAN=vlan20"]]);
    expect(entries(files["10-vlan20.netdev"] ?? "")).toEqual(["NetDev.Name=vlan20", "NetDev.Kind=vlan", "VLAN.Id=20"]);
  });

  async function runNetworkd(files: Record<string, string>, interfaces: string[], waitFor: string) {
    const folder = scratchDirectory(
      "networkd",
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`host/${name}`, text])),
    );
    const isolated = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
    const env = { ...debian.env, NETWORKD: join(debian.root, "lib/systemd/systemd-networkd"), WAIT_FOR: waitFor };
    const lab = ["bash", join(__dirname, "networkd-lab.sh"), join(folder, "host"), ...interfaces];
    const { stdout, stderr } = succeeded(await run([...isolated, ...lab], { env }), "systemd-networkd");
    const observed: Observed = JSON.parse(stdout);
    const link = (name: string) => observed.addresses.find(({ ifname }) => ifname === name);
    const defaults = (family: "ipv4" | "ipv6") => observed[family].filter(({ dst }) => dst === "default");
    return {
      complaints: stderr.split("\n").filter((line) => line.startsWith("/etc/systemd/network")),
      addresses: (name: string) =>
        link(name)
          ?.addr_info.filter(({ scope }) => scope === "global")
          .map(({ local }) => local),
      mtu: (name: string) => link(name)?.mtu,
      defaultRoutes: [...defaults("ipv4"), ...defaults("ipv6")],
    };
  }

  testWith([needs.root()], "systemd-networkd parses every line, and would complain of a misspelt one", async () => {
    const files = { ...filesIn("flat", "/network/"), ...filesIn("flat-leased", "/network/") };
    const { complaints } = await runNetworkd(
      { ...files, "typo.network": "[Match]\nName=x\n[Network]\nDCHP=no\n" },
      [],
      "",
    );
    expect(complaints).toEqual([expect.stringMatching(/typo\.network:4: Unknown key/)]);
  });

  /** Few test kernels have 802.1Q, so each VLAN's own file configures a plain interface of its name. */
  const withoutTagging = (node: string) =>
    Object.fromEntries(
      Object.entries(filesIn(node, "/network/"))
        .filter(([name]) => name.endsWith(".network"))
        .map(([name, text]) => [name, text.replace(/^VLAN=.*\n/gm, "")]),
    );

  testWith(
    [needs.root()],
    "static addresses apply, and VLANs and other interfaces refuse the default routes on offer",
    async () => {
      const interfaces = ["enabcm6e4ei0", "vlan100", "eth2", "vlan20", "eth1", "eth9"];
      const host = await runNetworkd(
        withoutTagging("flat"),
        interfaces,
        "172.20.2. fd20:2: 172.20.3. fd20:3: 2001:db8::13",
      );
      expect([host.addresses("enabcm6e4ei0"), host.mtu("enabcm6e4ei0")]).toEqual([["10.0.0.13", "2001:db8::13"], 9000]);
      expect([host.addresses("vlan20"), host.mtu("vlan20")]).toEqual([["10.20.0.13"], 1400]);
      expect(host.addresses("vlan100")).toEqual([
        expect.stringMatching(/^172\.20\.2\./),
        expect.stringMatching(/^fd20:2:/),
      ]);
      expect([host.addresses("eth1"), host.addresses("eth9")]).toEqual([[], []]);
      expect(host.defaultRoutes).toMatchObject([
        { dev: "enabcm6e4ei0", gateway: "10.0.0.1" },
        { dev: "enabcm6e4ei0", gateway: "2001:db8::1" },
      ]);
    },
  );

  testWith([needs.root()], "with DHCP and SLAAC, only the main interface takes default routes", async () => {
    const host = await runNetworkd(
      withoutTagging("flat-leased"),
      ["enp1s0", "vlan100"],
      "172.20.1. fd20:1: 172.20.2. fd20:2:",
    );
    expect(host.defaultRoutes).toMatchObject([{ dev: "enp1s0", gateway: "172.20.1.1" }, { dev: "enp1s0" }]);
  });
});
