import { checkChoice, checkDistinct, checkPattern } from "../terraform/checks";
import { InputError, requireInteger } from "../terraform/errors";
import { unlessEmpty } from "../terraform/plain-data";
import type { HostDisk, HostFilesystem, HostPartition, HostUnit } from "./host-settings";
import { escapeUnitPath } from "./ignition-units";
import { ini } from "./ini";

const LABEL_LENGTHS = { ext4: 16, xfs: 12, btrfs: 255, vfat: 11 };

function checkDevice(prop: string, device: string): string {
  return checkPattern(prop, device, /^\/dev(\/(?!\.)[!-.0-~]+)+$/, "a device, such as /dev/disk/by-id/nvme-acme_1");
}

function checkLabel(prop: string, label: string, length: number): string {
  return checkPattern(
    prop,
    label,
    new RegExp(`^[\\w.-]{1,${length}}$`),
    `up to ${length} letters, digits, "_", "." and "-"`,
  );
}

function checkPartitions(device: string, partitions: readonly HostPartition[]): void {
  for (const { label, number, sizeMiB, startMiB, resize } of partitions) {
    const prop = `The partition ${checkLabel(`A partition label of ${device}`, label, 36)} of ${device}`;
    requireInteger(`${prop}: number`, number, 1, 128);
    requireInteger(`${prop}: sizeMiB`, sizeMiB, 1);
    requireInteger(`${prop}: startMiB`, startMiB, 1);
    if (resize && number === undefined) throw new InputError(`${prop} is to be resized. Give its number.`);
  }
  checkDistinct(
    `On ${device}, the label`,
    partitions.map(({ label }) => label),
  );
  checkDistinct(
    `On ${device}, the number`,
    partitions.flatMap(({ number }) => number?.toString() ?? []),
  );
  const placed = partitions
    .flatMap(({ label, startMiB, sizeMiB = 1 }) => (startMiB ? { label, startMiB, endMiB: startMiB + sizeMiB } : []))
    .toSorted((a, b) => a.startMiB - b.startMiB);
  const clash = placed.find(({ startMiB }, index) => startMiB < (placed[index - 1]?.endMiB ?? 0));
  if (clash) throw new InputError(`The partition ${clash.label} of ${device} starts inside another. Move it.`);
}

export function ignitionDisk({ device, wipeTable = false, partitions = [] }: HostDisk) {
  checkPartitions(checkDevice("A disk's device", device), partitions);
  const entries = partitions.map(({ label, number, sizeMiB, startMiB, resize }) => ({
    label,
    number,
    sizeMiB,
    startMiB,
    resize,
  }));
  return { device, wipeTable, partitions: unlessEmpty(entries) };
}

export function ignitionFilesystem({
  device,
  format,
  path,
  label,
  mountOptions = [],
  wipeFilesystem = false,
}: HostFilesystem) {
  const prop = `The filesystem on ${checkDevice("A filesystem's device", device)}`;
  checkChoice(`${prop}: format`, format, ["ext4", "xfs", "btrfs", "vfat"]);
  if (label !== undefined) checkLabel(`${prop}: label`, label, LABEL_LENGTHS[format]);
  for (const option of mountOptions)
    checkPattern(`${prop}: a mount option`, option, /^[!-[\]-~]+$/, "no spaces or backslashes");
  return { device, format, path, label, mountOptions: unlessEmpty(mountOptions), wipeFilesystem };
}

/** Ignition mounts a filesystem only while it writes files. This unit mounts it at every boot. */
export function mountUnit({ device, format, mountOptions = [] }: HostFilesystem, path: string): HostUnit {
  const withoutSpecifiers = (text: string) => text.replaceAll("%", "%%");
  const check = `systemd-fsck@${escapeUnitPath(device)}.service`;
  return {
    name: `${escapeUnitPath(path)}.mount`,
    content: ini({
      Unit: { Requires: check, After: check },
      Mount: {
        What: withoutSpecifiers(device),
        Where: withoutSpecifiers(path),
        Type: format,
        Options: withoutSpecifiers(mountOptions.join(",")) || undefined,
      },
      Install: { RequiredBy: "local-fs.target" },
    }),
  };
}
