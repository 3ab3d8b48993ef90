import type { BareMetalClusterProps, VmwareClusterProps } from "keelson/gke-onprem";

export const PROJECT = { id: "acme-fleet", number: "123456789012" };
export const REGION = `projects/${PROJECT.id}/locations/us-west1`;

const shared = {
  location: "us-west1",
  version: "1.33.100-gke.89",
  adminClusterMembership: `projects/${PROJECT.id}/locations/global/memberships/admin`,
  adminUsers: ["deployer@example.com"],
};

export const METAL_LB = {
  kind: "metal-lb",
  controlPlaneVip: "10.0.0.5",
  ingressVip: "10.0.0.100",
  addressPools: [{ name: "services", addresses: ["10.0.0.100-10.0.0.119"] }],
} as const;

export const VMWARE: VmwareClusterProps = {
  ...shared,
  controlPlane: { subnet: "10.0.0.0/24", gateway: "10.0.0.1", addresses: ["10.0.0.11", "10.0.0.12", "10.0.0.13"] },
  loadBalancer: METAL_LB,
  dnsServers: ["10.0.0.2"],
  ntpServers: ["ntp.example.com"],
};

export const BARE_METAL: BareMetalClusterProps = {
  ...shared,
  controlPlaneNodes: ["10.0.0.11"],
  loadBalancer: METAL_LB,
};
