import { familyOf, formatCidr, type IpFamily } from "../terraform/ip";
import { hashOf } from "../terraform/plain-data";
import { CNI_INTERFACES, hasFamily, isAutomatic, type Link, staticAddresses } from "./host-network";
import type { HostFile } from "./host-settings";
import { ini, type IniSection } from "./ini";

function list(items: readonly string[]): string | undefined {
  return items.length > 0 ? `${items.join(";")};` : undefined;
}

function ipSection(link: Link, family: IpFamily): IniSection {
  if (!hasFamily(link, family)) return { method: "disabled" };
  const automatic = isAutomatic(link, family);
  const ofFamily = (address: string) => familyOf(address) === family;
  const addresses = staticAddresses(link, family).map((address, index) => [`address${index + 1}`, formatCidr(address)]);
  return {
    method: automatic ? "auto" : "manual",
    ...Object.fromEntries(addresses),
    gateway: link.gateways.find(ofFamily),
    dns: list(link.nameServers.filter(ofFamily)),
    "dns-search": family === 4 || !hasFamily(link, 4) ? list(link.searchDomains) : undefined,
    "ignore-auto-dns": (automatic && (!link.main || link.nameServers.length > 0)) || undefined,
    "never-default": !link.main || undefined,
    // Both follow from the hardware address, so that a reprovisioned machine gets the addresses that it had.
    ...(automatic && (family === 4 ? { "dhcp-client-id": "mac" } : { "addr-gen-mode": "eui64" })),
  };
}

function keyfile(link: Link): string {
  const uuid = hashOf(link.name, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  return ini({
    connection: { id: link.name, uuid, type: link.vlan ? "vlan" : "ethernet", "interface-name": link.name },
    ethernet: { mtu: link.mtu },
    vlan: link.vlan,
    ipv4: ipSection(link, 4),
    ipv6: ipSection(link, 6),
  });
}

export function networkManagerFiles(links: readonly Link[]): HostFile[] {
  const unmanaged = CNI_INTERFACES.map((pattern) => `interface-name:${pattern}`).join(";");
  return [
    ...links.map((link) => ({
      path: `/etc/NetworkManager/system-connections/${link.name}.nmconnection`,
      // NetworkManager ignores a keyfile that others can read.
      mode: 0o600,
      content: keyfile(link),
    })),
    {
      path: "/etc/NetworkManager/conf.d/50-keelson.conf",
      // Otherwise an interface that is not listed would ask for a lease, and might take the default route.
      content: ini({ main: { "no-auto-default": "*" }, keyfile: { "unmanaged-devices": unmanaged } }),
    },
  ];
}
