import type { Connection } from "../../../cli/network/analysis";

const metadataOf = (id: string) => ({ namespace: id.split("/")[0], name: id.split("/")[1] });

/** A Deployment whose pods have the label `app` with its name. */
export function deployment(id: string, ports: object[] = []) {
  const metadata = metadataOf(id);
  const template = { metadata: { labels: { app: metadata.name } }, spec: { containers: [{ ports }] } };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { template } };
}

export function policy(id: string, spec: object) {
  return { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata: metadataOf(id), spec };
}

export const app = (name: string) => ({ matchLabels: { app: name } });
export const denyAll = (namespace: string) => policy(`${namespace}/deny`, { policyTypes: ["Ingress", "Egress"] });

export const lines = (connections: readonly Connection[]): string[] =>
  connections.map(({ from, to, ports }) => `${from} > ${to} ${ports.join(",")}`).sort();
