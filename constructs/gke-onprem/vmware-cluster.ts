import {
  GkeonpremVmwareCluster,
  type GkeonpremVmwareClusterLoadBalancer,
} from "@cdktf/provider-google/lib/gkeonprem-vmware-cluster";
import type { Construct } from "constructs";
import { IPv4 } from "ipaddr.js";
import type { Cluster } from "../cluster/cluster";
import { checkList } from "../terraform/checks";
import { declare } from "../terraform/declare";
import { checked, hasToken, InputError, requireInteger, requireLiteral } from "../terraform/errors";
import { expression } from "../terraform/literal";
import {
  type AddressPool,
  addressPoolsConfig,
  checkAddressPlan,
  contains,
  parseAddress,
  parseCidr,
  type VirtualAddresses,
} from "./addresses";
import { VMWARE } from "./names";
import { UserCluster, type UserClusterProps } from "./user-cluster";

/** Static addresses in one subnet. */
export interface IpBlock {
  /** Such as `10.0.0.0/24`. */
  readonly subnet: string;
  /** The subnet's default gateway. */
  readonly gateway: string;
  /** With no host name, a machine takes the name of its VM. */
  readonly addresses: readonly (string | { readonly ip: string; readonly hostname: string })[];
}

/** The size of a virtual machine. */
export interface VmSize {
  /** At least 4. @default 4 */
  readonly cpus?: number;
  /** In MiB: at least 8192, and a multiple of 4. @default 8192 */
  readonly memoryMb?: number;
}

/** One address for each control-plane node: one, or three for high availability. */
export interface VmwareControlPlane extends IpBlock, VmSize {
  /** Lets the nodes grow with the cluster. A deploy can switch it on, but not off. @default what the cluster has */
  readonly autoResize?: boolean;
}

export interface MetalLb extends VirtualAddresses {
  readonly kind: "metal-lb";
  /** The addresses of LoadBalancer Services. */
  readonly addressPools: readonly AddressPool[];
}

/** A load balancer that you configure yourself, such as F5 BIG-IP. */
export interface VmwareManualLb extends VirtualAddresses {
  readonly kind: "manual";
  /** The node port to which it sends the ingress's HTTP traffic. */
  readonly ingressHttpNodePort: number;
  /** The node port to which it sends the ingress's HTTPS traffic. */
  readonly ingressHttpsNodePort: number;
}

/** Where the cluster's VMs go. Each defaults to the admin cluster's. */
export interface VcenterSettings {
  /** The vCenter datacenter. @default the admin cluster's */
  readonly datacenter?: string;
  /** The vCenter cluster. @default the admin cluster's */
  readonly cluster?: string;
  /** The vCenter resource pool. @default the admin cluster's */
  readonly resourcePool?: string;
  /** The vCenter datastore. @default the admin cluster's */
  readonly datastore?: string;
  /** The vCenter storage policy. @default the admin cluster's */
  readonly storagePolicyName?: string;
  /** The vCenter folder. @default the admin cluster's */
  readonly folder?: string;
  /** The vCenter server's CA certificate, as PEM. @default the admin cluster's */
  readonly caCertData?: string;
}

export interface VmwareClusterProps extends UserClusterProps {
  /** The VMs that run the control plane. */
  readonly controlPlane: VmwareControlPlane;
  /** What serves the virtual addresses and the LoadBalancer Services. */
  readonly loadBalancer: MetalLb | VmwareManualLb;
  /** The IP addresses of the nodes' name servers. */
  readonly dnsServers: readonly string[];
  /** The nodes' time servers. */
  readonly ntpServers: readonly string[];
  /** @default none */
  readonly dnsSearchDomains?: readonly string[];
  /** The workers' addresses. An upgrade needs one more than there are nodes. @default DHCP */
  readonly workerAddresses?: readonly IpBlock[];
  /** @default the admin cluster's */
  readonly vcenter?: VcenterSettings;
  /** The vSphere network of the nodes. @default the admin cluster's */
  readonly vcenterNetwork?: string;
  /** Spreads each pool over at least three ESXi hosts. A deploy can switch it off, but not on again. @default true */
  readonly antiAffinity?: boolean;
  /** Installs the vSphere CSI driver. A deploy can switch it off, but not on again. @default true */
  readonly vsphereCsi?: boolean;
  /** Installs the bundled ingress. @default true */
  readonly bundledIngress?: boolean;
  /** Whether it is an advanced cluster. @default true from version 1.33 */
  readonly advanced?: boolean;
}

export function checkVmSize(prefix: string, { cpus, memoryMb }: VmSize): void {
  requireInteger(`${prefix}cpus`, cpus, 4);
  requireInteger(`${prefix}memoryMb`, memoryMb, 8192);
  if (memoryMb !== undefined && !hasToken(memoryMb) && memoryMb % 4 !== 0) {
    throw new InputError(`${prefix}memoryMb is ${memoryMb}. vSphere needs a multiple of 4.`);
  }
}

export function vmSize({ cpus = 4, memoryMb = 8192 }: VmSize): Required<VmSize> {
  return { cpus, memoryMb };
}

function ipsOf({ addresses }: IpBlock): string[] {
  return addresses.map((address) => (typeof address === "string" ? address : address.ip));
}

function ipBlockConfig(prop: string, block: IpBlock) {
  const subnet = parseCidr(`${prop}.subnet`, block.subnet);
  checkList(`${prop}.addresses`, block.addresses);
  const outside = [block.gateway, ...ipsOf(block)].find((ip) => !contains(subnet, parseAddress(prop, ip)));
  if (outside) throw new InputError(`${prop} has "${outside}", which is not in ${block.subnet}. Correct one of them.`);
  return {
    gateway: block.gateway,
    netmask: IPv4.subnetMaskFromPrefixLength(IPv4.parseCIDR(block.subnet)[1]).toString(),
    ips: block.addresses.map((address) => (typeof address === "string" ? { ip: address } : { ...address })),
  };
}

function loadBalancerConfig(balancer: MetalLb | VmwareManualLb): GkeonpremVmwareClusterLoadBalancer {
  const vipConfig = { controlPlaneVip: balancer.controlPlaneVip, ingressVip: balancer.ingressVip };
  switch (balancer.kind) {
    case "metal-lb":
      return { vipConfig, metalLbConfig: { addressPools: addressPoolsConfig(balancer.addressPools) } };
    case "manual": {
      const { ingressHttpNodePort, ingressHttpsNodePort } = balancer;
      requireInteger("loadBalancer.ingressHttpNodePort", ingressHttpNodePort, 30000, 32767);
      requireInteger("loadBalancer.ingressHttpsNodePort", ingressHttpsNodePort, 30000, 32767);
      return { vipConfig, manualLbConfig: { ingressHttpNodePort, ingressHttpsNodePort } };
    }
    default:
      throw new InputError('loadBalancer.kind must be "metal-lb" or "manual".');
  }
}

function networkConfig(props: VmwareClusterProps, cidrs: { podCidr: string; serviceCidr: string }) {
  const { controlPlane, workerAddresses, loadBalancer, dnsServers, ntpServers, dnsSearchDomains } = props;
  checkList("dnsServers", dnsServers);
  checkList("ntpServers", ntpServers);
  if (workerAddresses) checkList("workerAddresses", workerAddresses);
  const machines = {
    "controlPlane.addresses": ipsOf(controlPlane),
    workerAddresses: workerAddresses?.flatMap(ipsOf) ?? [],
  };
  checkAddressPlan({ ...cidrs, loadBalancer, machines });
  return {
    podAddressCidrBlocks: [cidrs.podCidr],
    serviceAddressCidrBlocks: [cidrs.serviceCidr],
    vcenterNetwork: props.vcenterNetwork,
    controlPlaneV2Config: { controlPlaneIpBlock: ipBlockConfig("controlPlane", controlPlane) },
    hostConfig: {
      dnsServers: [...dnsServers],
      ntpServers: [...ntpServers],
      dnsSearchDomains: dnsSearchDomains?.slice(),
    },
    ...(workerAddresses
      ? { staticIpConfig: { ipBlocks: workerAddresses.map((block) => ipBlockConfig("workerAddresses", block)) } }
      : { dhcpIpConfig: { enabled: true } }),
  };
}

function checkControlPlane(controlPlane: VmwareControlPlane): void {
  checkVmSize("controlPlane.", controlPlane);
  const { length } = controlPlane.addresses;
  if (length !== 1 && length !== 3) throw new InputError(`controlPlane.addresses has ${length}. Give one or three.`);
}

/**
 * The provider reads a block that holds only `false` as absent, so writing one gives a plan that is never empty, and
 * leaving it out keeps what the cluster has. It is left out, and the deploy says so if the cluster then differs.
 */
function oneWaySwitches({ antiAffinity = true, vsphereCsi = true, controlPlane }: VmwareClusterProps) {
  const switches = [
    [antiAffinity, "antiAffinity", "on", "anti_affinity_groups[0].aag_config_disabled"],
    [vsphereCsi, "vsphereCsi", "on", "storage[0].vsphere_csi_disabled"],
    [controlPlane.autoResize === false, "autoResize", "off", "control_plane_node[0].auto_resize_config[0].enabled"],
  ] as const;
  return switches
    .filter(([wanted]) => wanted)
    .map(([, prop, position, attribute]) => ({
      condition: expression(`!try(self.${attribute}, false)`),
      errorMessage: `The Google provider cannot switch ${prop} ${position}. Do it with gcloud, and deploy again.`,
    }));
}

/** Google makes every cluster of these versions advanced, and the provider would then plan to undo that for ever. */
function isAlwaysAdvanced(version: string): boolean {
  const [major = 0, minor = 0] = requireLiteral("With no `advanced`, version", String(version)).split(".").map(Number);
  return major > 1 || minor >= 33;
}

/** A user cluster on VMware, with Controlplane V2, Dataplane V2 and node repair. It is guarded as data. */
export class VmwareCluster extends UserCluster {
  readonly resource: GkeonpremVmwareCluster;
  readonly cluster: Cluster;
  /** Whether its Services are served by MetalLB, which runs on its node pools. */
  readonly usesMetalLb: boolean;

  constructor(scope: Construct, id: string, props: VmwareClusterProps) {
    super(scope, id, VMWARE, props);
    const { controlPlane, loadBalancer } = props;
    checked(this, () => checkControlPlane(controlPlane));
    const { cpus, memoryMb } = vmSize(controlPlane);
    this.usesMetalLb = loadBalancer.kind === "metal-lb";
    this.resource = declare(this, GkeonpremVmwareCluster, [this.location, this.id], {
      ...this.clusterConfig(),
      onPremVersion: props.version,
      authorization: this.authorization,
      controlPlaneNode: {
        cpus,
        memory: memoryMb,
        replicas: controlPlane.addresses.length,
        autoResizeConfig: controlPlane.autoResize ? { enabled: true } : undefined,
      },
      enableControlPlaneV2: true,
      enableAdvancedCluster: props.advanced ?? checked(this, () => isAlwaysAdvanced(props.version)),
      dataplaneV2: { dataplaneV2Enabled: true },
      networkConfig: checked(this, () => networkConfig(props, this.cidrs)),
      loadBalancer: checked(this, () => loadBalancerConfig(loadBalancer)),
      vcenter: props.vcenter,
      antiAffinityGroups: props.antiAffinity === false ? { aagConfigDisabled: true } : undefined,
      autoRepairConfig: { enabled: true },
      storage: props.vsphereCsi === false ? { vsphereCsiDisabled: true } : undefined,
      disableBundledIngress: props.bundledIngress === false,
      lifecycle: { postcondition: oneWaySwitches(props) },
    });
    const nodes = ipsOf(controlPlane);
    this.cluster = this.finish("VmwareCluster", {
      vip: loadBalancer.controlPlaneVip,
      vipPort: 443,
      nodes,
      nodePort: 6443,
    });
  }
}
