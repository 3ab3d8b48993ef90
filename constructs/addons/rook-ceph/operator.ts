import { Construct } from "constructs";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { freeId } from "../../cluster/object-construct";
import { Namespace } from "../../namespaces/namespace";
import type { Peers } from "../../network/connect";
import { Peer } from "../../network/peer";
import type { ChartLocation } from "../../packages/chart-source";
import { HelmChart } from "../../packages/helm-chart";
import type { HelmValues } from "../../packages/helm-values";
import { checked, reportError } from "../../terraform/errors";
import { deepMerge } from "../../terraform/plain-data";
import { type CephPlacement, placementOf, tolerationsOf } from "./placement";

/** Changes to one of the two charts. With `chart`, the repository and version have no defaults. */
export interface RookChartSettings extends Partial<ChartLocation> {
  /** Merged over Keelson's. @default none */
  readonly values?: HelmValues;
}

export interface RookOperatorProps {
  /** The namespace that it creates, for itself and for Ceph. It is in the drivers' names. @default the construct's id */
  readonly namespace?: string;
  /** @default `rook-ceph` v1.20.6, from Rook's repository */
  readonly operator?: RookChartSettings;
  /** @default `ceph-csi-drivers` 1.0.4, from the repository of Ceph-CSI */
  readonly drivers?: RookChartSettings;
  /** Of the operator and the drivers' controllers. The drivers themselves run on every node. @default any node */
  readonly placement?: CephPlacement;
  /** Set it where the container runtime enforces SELinux. @default false */
  readonly selinux?: boolean;
  /**
   * Who may reach Ceph's ports, which also demand a key. The nodes' kernels must, from addresses that depend on the CNI.
   * @default anything
   */
  readonly clients?: Peers;
  /** Denies all other traffic, apart from that inside the namespace and to the API server. @default true */
  readonly isolated?: boolean;
}

const OPERATOR = { chart: "rook-ceph", repository: "https://charts.rook.io/release", version: "v1.20.6" };
const DRIVERS = { chart: "ceph-csi-drivers", repository: "https://ceph.github.io/ceph-csi-operator", version: "1.0.4" };
const CEPH_PORTS = [{ port: 3300 }, { port: 6789 }, { port: 6800, endPort: 7568 }];

function chartProps(location: ChartLocation, values: HelmValues, { values: own, ...given }: RookChartSettings = {}) {
  const { chart } = given;
  return { ...(chart === undefined ? { ...location, ...given } : { ...given, chart }), values: deepMerge(values, own) };
}

/** The Rook operator and Ceph's CSI drivers. It brings definitions, so it goes in an earlier stack than the cluster. */
export class RookOperator extends Construct {
  /** The namespace of the operator and its drivers. */
  readonly namespace: Namespace;
  /** The operator's Helm release. */
  readonly operator: HelmChart;
  /** The CSI drivers' Helm release. */
  readonly drivers: HelmChart;

  constructor(scope: Construct, id: string, props: RookOperatorProps = {}) {
    super(scope, freeId(scope, id, "RookOperator"));
    const { isolated = true, placement, selinux = false } = props;
    // OSDs open the node's disks, and the drivers mount volumes on it.
    this.namespace = new Namespace(this, props.namespace ?? id, { securityLevel: "privileged", isolated });
    if (isolated) {
      this.namespace.allowInside();
      this.namespace.allowApiServer();
      this.namespace.allowFrom(props.clients ?? Peer.anywhere(), { ports: CEPH_PORTS });
    } else if (props.clients) {
      reportError(this, "clients limits nothing with isolated: false. Remove one of them.");
    }
    if (/^v?(0\.|1\.1?\d\.)/.test(props.operator?.version ?? "")) {
      reportError(
        this,
        `operator.version is ${props.operator?.version}, whose drivers are set up in another way. Use v1.20 or later.`,
      );
    }

    const values = {
      currentNamespaceOnly: true,
      hostpathRequiresPrivileged: selinux,
      priorityClassName: "system-cluster-critical",
      nodeSelector: placement?.nodeSelector,
      tolerations: tolerationsOf(placement?.tolerations),
      "ceph-csi-operator": {
        controllerManager: {
          nodeSelector: placement?.nodeSelector,
          tolerations: tolerationsOf(placement?.tolerations),
        },
      },
    };
    this.operator = new HelmChart(this.namespace, "rook-ceph", {
      ...chartProps(OPERATOR, values, props.operator),
      crdGroups: ["ceph.rook.io", "csi.ceph.io"],
      timeoutSeconds: 600,
    });
    this.drivers = new HelmChart(this.namespace, "ceph-csi-drivers", {
      ...chartProps(DRIVERS, this.driverValues(props), props.drivers),
      after: [this.operator],
    });
  }

  /** The provisioner that a storage class names. */
  driverName(driver: "rbd" | "cephfs"): string {
    return `${this.namespace.name}.${driver}.csi.ceph.com`;
  }

  private driverValues({ placement, selinux = false }: RookOperatorProps): HelmValues {
    const { nodeAffinity, tolerations } = checked(this, () => placementOf(placement)) ?? {};
    // The chart writes an empty list of tolerations for each driver, which hides any in driverSpecDefaults.
    const driver = (name: "rbd" | "cephfs") => ({
      enabled: true,
      name: this.driverName(name),
      nodePlugin: { priorityClassName: "system-node-critical", tolerations: [{ operator: "Exists" }] },
      controllerPlugin: {
        priorityClassName: "system-cluster-critical",
        tolerations,
        affinity: nodeAffinity && { nodeAffinity },
      },
    });
    const { kubeletDirectory } = KubernetesStack.of(this).cluster;
    return {
      operatorConfig: {
        namespace: this.namespace.name,
        driverSpecDefaults: {
          // The operator's chart makes it.
          imageSet: { name: "rook-csi-operator-image-set-configmap" },
          nodePlugin: { kubeletDirPath: kubeletDirectory, enableSeLinuxHostMount: selinux },
        },
      },
      drivers: { rbd: driver("rbd"), cephfs: driver("cephfs"), nfs: { enabled: false }, nvmeof: { enabled: false } },
    };
  }
}
