import { checkName } from "../cluster/names";
import { checkDistinct, checkPattern } from "../terraform/checks";
import { InputError, requireInteger } from "../terraform/errors";
import { type Cidr, contains, familyOf, type IpFamily, parseAddress, parseCidr } from "../terraform/ip";
import { deepMerge } from "../terraform/plain-data";
import { mergeBy } from "./checks";
import type { HostNetwork, HostVlan, InterfaceAddressing } from "./host-settings";

/** One interface, as both renderers see it. */
export interface Link {
  readonly name: string;
  /** Only the main interface takes a default route and name servers. */
  readonly main: boolean;
  readonly vlan?: { readonly id: number; readonly parent: string };
  readonly addresses: readonly Cidr[];
  readonly dhcp: boolean;
  readonly slaac: boolean;
  readonly mtu?: number;
  readonly gateways: readonly string[];
  readonly nameServers: readonly string[];
  readonly searchDomains: readonly string[];
}

/** What Calico and kube-router create. The host's network service must leave them alone. */
export const CNI_INTERFACES = ["cali*", "tunl*", "vxlan*.calico", "wireguard.cali", "wg-v6.cali", "kube-bridge"];

export function staticAddresses(link: Link, family: IpFamily): Cidr[] {
  return link.addresses.filter((address) => address.family === family);
}

export function isAutomatic(link: Link, family: IpFamily): boolean {
  return family === 4 ? link.dhcp : link.slaac;
}

export function hasFamily(link: Link, family: IpFamily): boolean {
  return isAutomatic(link, family) || staticAddresses(link, family).length > 0;
}

function checkInterfaceName(prop: string, name: string): string {
  return checkPattern(prop, name, /^[A-Za-z][\w.-]{0,14}$/, 'up to 15 letters, digits, "_", "." and "-"');
}

function linkOf(prop: string, name: string, settings: InterfaceAddressing): Link {
  const addresses = (settings.addresses ?? []).map((address) => parseCidr(`${prop}.addresses`, address));
  const lacks = (family: IpFamily) => addresses.every((address) => address.family !== family);
  requireInteger(`${prop}.mtu`, settings.mtu, 1280, 65535);
  return {
    name: checkInterfaceName(`The interface name of ${prop}`, name),
    main: false,
    addresses,
    dhcp: settings.dhcp ?? lacks(4),
    slaac: settings.slaac ?? lacks(6),
    mtu: settings.mtu,
    gateways: [],
    nameServers: [],
    searchDomains: [],
  };
}

function gatewaysOf(link: Link, given: readonly string[]): string[] {
  const gateways = given.map((gateway) => parseAddress("network.gateways", gateway));
  checkDistinct(
    "network.gateways: the family",
    gateways.map((gateway) => `IPv${familyOf(gateway)}`),
  );
  return gateways.filter((gateway) => {
    const subnets = staticAddresses(link, familyOf(gateway));
    if (subnets.length === 0 && isAutomatic(link, familyOf(gateway))) return false;
    if (subnets.some((subnet) => contains(subnet, gateway) || gateway.startsWith("fe80:"))) return true;
    throw new InputError(`The gateway ${gateway} is in no subnet of ${link.name}. Correct it, or network.addresses.`);
  });
}

function mainLink(name: string, network: HostNetwork): Link {
  const link = linkOf("network", name, network);
  const nameServers = (network.nameServers ?? []).map((server) => parseAddress("network.nameServers", server));
  const unreachable = nameServers.find((server) => !hasFamily(link, familyOf(server)));
  if (unreachable) {
    throw new InputError(
      `The name server ${unreachable} needs IPv${familyOf(unreachable)}, which is off on ${name}. Use another one.`,
    );
  }
  const searchDomains = (network.searchDomains ?? []).map((domain) =>
    checkName("network.searchDomains", domain, "subdomain"),
  );
  if (searchDomains.length > 0 && !hasFamily(link, 4) && !hasFamily(link, 6)) {
    throw new InputError(`network.searchDomains needs an address on ${name}. Give it one, or remove the domains.`);
  }
  return { ...link, main: true, gateways: gatewaysOf(link, network.gateways ?? []), nameServers, searchDomains };
}

// Not `<parent>.<id>`: that differs between the operating systems, and for a Pi on Flatcar is too long.
function vlanName(vlan: HostVlan): string {
  return vlan.name ?? `vlan${vlan.id}`;
}

export function mergeNetworks(shared: HostNetwork = {}, own: HostNetwork = {}): HostNetwork {
  const overlay = <T extends object>(base: T, patch: T) => deepMerge<object>(base, patch) as T;
  return {
    ...overlay(shared, own),
    interfaces: mergeBy("The interface", ({ name }) => name, shared.interfaces, own.interfaces, overlay),
    vlans: mergeBy("The VLAN name", vlanName, shared.vlans, own.vlans, overlay),
  };
}

/** Every interface of a host, the main one first. */
export function linksOf(network: HostNetwork, mainName: string): [Link, ...Link[]] {
  const links: [Link, ...Link[]] = [
    mainLink(mainName, network),
    ...(network.interfaces ?? []).map((settings) =>
      linkOf(`network.interfaces.${settings.name}`, settings.name, settings),
    ),
  ];
  const vlans = (network.vlans ?? []).map((settings) => {
    const prop = `network.vlans.${vlanName(settings)}`;
    requireInteger(`${prop}.id`, settings.id, 1, 4094);
    const vlan = { id: settings.id, parent: settings.parent ?? mainName };
    return { ...linkOf(prop, vlanName(settings), settings), vlan };
  });
  links.push(...vlans);
  for (const { name, mtu, vlan } of vlans) {
    if (vlan.parent === name) throw new InputError(`The VLAN ${name} is its own parent. Name another interface.`);
    const parent = links.find((link) => link.name === vlan.parent);
    // A parent that is named nowhere else only has to be up.
    if (!parent) links.push(linkOf(`the parent of ${name}`, vlan.parent, { dhcp: false, slaac: false }));
    if ((mtu ?? 0) > (parent?.mtu ?? 1500)) {
      throw new InputError(`The VLAN ${name} has a larger MTU than its parent. Set mtu: ${mtu} on ${vlan.parent} too.`);
    }
  }
  checkDistinct(
    "The interface",
    links.map(({ name }) => name),
  );
  checkDistinct(
    "The VLAN",
    vlans.map(({ vlan }) => `${vlan.id} on ${vlan.parent}`),
  );
  return links;
}
