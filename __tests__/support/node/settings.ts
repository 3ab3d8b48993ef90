// The files that the node's programs read. Every node has its own network, so all can use the same addresses.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const NODE_NAME = "test-node";
export const NODE_ADDRESS = "10.200.0.1";
export const POD_RANGE = "10.244.0.0/24";
export const SERVICE_RANGE = "10.96.0.0/16";
export const STORAGE_CLASS = "local";

export const REGISTRY = "127.0.0.1:5000";
export const PRIVATE_REGISTRY = { server: "127.0.0.1:5001", username: "builder", password: 'p@ss w0rd$"1' } as const;
const PASSWORD_BCRYPT = "$2y$04$KeelsonTestNodeSaltSaeJTGJd.ZXpwzctNlZTVdpoxdNN31sjKe";

export const PAUSE_IMAGE = `${REGISTRY}/pause:1`;
const VOLUMES = Array.from({ length: 16 }, (_, index) => `local-${index}`);

/** `debianRoot` holds the unpacked Debian packages. */
export function writeSettings(folder: string, debianRoot: string): void {
  const files: Record<string, string | object> = {
    "kubeadm.yaml": documents(kubeadm()),
    "kubelet.yaml": kubelet(),
    "containerd.toml": containerd(debianRoot),
    "etc/containerd/hosts/_default/hosts.toml": hosts(REGISTRY),
    [`etc/containerd/hosts/${PRIVATE_REGISTRY.server}/hosts.toml`]: hosts(PRIVATE_REGISTRY.server),
    "etc/cni/test-node/10-bridge.conflist": cni(),
    "etc/hosts": `127.0.0.1 localhost\n${NODE_ADDRESS} ${NODE_NAME}\n`,
    "registry.yaml": registry(REGISTRY, "public"),
    "private-registry.yaml": {
      ...registry(PRIVATE_REGISTRY.server, "private"),
      auth: { htpasswd: { realm: NODE_NAME, path: join(folder, "htpasswd") } },
    },
    htpasswd: `${PRIVATE_REGISTRY.username}:${PASSWORD_BCRYPT}\n`,
    Corefile: corefile(folder),
    "storage.yaml": documents(storage()),
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  for (const name of ["logs", "bin", ...VOLUMES.map((volume) => `var/volumes/${volume}`)]) {
    mkdirSync(join(folder, name), { recursive: true });
  }
  // Installing the package would make this link. The port-mapping plugin needs it for host ports.
  symlinkSync(join(debianRoot, "usr/sbin/xtables-nft-multi"), join(folder, "bin/iptables"));
}

function documents(objects: readonly object[]): string {
  return objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("");
}

function kubeadm(): object[] {
  const apiVersion = "kubeadm.k8s.io/v1beta4";
  return [
    { apiVersion, kind: "InitConfiguration", localAPIEndpoint: { advertiseAddress: NODE_ADDRESS } },
    {
      apiVersion,
      kind: "ClusterConfiguration",
      // With no version, kubeadm asks the internet for the latest. It has no effect on certificates.
      kubernetesVersion: "v1.34.0",
      encryptionAlgorithm: "ECDSA-P256",
      networking: { serviceSubnet: SERVICE_RANGE },
    },
  ];
}

function kubelet(): object {
  return {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    authentication: { x509: { clientCAFile: "/etc/kubernetes/pki/ca.crt" }, webhook: { enabled: false } },
    authorization: { mode: "AlwaysAllow" },
    cgroupDriver: "cgroupfs",
    clusterDNS: [NODE_ADDRESS],
    clusterDomain: "cluster.local",
    resolvConf: "",
    failSwapOn: false,
    oomScoreAdj: 0,
    maxOpenFiles: 1024,
    volumePluginDir: "/var/lib/flex",
    // The disk is the machine's, however full that is.
    imageGCHighThresholdPercent: 100,
    evictionHard: { "memory.available": "100Mi" },
  };
}

function containerd(debianRoot: string): string {
  return `version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${PAUSE_IMAGE}"
restrict_oom_score_adj = true
disable_apparmor = true
cni = { bin_dir = ${JSON.stringify(join(debianRoot, "usr/lib/cni"))}, conf_dir = "/etc/cni/test-node" }
registry = { config_path = "/etc/containerd/hosts" }
`;
}

function hosts(server: string): string {
  return `server = "http://${server}"\n[host."http://${server}"]\n`;
}

function cni(): object {
  const ipam = { type: "host-local", subnet: POD_RANGE };
  return {
    cniVersion: "1.0.0",
    name: "pods",
    plugins: [
      { type: "bridge", bridge: "cni0", isDefaultGateway: true, hairpinMode: true, ipam },
      { type: "portmap", capabilities: { portMappings: true } },
    ],
  };
}

function registry(addr: string, name: string): object {
  return {
    version: "0.1",
    log: { level: "warn" },
    storage: { filesystem: { rootdirectory: `/var/lib/registry/${name}` }, delete: { enabled: true } },
    http: { addr },
  };
}

function corefile(folder: string): string {
  return `.:53 {
  bind ${NODE_ADDRESS}
  kubernetes cluster.local in-addr.arpa {
    kubeconfig ${join(folder, "kubeconfig")}
    ttl 1
  }
}
`;
}

function storage(): object[] {
  const onThisNode = { key: "kubernetes.io/hostname", operator: "In", values: [NODE_NAME] };
  return [
    {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: STORAGE_CLASS, annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      provisioner: "kubernetes.io/no-provisioner",
      volumeBindingMode: "WaitForFirstConsumer",
    },
    ...VOLUMES.map((name) => ({
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name },
      spec: {
        storageClassName: STORAGE_CLASS,
        capacity: { storage: "100Gi" },
        accessModes: ["ReadWriteOnce", "ReadWriteMany"],
        local: { path: `/var/volumes/${name}` },
        nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [onThisNode] }] } },
      },
    })),
  ];
}
