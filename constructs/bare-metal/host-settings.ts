export interface HostUser {
  /** The login name. */
  readonly name: string;
  /** Public keys. @default none */
  readonly sshKeys?: readonly string[];
  /** Groups that exist in the image, such as `sudo`. @default none */
  readonly groups?: readonly string[];
  /** @default the next free one */
  readonly uid?: number;
  /** @default the image's */
  readonly shell?: string;
  /** @default under /home */
  readonly homeDir?: string;
  /** @default false */
  readonly system?: boolean;
}

export interface HostPartition {
  /** The partition appears as `/dev/disk/by-partlabel/<label>`. */
  readonly label: string;
  /** @default the next free one */
  readonly number?: number;
  /** @default the rest of the largest free block */
  readonly sizeMiB?: number;
  /** @default the start of the largest free block */
  readonly startMiB?: number;
  /** Resizes the partition if it exists. It needs `number`. @default false */
  readonly resize?: boolean;
}

export interface HostDisk {
  /** The disk's path under `/dev`. */
  readonly device: string;
  /** Erases the partition table whenever the machine is provisioned. @default false */
  readonly wipeTable?: boolean;
  /** @default none */
  readonly partitions?: readonly HostPartition[];
}

export interface HostFilesystem {
  /** The path of its disk or partition under `/dev`. */
  readonly device: string;
  /** The type of file system. */
  readonly format: "ext4" | "xfs" | "btrfs" | "vfat";
  /** Where it is mounted at every boot. On CoreOS, under /var or /etc. @default not mounted */
  readonly path?: string;
  /** @default none */
  readonly label?: string;
  /** @default none */
  readonly mountOptions?: readonly string[];
  /** Erases what the device holds whenever the machine is provisioned. @default false */
  readonly wipeFilesystem?: boolean;
}

export interface HostDirectory {
  /** Its absolute path. */
  readonly path: string;
  /** In octal, such as `0o750`. @default 0o755 for a directory, 0o644 for a file */
  readonly mode?: number;
  /** @default "root" */
  readonly user?: string;
  /** @default "root" */
  readonly group?: string;
}

/** It replaces a file that the OS image has at that path. */
export type HostFile = HostDirectory &
  (
    | { readonly content: string | Uint8Array }
    /** Downloaded at first boot, and checked against the hash, in hexadecimal. */
    | { readonly url: string; readonly sha256: string }
  );

export interface HostLink {
  /** The link's absolute path. */
  readonly path: string;
  /** What it points to. */
  readonly target: string;
  /** @default false */
  readonly hard?: boolean;
}

export interface HostUnit {
  /** With its type, such as `backup.timer`. */
  readonly name: string;
  /** The unit file. @default the image's */
  readonly content?: string;
  /** @default true if `content` has an [Install] section, else as in the image */
  readonly enabled?: boolean;
  /** @default false */
  readonly mask?: boolean;
  /** Texts by file name, such as `10-proxy.conf`. @default none */
  readonly dropins?: Readonly<Record<string, string>>;
}

export type Weekday = "Mon" | "Tue" | "Wed" | "Thu" | "Fri" | "Sat" | "Sun";

/** When a host may reboot into an OS update. */
export type HostUpdates =
  /** In a weekly window of its own, which follows from its private IPv4 address. */
  | { readonly kind: "staggered" }
  | {
      readonly kind: "window";
      readonly day: Weekday;
      /** `HH:MM`, in UTC. */
      readonly start: string;
      /** @default 20 */
      readonly lengthMinutes?: number;
    }
  /** When this FleetLock server grants the lock. CoreOS only. */
  | { readonly kind: "fleet-lock"; readonly url: string }
  | { readonly kind: "off" };

export interface InterfaceAddressing {
  /** Static IPv4 and IPv6 addresses, with their prefix lengths, such as `10.0.0.11/24`. @default none */
  readonly addresses?: readonly string[];
  /** Asks for an IPv4 address. @default true unless it has a static one */
  readonly dhcp?: boolean;
  /** Configures IPv6 from router advertisements. @default true unless it has a static IPv6 address */
  readonly slaac?: boolean;
  /** @default the kernel's */
  readonly mtu?: number;
}

/** A further physical interface. It takes no default route. */
export interface HostInterface extends InterfaceAddressing {
  /** Its name on the machine, such as `eth1`. */
  readonly name: string;
}

/** It takes no default route. */
export interface HostVlan extends InterfaceAddressing {
  /** Its 802.1Q tag. */
  readonly id: number;
  /** @default "vlan<id>" */
  readonly name?: string;
  /** @default the main interface */
  readonly parent?: string;
}

/** The addressing here is the main interface's, which has the default route. */
export interface HostNetwork extends InterfaceAddressing {
  /** The main interface. @default on a Raspberry Pi, `end0` with CoreOS and `enabcm6e4ei0` with Flatcar */
  readonly interface?: string;
  /** At most one for IPv4 and one for IPv6. Hosts with no static address of that family learn theirs. @default none */
  readonly gateways?: readonly string[];
  /** @default those from DHCP */
  readonly nameServers?: readonly string[];
  /** @default those from DHCP */
  readonly searchDomains?: readonly string[];
  /** Merged with the cluster's by name, field by field. @default none */
  readonly interfaces?: readonly HostInterface[];
  /** Merged with the cluster's by name, field by field. @default none */
  readonly vlans?: readonly HostVlan[];
  /** Carries traffic between nodes. @default the interface with the private IPv4 address, or else the main one */
  readonly clusterInterface?: string;
}

/**
 * What goes into a host's Ignition file. A node's lists add to the cluster's, and an entry of the node replaces the
 * cluster's with the same name, path or device. Ignition runs once, so a change needs the machine reprovisioned.
 */
export interface HostSettings {
  /** @default "coreos" */
  readonly os?: "coreos" | "flatcar";
  /** @default "raspberry-pi" */
  readonly hardware?: "raspberry-pi" | "x86";
  /** @default DHCP and SLAAC on the main interface */
  readonly network?: HostNetwork;
  /** @default staggered */
  readonly updates?: HostUpdates;
  /** @default only `core` */
  readonly users?: readonly HostUser[];
  /** @default none */
  readonly disks?: readonly HostDisk[];
  /** @default none */
  readonly filesystems?: readonly HostFilesystem[];
  /** @default none */
  readonly directories?: readonly HostDirectory[];
  /** @default none */
  readonly files?: readonly HostFile[];
  /** @default none */
  readonly links?: readonly HostLink[];
  /** @default none */
  readonly units?: readonly HostUnit[];
  /** Loaded at every boot. @default none */
  readonly kernelModules?: readonly string[];
  /** @default none */
  readonly kernelArguments?: readonly string[];
}
