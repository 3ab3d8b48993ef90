/** The kinds that have a typed resource in the Kubernetes provider. Any other is a `kubernetes_manifest`. */
export const TYPED_RESOURCES = {
  ClusterRole: "kubernetes_cluster_role_v1",
  ClusterRoleBinding: "kubernetes_cluster_role_binding_v1",
  ConfigMap: "kubernetes_config_map_v1",
  CronJob: "kubernetes_cron_job_v1",
  DaemonSet: "kubernetes_daemon_set_v1",
  Deployment: "kubernetes_deployment_v1",
  HorizontalPodAutoscaler: "kubernetes_horizontal_pod_autoscaler_v2",
  Ingress: "kubernetes_ingress_v1",
  Job: "kubernetes_job_v1",
  LimitRange: "kubernetes_limit_range_v1",
  Namespace: "kubernetes_namespace_v1",
  NetworkPolicy: "kubernetes_network_policy_v1",
  PersistentVolumeClaim: "kubernetes_persistent_volume_claim_v1",
  PodDisruptionBudget: "kubernetes_pod_disruption_budget_v1",
  ResourceQuota: "kubernetes_resource_quota_v1",
  Role: "kubernetes_role_v1",
  RoleBinding: "kubernetes_role_binding_v1",
  Secret: "kubernetes_secret_v1",
  Service: "kubernetes_service_v1",
  ServiceAccount: "kubernetes_service_account_v1",
  StatefulSet: "kubernetes_stateful_set_v1",
  StorageClass: "kubernetes_storage_class_v1",
} as const;

export type TypedKind = keyof typeof TYPED_RESOURCES;

/** Built-in and common kinds that are in no namespace, besides those whose names start with "Cluster". */
const CLUSTER_WIDE = [
  "APIService",
  "CSIDriver",
  "CustomResourceDefinition",
  "GatewayClass",
  "IngressClass",
  "MutatingWebhookConfiguration",
  "Namespace",
  "PersistentVolume",
  "PriorityClass",
  "RuntimeClass",
  "StorageClass",
  "ValidatingAdmissionPolicy",
  "ValidatingAdmissionPolicyBinding",
  "ValidatingWebhookConfiguration",
  "VolumeSnapshotClass",
];

/** Groups in which a kind that starts with "Cluster" is in a namespace, such as k0s's ClusterConfig. */
const NAMESPACED_GROUP =
  /(^|\.)cluster\.x-k8s\.io$|^(k0s\.k0sproject\.io|operators\.coreos\.com|logging\.banzaicloud\.io)$/;

/** A guess from the name, for where no cluster can be asked. */
export function isClusterWide({ apiVersion, kind }: { readonly apiVersion: string; readonly kind: string }): boolean {
  return CLUSTER_WIDE.includes(kind) || (/^Cluster[A-Z]/.test(kind) && !NAMESPACED_GROUP.test(groupOf(apiVersion)));
}

/** The provider drops tolerations with these keys when it reads a pod back. */
export const UNREADABLE_TOLERATIONS =
  /^node\.kubernetes\.io\/(not-ready|unreachable|unschedulable|network-unavailable|(memory|disk|pid)-pressure)$/;

/** Empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.includes("/") ? apiVersion.slice(0, apiVersion.indexOf("/")) : "";
}

const BUILT_IN_GROUP =
  /^([^.]*|(networking|storage|rbac\.authorization|scheduling|node|admissionregistration|apiextensions|apiregistration)\.k8s\.io)$/;

/** Whether Kubernetes itself serves it. Some custom groups end in `.k8s.io` too. */
export function isBuiltIn(apiVersion: string): boolean {
  return BUILT_IN_GROUP.test(groupOf(apiVersion));
}

/** File modes that are valid as numbers, but far likelier meant as octal. */
export const DECIMAL_MODES: readonly number[] = [400, 440, 444];
