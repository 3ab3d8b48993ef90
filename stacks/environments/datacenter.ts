// The shop on GKE on VMware, with state in GCS. The project, bucket, people and addresses are placeholders.
import type { App } from "cdktf";
import { KubernetesStack, Peer, Service } from "keelson";
import { GoogleStack, VmwareCluster, VmwareNodePool } from "keelson/gke-onprem";
import { defineShop, type ShopVersions } from "../shop";

const versions: ShopVersions = { web: "1.28-alpine", api: "v12.2.12", db: "17.6-alpine" };

const project = { id: "replace-with-your-project", number: "111111111111" };
const backend = { kind: "gcs", bucket: `${project.id}-state` } as const;
const OFFICE = "10.20.0.0/16";

export function define(app: App): void {
  const fleet = new GoogleStack(app, "datacenter-cluster", { backend, project });
  const cluster = new VmwareCluster(fleet, "datacenter", {
    location: "us-west1",
    version: "1.33.100-gke.89",
    adminClusterMembership: `projects/${project.id}/locations/global/memberships/admin`,
    adminUsers: ["platform@example.com"],
    controlPlane: {
      subnet: "10.10.0.0/24",
      gateway: "10.10.0.1",
      addresses: ["10.10.0.11", "10.10.0.12", "10.10.0.13"],
    },
    loadBalancer: {
      kind: "metal-lb",
      controlPlaneVip: "10.10.0.10",
      ingressVip: "10.10.0.100",
      addressPools: [{ name: "services", addresses: ["10.10.0.100-10.10.0.119"] }],
    },
    dnsServers: ["10.10.0.2"],
    ntpServers: ["ntp.example.com"],
  });
  new VmwareNodePool(fleet, "workers", { parent: cluster, autoscaling: { minReplicas: 3, maxReplicas: 6 } });

  const stack = new KubernetesStack(app, "datacenter-shop", { cluster, backend });
  const { namespace, web } = defineShop(stack, { versions, scaling: { replicas: 2 } });
  new Service(namespace, "storefront", {
    workload: web,
    type: "LoadBalancer",
    ports: [{ port: 80, targetPort: 8080 }],
    // The policy can tell the office from the rest only if the client's address arrives.
    externalTrafficPolicy: "Local",
  });
  web.allowFrom(Peer.cidr(OFFICE));
}
