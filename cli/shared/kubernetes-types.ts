export interface KubernetesType {
  readonly apiVersion: string;
  readonly kind: string;
  /** The resource's name in REST paths and RBAC rules, such as `networkpolicies`. */
  readonly plural: string;
  readonly namespaced: boolean;
}

export const MANIFEST_TYPE = "kubernetes_manifest";

const RBAC = "rbac.authorization.k8s.io/v1";
const NETWORKING = "networking.k8s.io/v1";

type Row = readonly [type: string, apiVersion: string, kind: string, plural: string, scope?: "cluster"];

const ROWS: readonly Row[] = [
  ["namespace_v1", "v1", "Namespace", "namespaces", "cluster"],
  ["pod_v1", "v1", "Pod", "pods"],
  ["replication_controller_v1", "v1", "ReplicationController", "replicationcontrollers"],
  ["service_v1", "v1", "Service", "services"],
  ["config_map_v1", "v1", "ConfigMap", "configmaps"],
  ["secret_v1", "v1", "Secret", "secrets"],
  ["persistent_volume_claim_v1", "v1", "PersistentVolumeClaim", "persistentvolumeclaims"],
  ["persistent_volume_v1", "v1", "PersistentVolume", "persistentvolumes", "cluster"],
  ["resource_quota_v1", "v1", "ResourceQuota", "resourcequotas"],
  ["limit_range_v1", "v1", "LimitRange", "limitranges"],
  ["service_account_v1", "v1", "ServiceAccount", "serviceaccounts"],
  ["deployment_v1", "apps/v1", "Deployment", "deployments"],
  ["stateful_set_v1", "apps/v1", "StatefulSet", "statefulsets"],
  ["daemon_set_v1", "apps/v1", "DaemonSet", "daemonsets"],
  ["job_v1", "batch/v1", "Job", "jobs"],
  ["cron_job_v1", "batch/v1", "CronJob", "cronjobs"],
  ["horizontal_pod_autoscaler_v2", "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"],
  ["pod_disruption_budget_v1", "policy/v1", "PodDisruptionBudget", "poddisruptionbudgets"],
  ["role_v1", RBAC, "Role", "roles"],
  ["role_binding_v1", RBAC, "RoleBinding", "rolebindings"],
  ["cluster_role_v1", RBAC, "ClusterRole", "clusterroles", "cluster"],
  ["cluster_role_binding_v1", RBAC, "ClusterRoleBinding", "clusterrolebindings", "cluster"],
  ["network_policy_v1", NETWORKING, "NetworkPolicy", "networkpolicies"],
  ["ingress_v1", NETWORKING, "Ingress", "ingresses"],
  ["ingress_class_v1", NETWORKING, "IngressClass", "ingressclasses", "cluster"],
  ["storage_class_v1", "storage.k8s.io/v1", "StorageClass", "storageclasses", "cluster"],
  ["priority_class_v1", "scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", "cluster"],
  ["runtime_class_v1", "node.k8s.io/v1", "RuntimeClass", "runtimeclasses", "cluster"],
];

/** The provider's typed resources, by Terraform type. */
export const KUBERNETES_TYPES: ReadonlyMap<string, KubernetesType> = new Map(
  ROWS.map(([type, apiVersion, kind, plural, scope]) => [
    `kubernetes_${type}`,
    { apiVersion, kind, plural, namespaced: scope === undefined },
  ]),
);

/** Without a suffix, these are beta APIs of another shape. Every other name without one is an alias of its `_v1`. */
const BETA_TYPES = new Set(["kubernetes_cron_job", "kubernetes_ingress", "kubernetes_pod_disruption_budget"]);

/** Undefined for anything but a typed resource, and so for `kubernetes_manifest`, whose kind is in its values. */
export function kubernetesType(terraformType: string): KubernetesType | undefined {
  if (BETA_TYPES.has(terraformType)) return undefined;
  const name = terraformType === "kubernetes_daemonset" ? "kubernetes_daemon_set" : terraformType;
  return KUBERNETES_TYPES.get(name) ?? KUBERNETES_TYPES.get(`${name}_v1`);
}
