import { checkLabels, checkName } from "../cluster/names";
import { checkChoice, checkDistinct, checkPattern } from "../terraform/checks";
import { InputError } from "../terraform/errors";
import { type IpFamily, parseAddress } from "../terraform/ip";
import { hasFamily, isAutomatic, type Link, linksOf, mergeNetworks, staticAddresses } from "./host-network";
import type { HostNetwork, HostSettings } from "./host-settings";
import { OPERATING_SYSTEMS, type OperatingSystem } from "./operating-systems";
import type { K0sNode, K0sRole, K0sTaint } from "./props";
import { type ResolvedUpdates, resolveUpdates } from "./updates";

/** A node with the cluster's settings merged in, checked, and with its defaults filled in. */
export interface Machine extends Omit<K0sNode, keyof HostSettings> {
  readonly role: K0sRole;
  readonly os: OperatingSystem;
  readonly architecture: "amd64" | "arm64";
  readonly links: readonly Link[];
  readonly clusterLink: Link;
  readonly privateIpv4: string;
  readonly sshAddress: string;
  readonly updates: ResolvedUpdates;
}

export function isController({ role }: Machine): boolean {
  return role !== "worker";
}

export function isWorker({ role }: Machine): boolean {
  return role !== "controller";
}

export function formatTaint({ key, value, effect }: K0sTaint): string {
  return `${key}${value ? `=${value}` : ""}:${effect}`;
}

export function checkHostOrAddress(prop: string, value: string): string {
  return /:|^[\d.]+$/.test(value)
    ? parseAddress(prop, value)
    : checkPattern(prop, value, /^\w[\w.-]*$/, "an address or a host name");
}

function clusterLinkOf(links: readonly [Link, ...Link[]], network: HostNetwork, ipv4: string | undefined): Link {
  const name = network.clusterInterface;
  if (name === undefined)
    return links.find((link) => link.addresses.some(({ address }) => address === ipv4)) ?? links[0];
  const names = links.map((link) => link.name);
  return links[names.indexOf(checkChoice("network.clusterInterface", name, names))] as Link;
}

function privateAddress(link: Link, family: IpFamily, given: string | undefined): string | undefined {
  const fixed = staticAddresses(link, family).map(({ address }) => address);
  if (given === undefined) return fixed[0];
  if (fixed.includes(given) || isAutomatic(link, family)) return given;
  throw new InputError(
    `privateIpv${family} is ${given}, but ${link.name} has ${hasFamily(link, family) ? fixed.join(", ") : `no IPv${family}`}. ` +
      "Correct one of them, or set network.clusterInterface.",
  );
}

function checkScheduling({ labels = {}, taints = [] }: K0sNode, role: K0sRole): void {
  if (role === "controller" && Object.keys(labels).length + taints.length > 0) {
    throw new InputError(
      'A "controller" is no Kubernetes node, so it has no labels or taints. Use "controller+worker".',
    );
  }
  checkLabels("labels", labels);
  for (const { key, value = "", effect } of taints) {
    checkLabels("taints", { [key]: value });
    checkChoice(`The effect of the taint "${key}"`, effect, ["NoSchedule", "PreferNoSchedule", "NoExecute"]);
  }
  checkDistinct(
    "The taint",
    taints.map(({ key, effect }) => formatTaint({ key, effect })),
  );
}

export function machineOf(shared: HostSettings, node: K0sNode): Machine {
  checkName("name", node.name, "subdomain", 63);
  const role = checkChoice("role", node.role ?? "worker", ["controller", "worker", "controller+worker"]);
  const os = OPERATING_SYSTEMS[checkChoice("os", node.os ?? shared.os ?? "coreos", ["coreos", "flatcar"])];
  const hardware = checkChoice("hardware", node.hardware ?? shared.hardware ?? "raspberry-pi", ["raspberry-pi", "x86"]);
  checkScheduling(node, role);
  if (node.disabled && node.reset) {
    throw new InputError("A disabled node is never touched, so it cannot be reset. Reset it first, then disable it.");
  }

  const network = mergeNetworks(shared.network, node.network);
  if (hardware === "x86" && network.interface === undefined) {
    throw new InputError('Interface names differ among x86 machines. Set network.interface, such as "enp1s0".');
  }
  const links = linksOf(network, network.interface ?? os.raspberryPiInterface);
  const given = (prop: `${"private" | "public"}Ipv${IpFamily}`) => {
    const address = node[prop];
    return address === undefined ? undefined : parseAddress(prop, address, prop.endsWith("4") ? 4 : 6);
  };
  const clusterLink = clusterLinkOf(links, network, given("privateIpv4"));
  const privateIpv4 = privateAddress(clusterLink, 4, given("privateIpv4"));
  if (privateIpv4 === undefined) {
    throw new InputError(
      `Its address on ${clusterLink.name} is unknown. Give a static one in network.addresses, or set privateIpv4 to ` +
        "the one that DHCP reserves for it.",
    );
  }
  const publicIpv4 = given("publicIpv4");
  return {
    ...node,
    role,
    os,
    architecture: hardware === "x86" ? "amd64" : "arm64",
    links,
    clusterLink,
    privateIpv4,
    privateIpv6: privateAddress(clusterLink, 6, given("privateIpv6")),
    publicIpv4,
    publicIpv6: given("publicIpv6"),
    sshAddress: checkHostOrAddress("sshAddress", node.sshAddress ?? publicIpv4 ?? privateIpv4),
    updates: resolveUpdates(node.updates ?? shared.updates ?? { kind: "staggered" }, privateIpv4),
  };
}

/** The addresses that are known to be on the machine's own interfaces. */
export function localAddresses({ links, privateIpv4, privateIpv6 }: Machine): string[] {
  const fixed = links.flatMap((link) => link.addresses.map(({ address }) => address));
  return [...new Set([privateIpv4, ...(privateIpv6 ? [privateIpv6] : []), ...fixed])];
}
