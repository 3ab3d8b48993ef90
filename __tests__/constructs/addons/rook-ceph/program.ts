import { type Cluster, KubernetesStack } from "keelson";
import { CephCluster, type CephClusterProps, RookOperator, type RookOperatorProps } from "keelson/addons";
import type { Project } from "../../../support/project";

export const THREE_NODES = { kind: "devices", nodes: { a: ["/dev/sdb"], b: ["/dev/sdb"], c: ["/dev/sdb"] } } as const;

export interface CephProgram {
  readonly cluster?: Partial<Cluster>;
  readonly operator?: RookOperatorProps;
  /** Null leaves the Ceph cluster out. */
  readonly ceph?: Partial<CephClusterProps> | null;
  readonly classes?: (ceph: CephCluster) => unknown;
  readonly release?: boolean;
}

export interface CephObject {
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly spec: Record<string, unknown>;
}

/** Synthesizes the stacks "operators" and "platform", and returns the custom resources of the second. */
export function synthCeph(project: Project, program: CephProgram = {}): CephObject[] {
  const cluster: Cluster = {
    connection: { auth: { kind: "kubeconfig", context: "edge" } },
    ...program.cluster,
    network: { cni: "calico", apiServer: { addresses: ["10.0.0.1/32"] } },
  };
  project.synth((app) => {
    const props = { cluster, backend: { kind: "local", directory: ".state" }, waitForReady: false } as const;
    const operator = new RookOperator(new KubernetesStack(app, "operators", props), "rook-ceph", program.operator);
    const platform = new KubernetesStack(app, "platform", props);
    if (program.release) platform.releaseAllData();
    if (program.ceph === null) return;
    const ceph = new CephCluster(platform, "ceph", { operator, storage: THREE_NODES, ...program.ceph });
    program.classes?.(ceph);
  });
  type Synthesized = { resource: { kubernetes_manifest?: Record<string, { manifest: CephObject }> } };
  const manifests = project.stack("platform").json<Synthesized>().resource.kubernetes_manifest ?? {};
  return Object.values(manifests).map(({ manifest }) => manifest);
}
