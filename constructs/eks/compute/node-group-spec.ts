import { checkLabels, checkName } from "../../cluster/names";
import { InputError, requireInteger, requireLiteral } from "../../terraform/errors";
import { checkFollows } from "../versions";
import type { NodeGroupProps, NodeTaint } from "./node-group-props";
import { checkRelease, imageFor, type NodeImage } from "./node-image";

/** A node group's props, checked and with their defaults filled in. */
export interface NodeGroupSpec extends Pick<NodeGroupProps, "instanceTypes" | "zones" | "release" | "maxPods"> {
  readonly name: string;
  readonly image: NodeImage;
  readonly min: number;
  readonly max: number;
  readonly autoscaled: boolean;
  readonly spot: boolean;
  readonly selfManaged: boolean;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly Required<NodeTaint>[];
  readonly diskSizeGib: number;
  readonly version: string;
  /** Whether the user named the version or the release. */
  readonly pinned: boolean;
}

export interface NodeGroupContext {
  readonly version: string;
  readonly zones: readonly string[];
  readonly prefixDelegation: boolean;
  readonly podSubnets: boolean;
}

/** EKS allows 63 characters, and the provider adds a dash and 26. */
const LONGEST_NAME = 36;

/** The kubelet refuses to start with a label in Kubernetes' own domains, but for these. */
const RESERVED_LABEL =
  /^(?!(.+\.)?(node|kubelet)\.kubernetes\.io\/)(.+\.)?(kubernetes\.io|k8s\.io|eks\.amazonaws\.com)\//;

export function nodeGroupSpec(name: string, props: NodeGroupProps, cluster: NodeGroupContext): NodeGroupSpec {
  checkName("The group's name", name, "label", LONGEST_NAME);
  const { instanceTypes, zones, release, version = cluster.version, selfManaged = false } = props;
  const image = imageFor(props.os ?? "al2023", instanceTypes);
  if (props.version !== undefined) checkFollows("version", version, "the control plane", cluster.version);
  if (release !== undefined) checkRelease(image.os, version, release);
  requireInteger("diskSizeGib", props.diskSizeGib, 20, 16384);
  requireInteger("maxPods", requireLiteral("maxPods", props.maxPods), 8, 737);
  if (zones?.length === 0 || zones?.some((zone) => !cluster.zones.includes(zone))) {
    throw new InputError(`zones is ${JSON.stringify(zones)}. Choose from the VPC's: ${cluster.zones.join(", ")}.`);
  }
  return {
    name,
    image,
    instanceTypes,
    ...boundsOf(props.size),
    spot: props.spot ?? false,
    selfManaged,
    labels: labelsOf(props, image),
    taints: taintsOf(props, image),
    diskSizeGib: props.diskSizeGib ?? (image.gpu ? 100 : 50),
    zones,
    version,
    release,
    pinned: props.version !== undefined || release !== undefined,
    maxPods: props.maxPods ?? (selfManaged ? selfManagedMaxPods(cluster) : undefined),
  };
}

/** Whether pods with no toleration, such as CoreDNS, can run on it. */
export function isGeneral({ taints }: NodeGroupSpec): boolean {
  return taints.every(({ effect }) => effect === "PreferNoSchedule");
}

function boundsOf(size: NodeGroupProps["size"]): Pick<NodeGroupSpec, "min" | "max" | "autoscaled"> {
  if (typeof size !== "object") {
    requireInteger("size", requireLiteral("size", size) ?? null, 1);
    return { min: size, max: size, autoscaled: false };
  }
  requireInteger("size.min", requireLiteral("size.min", size.min) ?? null, 0);
  requireInteger("size.max", requireLiteral("size.max", size.max) ?? null, Math.max(size.min, 1));
  return { min: size.min, max: size.max, autoscaled: true };
}

function labelsOf({ labels }: NodeGroupProps, { os, gpu }: NodeImage): Record<string, string> {
  checkLabels("labels", labels);
  const reserved = Object.keys(labels ?? {}).find((key) => RESERVED_LABEL.test(key));
  if (reserved !== undefined) {
    throw new InputError(`labels has "${reserved}", and a node cannot join with a label in that domain. Use your own.`);
  }
  // NVIDIA's device plugin runs where this label is. Bottlerocket has the plugin built in.
  return { ...(gpu && os === "al2023" && { "nvidia.com/gpu.present": "true" }), ...labels };
}

function taintsOf({ taints }: NodeGroupProps, { gpu }: NodeImage): Required<NodeTaint>[] {
  const given: readonly NodeTaint[] = taints ?? (gpu ? [{ key: "nvidia.com/gpu", value: "true" }] : []);
  return given.map(({ key, value = "", effect = "NoSchedule" }) => {
    checkLabels("taints", { [key]: value });
    return { key, value, effect };
  });
}

/** EKS works this out for a managed group. A self-managed node assumes the CNI's default settings. */
function selfManagedMaxPods({ prefixDelegation, podSubnets }: NodeGroupContext): number | undefined {
  if (prefixDelegation) return 110;
  if (!podSubnets) return undefined;
  throw new InputError(
    "With pod subnets, a self-managed node would accept more pods than it has addresses. " +
      "Set maxPods, or vpcCni.prefixDelegation.",
  );
}
