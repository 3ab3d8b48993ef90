import type { NodeGroupSpec } from "./node-group-spec";

/** What a self-managed node must be told. EKS tells a managed one itself, and merges that with what is here. */
export interface JoinSettings {
  readonly name: string;
  readonly endpoint: string;
  /** Base64. */
  readonly certificateAuthority: string;
  readonly serviceCidr: string;
  readonly dnsAddress: string;
}

/** Nothing drains a self-managed node, so its kubelet delays a shutdown to stop pods in order. */
const SHUTDOWN = { all: "90s", critical: "20s" };

/** A node's user data, or undefined if it needs none. */
export function userData(group: NodeGroupSpec, join?: JoinSettings): string | undefined {
  if (join === undefined && group.maxPods === undefined) return undefined;
  return group.image.os === "al2023" ? nodeadmConfig(group, join) : bottlerocketSettings(group, join);
}

function nodeadmConfig({ labels, taints, maxPods }: NodeGroupSpec, join?: JoinSettings): string {
  const labelList = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  const spec = join
    ? {
        cluster: {
          name: join.name,
          apiServerEndpoint: join.endpoint,
          certificateAuthority: join.certificateAuthority,
          cidr: join.serviceCidr,
        },
        kubelet: {
          config: {
            maxPods,
            registerWithTaints: taints,
            shutdownGracePeriod: SHUTDOWN.all,
            shutdownGracePeriodCriticalPods: SHUTDOWN.critical,
          },
          flags: labelList.length > 0 ? [`--node-labels=${labelList.join(",")}`] : [],
        },
      }
    : { kubelet: { config: { maxPods } } };
  return [
    "MIME-Version: 1.0",
    'Content-Type: multipart/mixed; boundary="keelson"',
    "",
    "--keelson",
    "Content-Type: application/node.eks.aws",
    "",
    JSON.stringify({ apiVersion: "node.eks.aws/v1alpha1", kind: "NodeConfig", spec }),
    "",
    "--keelson--",
    "",
  ].join("\n");
}

function bottlerocketSettings({ labels, taints, maxPods }: NodeGroupSpec, join?: JoinSettings): string {
  if (!join) return tomlTable("settings.kubernetes", { "max-pods": maxPods });
  const taintsByKey = new Map<string, string[]>();
  for (const { key, value, effect } of taints) {
    taintsByKey.set(key, [...(taintsByKey.get(key) ?? []), `${value}:${effect}`]);
  }
  return [
    tomlTable("settings.kubernetes", {
      "cluster-name": join.name,
      "api-server": join.endpoint,
      "cluster-certificate": join.certificateAuthority,
      "cluster-dns-ip": join.dnsAddress,
      "max-pods": maxPods,
      "shutdown-grace-period": SHUTDOWN.all,
      "shutdown-grace-period-for-critical-pods": SHUTDOWN.critical,
    }),
    tomlTable("settings.kubernetes.node-labels", labels),
    tomlTable("settings.kubernetes.node-taints", Object.fromEntries(taintsByKey)),
  ].join("");
}

/** JSON's strings, numbers and lists are also TOML's. */
function tomlTable(name: string, table: Readonly<Record<string, unknown>>): string {
  const lines = Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${JSON.stringify(key)} = ${JSON.stringify(value)}\n`);
  return lines.length === 0 ? "" : `[${name}]\n${lines.join("")}`;
}
