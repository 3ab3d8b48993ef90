import type { Link } from "./host-network";
import type { HostFile, HostSettings } from "./host-settings";
import { networkManagerFiles } from "./network-manager";
import { networkdFiles } from "./networkd";
import { locksmithFile, type ResolvedUpdates, zincatiFile } from "./updates";

/** All that differs between the operating systems. */
export interface OperatingSystem {
  readonly title: string;
  readonly raspberryPiInterface: string;
  /** Where k0sctl installs k0s. */
  readonly k0sPath: string;
  readonly readOnly: RegExp;
  /** Where a filesystem can be mounted. systemd refuses a path through a link, such as CoreOS's /mnt. */
  readonly mountable: RegExp;
  networkFiles(links: readonly Link[]): HostFile[];
  updatesFile(updates: ResolvedUpdates): HostFile;
}

export const OPERATING_SYSTEMS: Record<NonNullable<HostSettings["os"]>, OperatingSystem> = {
  coreos: {
    title: "Fedora CoreOS",
    raspberryPiInterface: "end0",
    k0sPath: "/usr/local/bin/k0s",
    readOnly: /^\/(?!(etc|var|home|root|opt|srv|mnt|boot|usr\/local)(\/|$))/,
    mountable: /^\/(var$|var\/|etc\/)/,
    networkFiles: networkManagerFiles,
    updatesFile: zincatiFile,
  },
  flatcar: {
    title: "Flatcar",
    raspberryPiInterface: "enabcm6e4ei0",
    k0sPath: "/opt/bin/k0s",
    readOnly: /^\/(usr|bin|sbin|lib|lib64)(\/|$)/,
    mountable: /^\/./,
    networkFiles: networkdFiles,
    updatesFile: locksmithFile,
  },
};
