import { InputError } from "../terraform/errors";
import { type Cidr, contains, formatCidr, overlap, parseCidr } from "../terraform/ip";
import { hasFamily } from "./host-network";
import { isWorker, localAddresses, type Machine } from "./machine";
import type { K0sClusterProps } from "./props";

/** k0s's own default is under /usr, which is read-only on both operating systems. */
export const VOLUME_PLUGIN_DIRECTORY = "/var/lib/k0s/kubelet-plugins/volume/exec";

export interface Ranges {
  readonly pods: Cidr;
  readonly services: Cidr;
  readonly ipv6?: { readonly pods: Cidr; readonly services: Cidr };
}

function pair(prop: string, given: readonly string[]): [Cidr, Cidr | undefined] {
  const [ipv4, ipv6, ...rest] = given.map((text) => parseCidr(prop, text)).toSorted((a, b) => a.family - b.family);
  if (ipv4?.family !== 4 || ipv6?.family === 4 || rest.length > 0) {
    throw new InputError(
      `${prop} is ${JSON.stringify(given)}. Give one IPv4 range, and for dual stack one IPv6 range.`,
    );
  }
  return [ipv4, ipv6];
}

function checkApart(ranges: readonly Cidr[], members: readonly Machine[]): void {
  for (const [index, range] of ranges.entries()) {
    const other = ranges.slice(index + 1).find((later) => overlap(range, later));
    const machine = members.find((member) => localAddresses(member).some((address) => contains(range, address)));
    const clash = other ? formatCidr(other) : machine && `an address of "${machine.name}"`;
    if (clash) throw new InputError(`${formatCidr(range)} overlaps ${clash}. Choose other podCidrs or serviceCidrs.`);
  }
}

export function rangesOf(props: K0sClusterProps, members: readonly Machine[]): Ranges {
  const [pods, pods6] = pair("podCidrs", props.podCidrs ?? ["10.244.0.0/16"]);
  const [services, services6] = pair("serviceCidrs", props.serviceCidrs ?? ["10.96.0.0/12"]);
  checkApart([pods, services, ...(pods6 ? [pods6] : []), ...(services6 ? [services6] : [])], members);
  if (!pods6 && !services6) return { pods, services };
  if (!pods6 || !services6) throw new InputError("Dual stack needs an IPv6 range in both podCidrs and serviceCidrs.");
  if (pods6.prefixLength > 112 || services6.prefixLength < 108) {
    throw new InputError("In IPv6, podCidrs needs a /112 or a larger range, and serviceCidrs a /108 or a smaller one.");
  }
  const lacking = members.find((machine) => isWorker(machine) && !machine.privateIpv6);
  if (lacking)
    throw new InputError(`The cluster is dual-stack, but "${lacking.name}" has no privateIpv6. Give it one.`);
  return { pods, services, ipv6: { pods: pods6, services: services6 } };
}

/** Calico takes one pattern for all nodes, and on each uses the first interface that matches. */
function detectionMethod(workers: readonly Machine[]): string {
  const names = [...new Set(workers.map(({ clusterLink }) => clusterLink.name))].toSorted();
  const ambiguous = workers.some(({ links, clusterLink }) =>
    links.some(
      (link) => link !== clusterLink && names.includes(link.name) && (hasFamily(link, 4) || hasFamily(link, 6)),
    ),
  );
  // One node's cluster interface is another's spare one, so no pattern fits. The kubelet's address is the private one.
  if (ambiguous) return "kubernetes-internal-ip";
  return `interface=^(${names.map((name) => name.replaceAll(".", "\\.")).join("|")})$`;
}

export function calicoSettings(wireguard: boolean, ranges: Ranges, members: readonly Machine[]) {
  const workers = members.filter(isWorker);
  const method = detectionMethod(workers);
  // k0s fixes the MTU for a VXLAN header on a 1500-byte link. WireGuard's is larger.
  const headerBytes = wireguard ? (ranges.ipv6 ? 80 : 60) : 50;
  const linkMtu = ({ links, clusterLink: { mtu, vlan } }: Machine) =>
    mtu ?? links.find(({ name }) => name === vlan?.parent)?.mtu ?? 1500;
  return {
    // k0s supports dual stack only with BIRD.
    mode: ranges.ipv6 ? "bird" : "vxlan",
    wireguard,
    mtu: Math.min(...workers.map(linkMtu)) - headerBytes,
    ipAutodetectionMethod: method,
    ipV6AutodetectionMethod: ranges.ipv6 && method,
    flexVolumeDriverPath: `${VOLUME_PLUGIN_DIRECTORY}/nodeagent~uds`,
  };
}
