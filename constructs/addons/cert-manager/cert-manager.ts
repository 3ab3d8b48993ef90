import { Construct } from "constructs";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { Namespace } from "../../namespaces/namespace";
import { Peer } from "../../network/peer";
import type { Pods } from "../../network/pods";
import { HelmChart } from "../../packages/helm-chart";
import type { HelmValues } from "../../packages/helm-values";
import { checked, InputError, requireInteger } from "../../terraform/errors";
import { deepMerge, isPlainObject } from "../../terraform/plain-data";

export interface CertManagerProps {
  /** Of the chart. @default "v1.21.1" */
  readonly version?: string;
  /** A mirror of the chart, as an `oci://` reference or a folder. @default the project's own at quay.io */
  readonly chart?: string;
  /** The closed namespace that it creates for itself. @default "cert-manager" */
  readonly namespace?: string;
  /**
   * Issues certificates for Gateways. It needs v1.21 or later, and the Gateway API's definitions in the cluster.
   * @default whether the cluster's profile exposes workloads through a gateway
   */
  readonly gatewayApi?: boolean;
  /** Of each of its three Deployments. With more than one, each gets a disruption budget. @default 1 */
  readonly replicas?: number;
  /** Where the webhook listens. @default 10250, which clouds' firewalls already open to the API server */
  readonly webhookPort?: number;
  /** Merged over the values that this construct sets. @default none */
  readonly values?: HelmValues;
}

const CHART = "oci://quay.io/jetstack/charts/cert-manager";
const VERSION = "v1.21.1";
const WEBHOOK_PORT = 10_250;

/** cert-manager in a closed namespace. Put it in an operators stack, and its issuers in a later one. */
export class CertManager extends Construct {
  /** Secrets that a `ClusterIssuer` names go here. */
  readonly namespace: Namespace;
  /** Its Helm release. */
  readonly chart: HelmChart;
  /** @internal */
  readonly gatewayApi: boolean;

  constructor(scope: Construct, id: string, props: CertManagerProps = {}) {
    super(scope, id);
    const { chart = CHART, replicas = 1, webhookPort = WEBHOOK_PORT } = props;
    this.gatewayApi = props.gatewayApi ?? KubernetesStack.of(this).cluster.network.exposure?.kind === "gateway";
    this.namespace = new Namespace(this, "namespace", { name: props.namespace ?? "cert-manager" });
    checked(this, () => {
      requireInteger("replicas", replicas, 1);
      const webhook = props.values?.["webhook"];
      if (isPlainObject(webhook) && "securePort" in webhook) {
        throw new InputError("values sets webhook.securePort, which the policy would not follow. Use webhookPort.");
      }
    });

    const scaled = { replicaCount: replicas, podDisruptionBudget: { enabled: replicas > 1 } };
    const values: HelmValues = {
      // Deleting a definition deletes every certificate, so the chart leaves them behind when it is removed.
      crds: { enabled: true, keep: true },
      // The default is kube-system, which some managed clusters do not let it write to.
      global: { leaderElection: { namespace: this.namespace.name } },
      ...scaled,
      cainjector: scaled,
      webhook: { ...scaled, securePort: webhookPort },
      // This hook waits for the webhook, so it never ends on a cluster with no nodes.
      startupapicheck: { enabled: KubernetesStack.of(this).waitForReady },
      ...(this.gatewayApi && {
        config: {
          apiVersion: "controller.config.cert-manager.io/v1alpha1",
          kind: "ControllerConfiguration",
          gatewayAPI: { enabled: true },
        },
      }),
    };
    this.chart = new HelmChart(this.namespace, "cert-manager", {
      chart,
      version: props.version ?? (chart.startsWith("oci://") ? VERSION : undefined),
      values: deepMerge<unknown>(values, props.values) as HelmValues,
      crdGroups: ["cert-manager.io", "acme.cert-manager.io"],
    });
    this.chart.pods().allowTo(Peer.apiServer());
    this.pods("webhook").allowFrom(Peer.apiServer(), { ports: [{ port: webhookPort }] });
  }

  /** One component's pods, for further rules, such as one that lets a metrics scraper in. */
  pods(component: "controller" | "webhook" | "cainjector" = "controller"): Pods {
    return this.chart.pods({ "app.kubernetes.io/component": component });
  }
}
