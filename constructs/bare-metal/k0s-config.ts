import { isIP } from "node:net";
import type { NetworkProfile } from "../cluster/network-profile";
import { checkChoice } from "../terraform/checks";
import { InputError } from "../terraform/errors";
import { formatCidr, parseAddress, singleAddressCidr } from "../terraform/ip";
import { deepMerge, isPlainObject } from "../terraform/plain-data";
import { mergeBy } from "./checks";
import { balancingOf } from "./control-plane";
import { hasFamily, staticAddresses } from "./host-network";
import { isController, type Machine } from "./machine";
import { calicoSettings, rangesOf, VOLUME_PLUGIN_DIRECTORY } from "./pod-network";
import type { K0sClusterProps, K0sCni } from "./props";

/** The parts of a ClusterConfig's `spec` that Keelson reads back, after the user's settings are merged in. */
interface K0sSpec {
  readonly api?: {
    readonly address?: string;
    readonly externalAddress?: string;
    readonly onlyBindToAddress?: boolean;
    readonly port?: number;
    readonly sans?: readonly string[];
  };
  readonly network?: {
    readonly clusterDomain?: string;
    readonly nodeLocalLoadBalancing?: { readonly enabled?: boolean };
  };
  readonly storage?: { readonly type?: string; readonly kine?: { readonly dataSource?: string } };
  readonly workerProfiles?: readonly { readonly name: string; readonly values?: object }[];
}

export interface K0sSetup {
  /** A whole ClusterConfig. */
  readonly config: object;
  readonly dualStack: boolean;
  /** The API server's URL for the kubeconfig. */
  readonly endpoint: string;
  readonly network: NetworkProfile;
}

const PROVIDERS = { calico: "calico", "kube-router": "kuberouter", custom: "custom" };

/** Settings that the profile and the checks depend on, and the props that set them. */
const SET_BY_PROPS = {
  "api.externalAddress": "loadBalancing",
  "network.provider": "cni",
  "network.podCIDR": "podCidrs",
  "network.serviceCIDR": "serviceCidrs",
  "network.dualStack": "podCidrs and serviceCidrs",
};

function userSpec(given: Readonly<Record<string, unknown>> = {}): K0sSpec {
  if ("spec" in given || "apiVersion" in given) {
    throw new InputError("k0sConfig is a whole ClusterConfig. Give only what is inside its spec.");
  }
  for (const [path, prop] of Object.entries(SET_BY_PROPS)) {
    const value = path.split(".").reduce<unknown>((map, key) => (isPlainObject(map) ? map[key] : undefined), given);
    if (value !== undefined) throw new InputError(`k0sConfig.${path} is set by ${prop}. Set it there.`);
  }
  return given;
}

/** A profile named "default" applies to every worker. k0s builds each profile from its own defaults, not from that. */
function workerProfiles(given: K0sSpec["workerProfiles"]): K0sSpec["workerProfiles"] {
  return mergeBy("The worker profile", ({ name }) => name, [{ name: "default" }], given).map((profile) => ({
    ...profile,
    values: { volumePluginDir: VOLUME_PLUGIN_DIRECTORY, ...profile.values },
  }));
}

function checkMerged({ api, network, storage }: K0sSpec, controllers: number): void {
  const nodeLocal = network?.nodeLocalLoadBalancing?.enabled === true;
  if (nodeLocal && api?.externalAddress) {
    throw new InputError("k0s cannot combine an external load balancer with node-local balancing. Remove one.");
  }
  if (controllers === 1) return;
  if (!nodeLocal && !api?.externalAddress) {
    throw new InputError(
      `${controllers} controllers need load balancing, or workers lose the cluster with the one that they joined. ` +
        'Leave nodeLocalLoadBalancing on in k0sConfig, or set loadBalancing to the kind "external".',
    );
  }
  if (api?.address) throw new InputError("k0sConfig.api.address would be given to every controller. Remove it.");
  if (storage?.type === "kine" && /^(sqlite|$)/.test(storage.kine?.dataSource ?? "")) {
    throw new InputError(`${controllers} controllers cannot share an SQLite file. Remove k0sConfig.storage.`);
  }
}

/** What the `kubernetes` Service is translated to. */
function apiAddresses({ loadBalancing }: K0sClusterProps, { api }: K0sSpec, controllers: readonly Machine[]): string[] {
  if (loadBalancing?.kind !== "external") return controllers.map(({ privateIpv4 }) => api?.address ?? privateIpv4);
  const addresses = isIP(loadBalancing.address) ? [loadBalancing.address] : (loadBalancing.resolvesTo ?? []);
  return addresses.map((address) => parseAddress("loadBalancing.resolvesTo", address));
}

/** The kernel lists physical interfaces before VLANs, and an interface's addresses in the order of the config. */
function mayAdvertiseOtherAddress({ links, clusterLink, privateIpv4 }: Machine): boolean {
  const rivals = links.filter((link) => link !== clusterLink && hasFamily(link, 4) && (clusterLink.vlan || !link.vlan));
  const [first] = staticAddresses(clusterLink, 4);
  return rivals.length > 0 || (first !== undefined && (clusterLink.dhcp || first.address !== privateIpv4));
}

function profileCni(cni: K0sCni): NetworkProfile["cni"] {
  if (cni.kind === "custom") return cni.cni;
  return cni.kind === "calico" ? "calico" : "other";
}

/** `members` has passed `checkLayout`, so it has a controller. */
export function k0sSetup(name: string, props: K0sClusterProps, members: readonly Machine[]): K0sSetup {
  const controllers = members.filter(isController);
  const first = controllers[0] as Machine;
  const { cni = { kind: "calico" } } = props;
  const provider = PROVIDERS[checkChoice("cni.kind", cni.kind, ["calico", "kube-router", "custom"])];
  const ranges = rangesOf(props, members);
  const balancing = balancingOf(name, props.loadBalancing, members);
  const user = userSpec(props.k0sConfig);
  const sans = controllers.flatMap((node) => [
    node.privateIpv4,
    node.privateIpv6,
    node.publicIpv4,
    node.publicIpv6,
    node.sshAddress,
  ]);

  const own = {
    api: {
      ...balancing.api,
      address: controllers.length === 1 ? first.privateIpv4 : undefined,
      // k0s advertises a machine's first address. Only with this does k0sctl give each controller its private one.
      onlyBindToAddress: (controllers.length > 1 && controllers.some(mayAdvertiseOtherAddress)) || undefined,
    },
    controllerManager: {
      extraArgs: {
        "flex-volume-plugin-dir": VOLUME_PLUGIN_DIRECTORY,
        // Kubernetes refuses a node's range that is more than 16 bits longer than the cluster's.
        "node-cidr-mask-size-ipv6": ranges.ipv6 && String(ranges.ipv6.pods.prefixLength + 8),
      },
    },
    network: {
      provider,
      podCIDR: formatCidr(ranges.pods),
      serviceCIDR: formatCidr(ranges.services),
      dualStack: ranges.ipv6 && {
        enabled: true,
        IPv6podCIDR: formatCidr(ranges.ipv6.pods),
        IPv6serviceCIDR: formatCidr(ranges.ipv6.services),
      },
      calico: cni.kind === "calico" ? calicoSettings(cni.wireguard ?? false, ranges, members) : undefined,
      ...balancing.network,
    },
    storage: { type: "etcd" },
    telemetry: { enabled: false },
  };
  const merged = deepMerge<object>(own, user) as K0sSpec;
  const spec: K0sSpec = {
    ...merged,
    api: {
      ...merged.api,
      sans: [...new Set([...sans, balancing.address, ...(user.api?.sans ?? [])])].filter((san) => san !== undefined),
    },
    workerProfiles: workerProfiles(user.workerProfiles),
  };
  checkMerged(spec, controllers.length);

  const port = spec.api?.port ?? 6443;
  const host = balancing.address ?? (spec.api?.onlyBindToAddress ? undefined : first.publicIpv4) ?? first.privateIpv4;
  const addresses = apiAddresses(props, spec, controllers).map(singleAddressCidr);
  return {
    config: { apiVersion: "k0s.k0sproject.io/v1beta1", kind: "ClusterConfig", metadata: { name: "k0s" }, spec },
    dualStack: ranges.ipv6 !== undefined,
    endpoint: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
    network: {
      cni: profileCni(cni),
      dns: { domain: spec.network?.clusterDomain },
      apiServer: addresses.length > 0 ? { addresses, ports: [port] } : undefined,
    },
  };
}
