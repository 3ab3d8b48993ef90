// The shop on Raspberry Pis, with Ceph and a Samba domain. The key, addresses, disks and registry are placeholders.
// Deploy edge-cluster, boot the machines from the files that it writes, set `booted`, and deploy the stacks in order.
import type { App } from "cdktf";
import { KubernetesStack, Namespace, Peer, Service, Stack } from "keelson";
import { CephBlockStorage, CephCluster, CephFileStorage, RookOperator, SambaDomainController } from "keelson/addons";
import { K0sCluster, type K0sNode } from "keelson/bare-metal";
import { defineShop, type ShopVersions } from "../shop";

const versions: ShopVersions = { web: "1.28-alpine", api: "v12.2.12", db: "17.6-alpine" };

const booted = false;
const backend = { kind: "local", directory: ".state" } as const;
const SITE = "192.168.10.0/24";
const ROUTER = "192.168.10.1";
const STORAGE_NODES = ["pi-4", "pi-5", "pi-6"];

function pi(number: number, settings: Partial<K0sNode> = {}): K0sNode {
  return { name: `pi-${number}`, network: { addresses: [`192.168.10.${10 + number}/24`] }, ...settings };
}

export function define(app: App): void {
  const cluster = new K0sCluster(new Stack(app, "edge-cluster", { backend }), "edge", {
    version: "v1.34.10+k0s.0",
    booted,
    sshKeys: ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIReplaceThisWithYourOwnPublicKey admin@example.com"],
    hosts: { network: { gateways: [ROUTER], nameServers: [ROUTER] }, kernelModules: ["rbd", "ceph"] },
    nodes: [
      pi(1, { role: "controller+worker" }),
      pi(2, { role: "controller+worker" }),
      pi(3, { role: "controller+worker" }),
      pi(4, { labels: { storage: "ceph" } }),
      pi(5, { labels: { storage: "ceph" } }),
      pi(6, { labels: { storage: "ceph" }, os: "flatcar" }),
      pi(7, { disabled: true }),
    ],
    cni: { kind: "calico", wireguard: true },
    loadBalancing: { kind: "virtual-ip", address: "192.168.10.10/24" },
    registry: { server: "registry.example.com/edge" },
  });
  const stack = (layer: string) => new KubernetesStack(app, `edge-${layer}`, { cluster, backend });

  const operator = new RookOperator(stack("operators"), "rook-ceph");
  const ceph = new CephCluster(stack("platform"), "ceph", {
    operator,
    storage: {
      kind: "devices",
      nodes: Object.fromEntries(
        STORAGE_NODES.map((node) => [node, [`/dev/disk/by-id/usb-replace-with-disk-of-${node}`]]),
      ),
    },
    placement: { all: { nodeSelector: { storage: "ceph" } } },
  });
  const storageClass = new CephBlockStorage(ceph, "ceph-block", { isDefault: true });
  new CephFileStorage(ceph, "ceph-files");

  const directory = new Namespace(stack("directory"), "directory", { securityLevel: "baseline" });
  const domain = { domain: "ad.example.com", dnsForwarders: [ROUTER], storage: { storageClass } };
  const first = new SambaDomainController(directory, "dc1", {
    ...domain,
    action: { kind: "provision" },
    podAddresses: ["10.244.255.1"],
  });
  new SambaDomainController(directory, "dc2", {
    ...domain,
    action: { kind: "join", nameServers: first.nameServers, password: first.password },
    podAddresses: ["10.244.255.2"],
    affinity: { awayFrom: [{ pods: first.workload, strength: "require" }] },
  });

  const { namespace, web } = defineShop(stack("shop"), { versions, storageClass, scaling: { replicas: 2 } });
  new Service(namespace, "storefront", {
    workload: web,
    type: "NodePort",
    ports: [{ port: 80, targetPort: 8080, nodePort: 30080 }],
    // Only nodes that run the front end answer, and the policy sees the client's address.
    externalTrafficPolicy: "Local",
  });
  web.allowFrom(Peer.cidr(SITE));
}
