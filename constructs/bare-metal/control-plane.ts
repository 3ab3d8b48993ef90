import { checkChoice, checkDistinct } from "../terraform/checks";
import { InputError, requireInteger } from "../terraform/errors";
import { contains, formatCidr, parseCidr } from "../terraform/ip";
import { hashOf } from "../terraform/plain-data";
import { staticAddresses } from "./host-network";
import { checkHostOrAddress, isController, isWorker, localAddresses, type Machine } from "./machine";
import type { K0sClusterProps, K0sLoadBalancing } from "./props";

/** What a way of load balancing adds to the k0s config, and the address that it gives clients. */
export interface Balancing {
  readonly api?: { readonly externalAddress: string };
  readonly network?: Readonly<Record<string, unknown>>;
  readonly address?: string;
}

const NODE_LOCAL = { nodeLocalLoadBalancing: { enabled: true, type: "EnvoyProxy" } };

/** `members` are the machines that will be in the cluster: neither disabled nor being reset. */
export function checkLayout(members: readonly Machine[], { allowEvenControllers }: K0sClusterProps): void {
  const { length } = members.filter(isController);
  if (length === 0) {
    throw new InputError('No enabled node is a controller. Give one the role "controller" or "controller+worker".');
  }
  if (length % 2 === 0 && !allowEvenControllers) {
    throw new InputError(
      `${length} controllers are enabled, and etcd survives no more failures than with ${length - 1}. ` +
        "Use an odd number, or set allowEvenControllers while you replace one.",
    );
  }
  if (!members.some(isWorker)) {
    throw new InputError('No enabled node can run pods. Add a "worker", or use the role "controller+worker".');
  }
}

export function checkAddressesDistinct(machines: readonly Machine[]): void {
  checkDistinct("The node address", machines.flatMap(localAddresses));
  checkDistinct(
    "The SSH address",
    machines.map(({ sshAddress }) => sshAddress),
  );
}

/** All controllers share one config. With no interface named, each takes that of its default route. */
function vrrpInterface(controllers: readonly Machine[]): string | undefined {
  const names = [...new Set(controllers.map(({ clusterLink }) => clusterLink.name))];
  if (names.length === 1) return names[0];
  if (controllers.every(({ clusterLink }) => clusterLink.main)) return undefined;
  throw new InputError(
    `A virtual IP needs one interface name on all controllers, but they use ${names.join(" and ")}. ` +
      "Put them all on their main interface, or on VLANs of one name.",
  );
}

function virtualIp(
  name: string,
  { address: given, routerId = 51 }: Extract<K0sLoadBalancing, { kind: "virtual-ip" }>,
  members: readonly Machine[],
): Balancing {
  const cidr = parseCidr("loadBalancing.address", given);
  const { address } = cidr;
  requireInteger("loadBalancing.routerId", routerId, 1, 255);
  const owner = members.find((machine) => localAddresses(machine).includes(address));
  if (owner) throw new InputError(`loadBalancing.address ${address} belongs to "${owner.name}". Use a free address.`);
  const controllers = members.filter(isController);
  const reaches = (machine: Machine) =>
    localAddresses(machine).some((own) => contains(cidr, own)) ||
    staticAddresses(machine.clusterLink, cidr.family).some((subnet) => contains(subnet, address));
  const stranger = controllers.find((machine) => !reaches(machine));
  if (stranger) {
    throw new InputError(`loadBalancing.address ${given} is not in the subnet of "${stranger.name}". Use one that is.`);
  }
  const instance = {
    virtualIPs: [formatCidr(cidr)],
    virtualRouterID: routerId,
    interface: vrrpInterface(controllers),
    // No secret: VRRP sends it in the clear, and it only keeps two clusters from mixing by accident.
    authPass: hashOf(name, 8),
  };
  const controlPlaneLoadBalancing = { enabled: true, type: "Keepalived", keepalived: { vrrpInstances: [instance] } };
  return { network: { ...NODE_LOCAL, controlPlaneLoadBalancing }, address };
}

export function balancingOf(name: string, given: K0sLoadBalancing | undefined, members: readonly Machine[]): Balancing {
  if (!given) return members.filter(isController).length > 1 ? { network: NODE_LOCAL } : {};
  checkChoice("loadBalancing.kind", given.kind, ["node-local", "virtual-ip", "external"]);
  if (given.kind === "node-local") return { network: NODE_LOCAL };
  if (given.kind === "virtual-ip") return virtualIp(name, given, members);
  const address = checkHostOrAddress("loadBalancing.address", given.address);
  return { api: { externalAddress: address }, address };
}
