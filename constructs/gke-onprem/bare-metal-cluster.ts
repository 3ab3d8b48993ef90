import {
  GkeonpremBareMetalCluster,
  type GkeonpremBareMetalClusterLoadBalancer,
} from "@cdktf/provider-google/lib/gkeonprem-bare-metal-cluster";
import type { Construct } from "constructs";
import type { Cluster } from "../cluster/cluster";
import { checkList } from "../terraform/checks";
import { declare } from "../terraform/declare";
import { checked, hasToken, InputError, requireInteger } from "../terraform/errors";
import { unlessEmpty } from "../terraform/plain-data";
import {
  type AddressPool,
  addressPoolsConfig,
  checkAddressPlan,
  parseAddress,
  type VirtualAddresses,
} from "./addresses";
import { BARE_METAL } from "./names";
import { UserCluster, type UserClusterProps } from "./user-cluster";
import type { MetalLb } from "./vmware-cluster";

export interface BareMetalMetalLb extends MetalLb {
  /** The addresses of machines that run only the load balancer. @default the control plane runs it */
  readonly nodes?: readonly string[];
}

export interface BgpPeer {
  /** The router's autonomous system number. */
  readonly asn: number;
  /** The router's IP address. */
  readonly address: string;
  /** The addresses of the control-plane nodes that peer with it. @default all */
  readonly controlPlaneNodes?: readonly string[];
}

/** The bundled load balancer, announcing its addresses with BGP. */
export interface BgpLb extends VirtualAddresses {
  readonly kind: "bgp";
  /** The cluster's autonomous system number. */
  readonly asn: number;
  /** The routers that it announces to. */
  readonly peers: readonly BgpPeer[];
  /** The addresses of LoadBalancer Services. */
  readonly addressPools: readonly AddressPool[];
  /** The addresses of machines that run only the load balancer. @default the control plane runs it */
  readonly nodes?: readonly string[];
}

/** A load balancer that you configure yourself. */
export interface BareMetalManualLb extends VirtualAddresses {
  readonly kind: "manual";
}

/** A folder on each machine that backs a storage class of local volumes. */
export interface LocalVolumes {
  /** The folder on each machine. */
  readonly path: string;
  /** The name of the storage class. */
  readonly storageClass: string;
}

export interface BareMetalClusterProps extends UserClusterProps {
  /** The addresses of the control-plane machines: an odd number of them. */
  readonly controlPlaneNodes: readonly string[];
  /** What serves the virtual addresses and the LoadBalancer Services. */
  readonly loadBalancer: BareMetalMetalLb | BgpLb | BareMetalManualLb;
  /** The API server's port at the VIP. @default 443 */
  readonly controlPlanePort?: number;
  /** Flags of the API server, with no dashes in front. @default none */
  readonly apiServerArguments?: Readonly<Record<string, string>>;
  /** Each disk mounted below the path is a volume. @default /mnt/localpv-disk, as `local-disks` */
  readonly localDisks?: LocalVolumes;
  /** `count` folders below the path are volumes. @default 5 in /mnt/localpv-share, as `local-shared` */
  readonly localShare?: LocalVolumes & { readonly count: number };
  /** The SSH user on the machines. @default "root" */
  readonly loginUser?: string;
  /** From 32 to 250. It cannot be changed later. @default Google's default */
  readonly maxPodsPerNode?: number;
  /** The machines' HTTP proxy. Its URL may hold no password. @default none */
  readonly proxy?: { readonly url: string; readonly noProxy?: readonly string[] };
  /** The addresses of machines to drain for maintenance. @default none */
  readonly inMaintenance?: readonly string[];
}

const MAX_ASN = 2 ** 32 - 1;

function machinePool(addresses: readonly string[]) {
  return { nodePoolConfig: { operatingSystem: "LINUX", nodeConfigs: addresses.map((nodeIp) => ({ nodeIp })) } };
}

function balancerKind(balancer: BareMetalClusterProps["loadBalancer"]): Partial<GkeonpremBareMetalClusterLoadBalancer> {
  if (balancer.kind === "manual") return { manualLbConfig: { enabled: true } };
  if (balancer.kind !== "metal-lb" && balancer.kind !== "bgp") {
    throw new InputError('loadBalancer.kind must be "metal-lb", "bgp" or "manual".');
  }
  if (balancer.nodes) checkList("loadBalancer.nodes", balancer.nodes);
  const bundled = {
    addressPools: addressPoolsConfig(balancer.addressPools),
    loadBalancerNodePoolConfig: balancer.nodes && machinePool(balancer.nodes),
  };
  if (balancer.kind === "metal-lb") return { metalLbConfig: bundled };
  requireInteger("loadBalancer.asn", balancer.asn, 1, MAX_ASN);
  checkList("loadBalancer.peers", balancer.peers);
  const bgpPeerConfigs = balancer.peers.map(({ asn, address, controlPlaneNodes }) => {
    requireInteger("A peer's asn", asn, 1, MAX_ASN);
    parseAddress("loadBalancer.peers", address);
    return { asn, ipAddress: address, controlPlaneNodes: controlPlaneNodes?.slice() };
  });
  return { bgpLbConfig: { ...bundled, asn: balancer.asn, bgpPeerConfigs } };
}

function check(props: BareMetalClusterProps): void {
  const { controlPlaneNodes, proxy, inMaintenance = [] } = props;
  if (controlPlaneNodes.length % 2 === 0) {
    throw new InputError(`controlPlaneNodes has ${controlPlaneNodes.length}. etcd needs an odd number, such as three.`);
  }
  requireInteger("controlPlanePort", props.controlPlanePort, 1, 65535);
  requireInteger("maxPodsPerNode", props.maxPodsPerNode, 32, 250);
  requireInteger("localShare.count", props.localShare?.count, 1);
  for (const address of inMaintenance) parseAddress("inMaintenance", address);
  if (proxy && !hasToken(proxy.url) && !/^https?:\/\/[^@\s]+$/.test(proxy.url)) {
    throw new InputError(
      "proxy.url must be like http://proxy:3128, with no user or password: it is kept in the state.",
    );
  }
}

function storageConfig({
  localDisks = { path: "/mnt/localpv-disk", storageClass: "local-disks" },
  localShare: { count, ...share } = { path: "/mnt/localpv-share", storageClass: "local-shared", count: 5 },
}: BareMetalClusterProps) {
  return { lvpNodeMountsConfig: localDisks, lvpShareConfig: { lvpConfig: share, sharedPathPvCount: count } };
}

/** A user cluster on your own machines, with Dataplane V2. It is guarded as data, and needs a node pool. */
export class BareMetalCluster extends UserCluster {
  readonly resource: GkeonpremBareMetalCluster;
  readonly cluster: Cluster;
  /** The addresses of the machines that it uses itself, which no node pool can have. @internal */
  readonly machines: readonly string[];

  constructor(scope: Construct, id: string, props: BareMetalClusterProps) {
    super(scope, id, BARE_METAL, props);
    const { controlPlaneNodes, loadBalancer, proxy, maxPodsPerNode, controlPlanePort = 443 } = props;
    const { controlPlaneVip, ingressVip } = loadBalancer;
    const balancerNodes = (loadBalancer.kind !== "manual" && loadBalancer.nodes) || [];
    this.machines = [...controlPlaneNodes, ...balancerNodes];
    const machines = { controlPlaneNodes, "loadBalancer.nodes": balancerNodes };
    checked(this, () => check(props));
    checked(this, () => checkAddressPlan({ ...this.cidrs, loadBalancer, machines }));
    const drained = unlessEmpty(props.inMaintenance)?.map((address) => `${address}/32`);
    this.resource = declare(this, GkeonpremBareMetalCluster, [this.location, this.id], {
      ...this.clusterConfig(),
      bareMetalVersion: props.version,
      securityConfig: { authorization: this.authorization },
      controlPlane: {
        controlPlaneNodePoolConfig: machinePool(controlPlaneNodes),
        apiServerArgs: Object.entries(props.apiServerArguments ?? {}).map(([argument, value]) => ({ argument, value })),
      },
      networkConfig: {
        // BGP load balancing is built on the advanced networking features.
        advancedNetworking: loadBalancer.kind === "bgp",
        islandModeCidr: {
          podAddressCidrBlocks: [this.cidrs.podCidr],
          serviceAddressCidrBlocks: [this.cidrs.serviceCidr],
        },
      },
      loadBalancer: {
        vipConfig: { controlPlaneVip, ingressVip },
        portConfig: { controlPlaneLoadBalancerPort: controlPlanePort },
        ...checked(this, () => balancerKind(loadBalancer)),
      },
      storage: storageConfig(props),
      nodeAccessConfig: { loginUser: props.loginUser ?? "root" },
      nodeConfig: maxPodsPerNode === undefined ? undefined : { maxPodsPerNode },
      proxy: proxy && { uri: proxy.url, noProxy: proxy.noProxy?.slice() },
      maintenanceConfig: drained && { maintenanceAddressCidrBlocks: drained },
    });
    this.cluster = this.finish("BareMetalCluster", {
      vip: controlPlaneVip,
      vipPort: controlPlanePort,
      nodes: controlPlaneNodes,
      nodePort: 6444,
    });
  }
}
