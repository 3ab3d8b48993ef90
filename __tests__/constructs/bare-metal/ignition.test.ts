import { chmodSync, mkdtempSync, readFileSync, readlinkSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import Ajv from "ajv";
import fc from "fast-check";
import type { HostSettings, K0sNode } from "keelson/bare-metal";
import { escapeUnitPath } from "../../../constructs/bare-metal/ignition-units";
import { type DebianPackages, hasApt } from "../../support/debian";
import { describeWith, needs, referencePath, testWith } from "../../support/requirements";
import { output, run } from "../../support/run";
import { scratchDirectory, writeFiles } from "../../support/scratch";
import { controllers, FIRST, hostTools, keyOf, synthCluster } from "./fixtures";

const AWKWARD = '${HOME} %{http_code} $${x} `id` "quoted" e\u0301 \\n\r\n';
const BYTES = Uint8Array.from([0, 255, 128, 10]);
const service = (command: string) =>
  `[Service]\nType=oneshot\nExecStart=${command}\n\n[Install]\nWantedBy=multi-user.target\n`;

const hosts: HostSettings = {
  users: [{ name: "ops", sshKeys: [keyOf("ops")], groups: ["sudo"], uid: 1500 }],
  kernelModules: ["rbd"],
  kernelArguments: ["mitigations=auto"],
  directories: [{ path: "/var/lib/site", mode: 0o750, user: "ops" }],
  files: [
    { path: "/etc/motd", content: "from the cluster\n" },
    { path: "/etc/issue", content: AWKWARD },
    { path: "/opt/bin/blob", content: BYTES, mode: 0o755 },
    { path: "/etc/empty", content: "" },
  ],
  links: [{ path: "/etc/localtime", target: "../usr/share/zoneinfo/UTC" }],
  units: [
    { name: "hello.service", content: service("/bin/echo cluster") },
    // As Windows saves it.
    { name: "saved.service", content: `\uFEFF${service("/bin/echo ${HOME} $$ %H").replaceAll("\n", "\r\n")}` },
    { name: "docker.service", mask: true },
    {
      name: "sshd.service",
      dropins: { "10-nice.conf": "# Politely\n[Service]\nNice=5\nEnvironment=A=1 \\\n  quiet\n" },
    },
  ],
};
const own: HostSettings = {
  kernelModules: ["rbd", "nbd"],
  files: [{ path: "/etc/motd", content: "from the node\n", mode: 0o600 }],
  units: [{ name: "hello.service", content: service("/bin/echo node") }],
};
const withDisks: HostSettings = {
  disks: [{ device: "/dev/sda", partitions: [{ label: "one", sizeMiB: 1024 }, { label: "rest" }] }],
  filesystems: [
    { device: "/dev/disk/by-partlabel/one", format: "xfs", path: "/var/lib/my data-50%", mountOptions: ["noatime"] },
  ],
  files: [{ path: "/opt/bin/tool", url: "https://example.com/tool", sha256: "ab".repeat(32) }],
};
const nodes: K0sNode[] = [
  { ...FIRST, ...own },
  { name: "flat", os: "flatcar", privateIpv4: "10.0.0.12", ...own },
  { name: "disks", privateIpv4: "10.0.0.13", updates: { kind: "fleet-lock", url: "http://10.96.0.15/" }, ...withDisks },
  { name: "spare", os: "flatcar", privateIpv4: "10.0.0.14", updates: { kind: "off" }, disabled: true, ...withDisks },
];

describeWith([needs.that(hasApt(), "apt-get is missing")], "Ignition configs", () => {
  let debian: DebianPackages;
  let built: ReturnType<typeof synthCluster>;

  const roots: string[] = [];

  afterAll(() => roots.forEach((root) => rmSync(root, { recursive: true })));

  beforeAll(async () => {
    debian = await hostTools();
    built = synthCluster({ hosts, nodes, sshKeys: [`\uFEFF# laptops\r\n${keyOf("one")}\r\n\r\n${keyOf("two")}\r\n`] });
  });

  /** What Ignition's `files` stage makes of a small stand-in for the OS image. */
  async function provision(node: string): Promise<string> {
    // Not a scratch folder: Ignition writes a user's keys as that user, who must be able to enter it.
    const root = mkdtempSync(join(tmpdir(), "keelson-root-"));
    roots.push(root);
    chmodSync(root, 0o755);
    writeFiles(root, {
      "etc/passwd": "root:x:0:0::/root:/bin/sh\n",
      "etc/group": "root:x:0:\nsudo:x:27:\n",
      "etc/shadow": "",
      "etc/gshadow": "",
      "etc/selinux/config": "SELINUXTYPE=targeted\n",
      "etc/motd": "from the image\n",
      "etc/hostname": "localhost\n",
      "etc/localtime": "from the image\n",
      "home/.keep": "",
    });
    const work = scratchDirectory("ignition", { setfiles: "#!/bin/sh\ncat >/dev/null\n" });
    chmodSync(join(work, "setfiles"), 0o755);
    const env = { ...debian.env, PATH: `${work}:${debian.env.PATH}`, IGNITION_CONFIG_FILE: built.path(`${node}.ign`) };
    const ignition = join(debian.root, "usr/lib/dracut/modules.d/30ignition/ignition");
    for (const stage of ["fetch-offline", "files"]) {
      const state = [`-config-cache=${work}/config`, `-state-file=${work}/state`, `-neednet=${work}/neednet`];
      await output([ignition, "-platform=file", `-stage=${stage}`, `-root=${root}`, "-log-to-stdout", ...state], {
        env,
      });
    }
    return root;
  }

  test.each(nodes.map(({ name }) => name))("ignition-validate accepts %s with no warning", async (name) => {
    const result = await run(["ignition-validate", built.path(`${name}.ign`)], { env: debian.env });
    expect(result).toMatchObject({ status: 0, output: "" });
  });

  testWith([needs.reference()], "they match the published schema", () => {
    const { $schema: _draft, ...schema } = JSON.parse(readFileSync(referencePath("schemas/ignition-3.3.json"), "utf8"));
    const validate = new Ajv({ strict: false }).compile(schema);
    for (const { name } of nodes) expect(validate(JSON.parse(built.text(`${name}.ign`))) || validate.errors).toBe(true);
  });

  for (const name of ["pi-1", "flat"]) {
    testWith(
      [needs.root()],
      `Ignition writes the tree of ${name}, with the node's entries over the cluster's and the image's`,
      async () => {
        const root = await provision(name);
        const read = (path: string) => readFileSync(join(root, path), "utf8");
        const mode = (path: string) => statSync(join(root, path)).mode & 0o7777;
        expect(read("etc/hostname")).toBe(`${name}\n`);
        expect([read("etc/motd"), mode("etc/motd")]).toEqual(["from the node\n", 0o600]);
        expect([read("etc/issue"), mode("etc/issue"), read("etc/empty")]).toEqual([AWKWARD, 0o644, ""]);
        expect([[...readFileSync(join(root, "opt/bin/blob"))], mode("opt/bin/blob")]).toEqual([[...BYTES], 0o755]);
        expect([statSync(join(root, "var/lib/site")).uid, mode("var/lib/site")]).toEqual([1500, 0o750]);
        expect(readlinkSync(join(root, "etc/localtime"))).toBe("../usr/share/zoneinfo/UTC");
        expect(read("etc/modules-load.d/keelson.conf")).toBe("rbd\nnbd\n");
        expect(read("home/core/.ssh/authorized_keys.d/ignition")).toBe(`${keyOf("one")}\n${keyOf("two")}\n`);
        expect(read("home/ops/.ssh/authorized_keys.d/ignition")).toBe(`${keyOf("ops")}\n`);
        expect(read("etc/group")).toContain("sudo:x:27:ops");
        expect(read("etc/systemd/system/hello.service")).toBe(service("/bin/echo node"));
        expect(read("etc/systemd/system/saved.service")).toBe(service("/bin/echo ${HOME} $$ %H"));
        expect(read("etc/systemd/system/sshd.service.d/10-nice.conf")).toContain("Nice=5");
        expect(readlinkSync(join(root, "etc/systemd/system/docker.service"))).toBe("/dev/null");
        expect(read("etc/systemd/system-preset/20-ignition.preset").trim().split("\n").toSorted()).toEqual([
          "enable hello.service",
          "enable saved.service",
        ]);
        const network =
          name === "flat"
            ? "etc/systemd/network/10-enabcm6e4ei0.network"
            : "etc/NetworkManager/system-connections/end0.nmconnection";
        expect(mode(network)).toBe(name === "flat" ? 0o644 : 0o600);
      },
    );
  }

  test("systemd accepts every unit, and would not accept a misspelt one", async () => {
    const { units } = JSON.parse(built.text("disks.ign")).systemd as { units: { name: string; contents?: string }[] };
    const files = Object.fromEntries(units.flatMap(({ name, contents }) => (contents ? [[name, contents]] : [])));
    expect(Object.keys(files)).toContain("var-lib-my\\x20data\\x2d50\\x25.mount");
    const folder = scratchDirectory("units", files);
    const verify = (...names: string[]) =>
      run(["systemd-analyze", "verify", "--recursive-errors=no", ...names.map((name) => join(folder, name))], {
        env: debian.env,
      });
    expect(await verify(...Object.keys(files))).toMatchObject({ status: 0, output: "" });
    writeFiles(folder, { "typo.service": "[Service]\nExecStart=/bin/true\nNise=5\n" });
    expect((await verify("typo.service")).status).toBe(1);
  });

  test("a mount unit is named as systemd-escape names it", async () => {
    const segment = fc
      .string({ unit: fc.constantFrom(..."ab.-_:\\ %é𝄞"), minLength: 1 })
      .filter((text) => !/^\.\.?$/.test(text));
    const paths = fc
      .sample(fc.array(segment, { minLength: 1, maxLength: 3 }), { seed: 6, numRuns: 200 })
      .map((parts) => `/${parts.join("/")}`);
    const env = debian.env;
    expect(paths.map(escapeUnitPath).join(" ")).toBe(
      (await output(["systemd-escape", "--path", ...paths], { env })).trim(),
    );
  });

  test("nothing is wiped unless asked for", () => {
    const { storage } = JSON.parse(built.text("disks.ign"));
    expect([storage.disks[0].wipeTable, storage.filesystems[0].wipeFilesystem]).toEqual([false, false]);
  });
});

describe("OS updates", () => {
  test("nodes do not reboot together, in a whole /24 and across both operating systems", () => {
    const workers = Array.from({ length: 240 }, (_, index): K0sNode => ({
      name: `worker-${index}`,
      os: index % 2 ? "flatcar" : "coreos",
      privateIpv4: `10.0.0.${12 + index}`,
    }));
    const { filesOf } = synthCluster({ nodes: [FIRST, ...workers] });
    const starts = workers.map(({ name }) => {
      const files = filesOf(name);
      const text = files["/etc/flatcar/update.conf"] ?? files["/etc/zincati/config.d/55-updates.toml"] ?? "";
      expect(text).toMatch(/strategy = "periodic"[^]*length_minutes = 20\n|REBOOT_STRATEGY=reboot[^]*LENGTH=20m\n/);
      return /"(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[^]*(\d\d:[03]0)"/.exec(text)?.slice(1).join(" ");
    });
    expect(starts).not.toContain(undefined);
    expect(new Set(starts).size).toBe(workers.length);
  });

  test("other strategies reach Zincati and locksmith", () => {
    const { filesOf } = synthCluster({ nodes });
    expect(filesOf("disks")["/etc/zincati/config.d/55-updates.toml"]).toBe(
      '[updates]\nstrategy = "fleet_lock"\n\n[updates.fleet_lock]\nbase_url = "http://10.96.0.15/"\n',
    );
    expect(filesOf("spare")["/etc/flatcar/update.conf"]).toBe("SERVER=disabled\nREBOOT_STRATEGY=off\n");
  });
});

describe("what needs a node reprovisioned", () => {
  const hashes = (list: K0sNode[]) => {
    const { machines } = synthCluster({ nodes: list })
      .project.stack("cluster")
      .json<{ machines: { name: string; ignitionHash: string }[] }>("keelson.json");
    return Object.fromEntries(machines.map(({ name, ignitionHash }) => [name, ignitionHash]));
  };
  const worker: K0sNode = { name: "pi-9", privateIpv4: "10.0.0.19" };

  test("a change of its own settings does, and of no other node", () => {
    const [before, after] = [hashes([FIRST, worker]), hashes([FIRST, { ...worker, kernelModules: ["rbd"] }])];
    expect(after["pi-1"]).toBe(before["pi-1"]);
    expect(after["pi-9"]).not.toBe(before["pi-9"]);
  });

  test("its role, labels, being disabled, and other nodes do not, so its host name stays too", () => {
    const before = hashes([FIRST, worker])["pi-9"];
    expect(hashes([{ ...worker, role: "controller+worker", labels: { a: "b" } }, ...controllers(2)])["pi-9"]).toBe(
      before,
    );
    expect(hashes([FIRST, { ...worker, disabled: true }])["pi-9"]).toBe(before);
  });
});
