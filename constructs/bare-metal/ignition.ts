import { posix } from "node:path";
import { checkDistinct, checkPattern } from "../terraform/checks";
import { InputError } from "../terraform/errors";
import { unlessEmpty } from "../terraform/plain-data";
import { mergeBy } from "./checks";
import type { DeferredTexts } from "./deferred-text";
import type { HostDirectory, HostFile, HostLink, HostSettings } from "./host-settings";
import { ignitionDisk, ignitionFilesystem, mountUnit } from "./ignition-disks";
import { ignitionUnit } from "./ignition-units";
import { checkAccountName, ignitionUsers } from "./ignition-users";
import type { Machine } from "./machine";
import type { OperatingSystem } from "./operating-systems";
import { DECIMAL_MODES } from "../terraform/formats/object-types";

/** Ignition holds the whole config in the memory of the initramfs. */
const FILE_LIMIT_MIB = 16;
/** Valid as numbers, but far likelier meant as octal. Larger ones, such as 644, are out of range anyway. */
const DECIMAL_TYPOS = [...DECIMAL_MODES, 500];

type PathEntry = { readonly path: string } & (
  { readonly file: HostFile } | { readonly directory: HostDirectory } | { readonly link: HostLink }
);

function checkPath(os: OperatingSystem, path: string): void {
  if (!/^\/\P{Cc}*[^/\s\\]$/u.test(path) || posix.normalize(path) !== path) {
    throw new InputError(`The path ${JSON.stringify(path)} is not valid. Use a plain absolute one, such as /etc/motd.`);
  }
  if (os.readOnly.test(path)) {
    throw new InputError(`${path} is read-only on ${os.title}. Use a path under /etc, /var or /opt.`);
  }
}

function ownership({ path, mode, user, group }: HostDirectory, defaultMode: number) {
  if (mode !== undefined && (!Number.isInteger(mode) || mode < 0 || mode > 0o777 || DECIMAL_TYPOS.includes(mode))) {
    const meant = /^[0-7]{3}$/.test(String(mode)) ? `Did you mean 0o${mode}?` : "Use an octal number up to 0o777.";
    throw new InputError(`The mode of ${path} is the decimal number ${mode}. ${meant}`);
  }
  const account = (name: string | undefined) =>
    name === undefined ? undefined : { name: checkAccountName(`The owner of ${path}`, name) };
  return { path, mode: mode ?? defaultMode, user: account(user), group: account(group) };
}

function contentsOf(file: HostFile, defer: (text: string) => string | undefined) {
  if ("url" in file) {
    const source = checkPattern(
      `The url of ${file.path}`,
      file.url,
      /^https?:\/\/[^\s/@]+(\/\S*)?$/,
      "an http or https URL with no login",
    );
    const hash = checkPattern(`The sha256 of ${file.path}`, file.sha256, /^[0-9a-f]{64}$/i, "64 hexadecimal digits");
    return { source, verification: { hash: `sha256-${hash.toLowerCase()}` } };
  }
  const { content } = file;
  if (Buffer.byteLength(content) > FILE_LIMIT_MIB * 2 ** 20) {
    throw new InputError(`${file.path} has more than ${FILE_LIMIT_MIB} MiB. Serve it, and give its url and sha256.`);
  }
  const deferred = typeof content === "string" ? defer(content) : undefined;
  return { source: deferred ?? `data:;base64,${Buffer.from(content).toString("base64")}` };
}

function linkOf({ path, target, hard }: HostLink) {
  return { path, target: checkPattern(`The target of ${path}`, target, /./, "a path"), hard, overwrite: true };
}

function pathEntries({ files = [], directories = [], links = [] }: HostSettings): PathEntry[] {
  return [
    ...files.map((file) => ({ path: file.path, file })),
    ...directories.map((directory) => ({ path: directory.path, directory })),
    ...links.map((link) => ({ path: link.path, link })),
  ];
}

function generatedFiles(machine: Machine, modules: readonly string[]): HostFile[] {
  const moduleLines = modules.map((name) => `${checkPattern("kernelModules", name, /^[\w-]+$/, "a module's name")}\n`);
  return [
    { path: "/etc/hostname", content: `${machine.name}\n` },
    ...machine.os.networkFiles(machine.links),
    machine.os.updatesFile(machine.updates),
    ...(modules.length > 0 ? [{ path: "/etc/modules-load.d/keelson.conf", content: moduleLines.join("") }] : []),
  ];
}

function checkNoClash(entries: readonly PathEntry[], generated: readonly string[]): void {
  const leaves = new Set(entries.filter((entry) => !("directory" in entry)).map(({ path }) => path));
  for (const { path } of entries) {
    if (generated.includes(path)) {
      throw new InputError(`${path} is made from the name, network, updates, kernelModules or units. Set it there.`);
    }
  }
  for (const path of [...entries.map((entry) => entry.path), ...generated]) {
    for (let parent = posix.dirname(path); parent !== "/"; parent = posix.dirname(parent)) {
      if (leaves.has(parent)) throw new InputError(`${path} is inside the file or link ${parent}. Move one of them.`);
    }
  }
}

/** The Ignition 3.3 config of a machine, as the text of its file. */
export function ignitionConfig(
  machine: Machine,
  sshKeys: readonly string[],
  shared: HostSettings,
  own: HostSettings,
  deferred: DeferredTexts,
): string {
  const { os, name } = machine;
  const union = (list: "kernelModules" | "kernelArguments") => [
    ...new Set([...(shared[list] ?? []), ...(own[list] ?? [])]),
  ];

  const filesystems = mergeBy("The filesystem on", ({ device }) => device, shared.filesystems, own.filesystems);
  const mounts = filesystems.flatMap(({ path, ...filesystem }) => {
    if (path === undefined) return [];
    if (!os.mountable.test(path)) throw new InputError(`${os.title} cannot mount at ${path}. Use a path under /var.`);
    checkPath(os, path);
    return mountUnit(filesystem, path);
  });
  const units = [...mounts, ...mergeBy("The unit", (unit) => unit.name, shared.units, own.units)].map((unit) =>
    ignitionUnit(unit, (prop, text) => deferred.placeholder([name, prop], text, "json")),
  );
  checkDistinct(
    "The unit or mount",
    units.map((unit) => unit.name),
  );
  const unitPaths = units.flatMap((unit) => [
    ...(unit.contents !== undefined || unit.mask ? [unit.name] : []),
    ...(unit.dropins ?? []).map((dropin) => `${unit.name}.d/${dropin.name}`),
  ]);

  const entries = mergeBy("The path", ({ path }) => path, pathEntries(shared), pathEntries(own));
  const generated = generatedFiles(machine, union("kernelModules"));
  for (const { path } of entries) checkPath(os, path);
  checkNoClash(entries, [
    ...generated.map(({ path }) => path),
    ...unitPaths.map((unit) => `/etc/systemd/system/${unit}`),
  ]);

  // Without `overwrite`, a path that the image already has stops the boot.
  const files = [...generated, ...entries.flatMap((entry) => ("file" in entry ? entry.file : []))].map((file) => ({
    ...ownership(file, 0o644),
    overwrite: true,
    contents: contentsOf(file, (text) => deferred.placeholder([name, file.path], text, "data-url")),
  }));
  const links = entries.flatMap((entry) => ("link" in entry ? linkOf(entry.link) : []));
  const directories = entries.flatMap((entry) => ("directory" in entry ? ownership(entry.directory, 0o755) : []));
  const config = {
    ignition: { version: "3.3.0" },
    kernelArguments: union("kernelArguments").length > 0 ? { shouldExist: union("kernelArguments") } : undefined,
    passwd: { users: ignitionUsers(sshKeys, shared, own) },
    storage: {
      disks: unlessEmpty(mergeBy("The disk", ({ device }) => device, shared.disks, own.disks).map(ignitionDisk)),
      filesystems: unlessEmpty(filesystems.map(ignitionFilesystem)),
      directories: unlessEmpty(directories),
      files,
      links: unlessEmpty(links),
    },
    systemd: units.length > 0 ? { units } : undefined,
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}
