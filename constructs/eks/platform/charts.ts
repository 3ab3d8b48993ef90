import type { HelmChartProps } from "../../packages/helm-chart";
import { minorOf } from "../versions";

/** A chart of the platform. Each is installed in kube-system, as a release and a service account of this name. */
export type PlatformChartName =
  "aws-load-balancer-controller" | "metrics-server" | "cluster-autoscaler" | "external-dns" | "nvidia-device-plugin";

export type PlatformChart = Pick<HelmChartProps, "repository" | "version" | "values">;

/** The load balancer that all Ingresses share. */
export interface LoadBalancerSettings {
  readonly internal: boolean;
  readonly ipv6: boolean;
  readonly subnetIds: readonly string[];
  readonly certificateArns: readonly string[];
  readonly allowedCidrs?: readonly string[];
}

export interface ChartContext {
  readonly clusterName: string;
  readonly version: string;
  readonly region: string;
  readonly vpcId: string;
  readonly tags: Readonly<Record<string, string>>;
}

export const INGRESS_CLASS = "alb";

export const INGRESS_ANNOTATIONS = {
  "alb.ingress.kubernetes.io/listen-ports": '[{"HTTP":80},{"HTTPS":443}]',
  "alb.ingress.kubernetes.io/ssl-redirect": "443",
  // Only ready pods are targets, so any answer but a server error will do. Few applications answer "/" with 200.
  "alb.ingress.kubernetes.io/success-codes": "200-499",
};

/** The autoscaler holds a copy of the scheduler, so its minor version must be the cluster's. */
const AUTOSCALER_PATCHES: Readonly<Record<number, number>> = { 30: 7, 31: 5, 32: 7, 33: 6, 34: 5, 35: 2, 36: 1 };

const requests = (cpu: string, memory: string) => ({ requests: { cpu, memory } });

export function loadBalancerController(context: ChartContext, balancer: LoadBalancerSettings): PlatformChart {
  return {
    repository: "https://aws.github.io/eks-charts",
    version: "3.5.0",
    values: {
      clusterName: context.clusterName,
      // Pods cannot reach the instance metadata, where it would look these up.
      region: context.region,
      vpcId: context.vpcId,
      serviceAccount: { name: "aws-load-balancer-controller" },
      defaultTargetType: "ip",
      defaultTags: context.tags,
      // Otherwise each upgrade makes a new certificate, and the webhook fails until the pods have it.
      keepTLSSecret: true,
      enableShield: false,
      enableWaf: false,
      resources: requests("50m", "128Mi"),
      podDisruptionBudget: { maxUnavailable: 1 },
      ingressClass: INGRESS_CLASS,
      ingressClassParams: {
        spec: {
          group: { name: context.clusterName },
          scheme: balancer.internal ? "internal" : "internet-facing",
          ipAddressType: balancer.ipv6 ? "dualstack" : "ipv4",
          subnets: { ids: balancer.subnetIds },
          sslPolicy: "ELBSecurityPolicy-TLS13-1-2-2021-06",
          loadBalancerAttributes: [{ key: "routing.http.drop_invalid_header_fields.enabled", value: "true" }],
          ...(balancer.certificateArns.length > 0 && { certificateArn: balancer.certificateArns }),
          ...(balancer.allowedCidrs && { inboundCIDRs: balancer.allowedCidrs }),
        },
      },
    },
  };
}

export function metricsServer(): PlatformChart {
  return {
    repository: "https://kubernetes-sigs.github.io/metrics-server",
    version: "3.13.1",
    // While it is down, the API's discovery is incomplete and no namespace can finish being deleted.
    values: { replicas: 2, podDisruptionBudget: { enabled: true, maxUnavailable: 1 } },
  };
}

export function clusterAutoscaler({ clusterName, region, version }: ChartContext): PlatformChart {
  const minor = minorOf("version", version);
  return {
    repository: "https://kubernetes.github.io/autoscaler",
    version: "9.59.0",
    values: {
      autoDiscovery: { clusterName },
      awsRegion: region,
      image: { tag: `v1.${minor}.${AUTOSCALER_PATCHES[minor] ?? 0}` },
      rbac: { serviceAccount: { name: "cluster-autoscaler" } },
      extraArgs: { "balance-similar-node-groups": true, expander: "least-waste", v: 2 },
      resources: requests("100m", "300Mi"),
    },
  };
}

export function externalDns({ clusterName, region }: ChartContext, domain: string): PlatformChart {
  return {
    repository: "https://kubernetes-sigs.github.io/external-dns",
    version: "1.21.1",
    values: {
      provider: { name: "aws" },
      env: [{ name: "AWS_REGION", value: region }],
      serviceAccount: { name: "external-dns" },
      domainFilters: [domain],
      extraArgs: { "aws-zone-type": "public" },
      // It deletes only records that its TXT records mark as this cluster's.
      policy: "sync",
      txtOwnerId: clusterName,
      // With no dot in the prefix, the mark of the zone's own name would lie outside the zone.
      txtPrefix: "owner-%{record_type}.",
      resources: requests("10m", "64Mi"),
    },
  };
}

export function nvidiaDevicePlugin(): PlatformChart {
  return {
    repository: "https://nvidia.github.io/k8s-device-plugin",
    version: "0.19.3",
    values: { tolerations: [{ operator: "Exists" }] },
  };
}
