// How the Kubernetes provider's attributes correspond to Kubernetes' fields, where camel case is not the whole story.
// An entry is `name`, or `parent.name` where the name means different things in different places. At the top of an
// object the parent is its kind, and just below `spec` it may also be given as `Kind/spec`.
import { words } from "./collections";

export interface Field {
  readonly name: string;
  /**
   * `blocks`: a list in Kubernetes too. `list`: of scalars. `map`: its keys are the user's. `inline`: its fields belong to the parent.
   * `integer`, `octal`: a number that the provider keeps as a string. `setting`: no part of the object.
   */
  readonly shape: "plain" | "blocks" | "list" | "map" | "inline" | "integer" | "octal" | "setting";
  /** Whether `false` or `0` says something else than leaving the field out. */
  readonly keepsZero: boolean;
}

const pairs = (text: string) => words(text).map((pair) => pair.split("=") as [string, string]);

const RENAMED_BLOCKS = pairs(`
  spec.container=containers init_container=initContainers spec.volume=volumes volume_mount=volumeMounts
  volume_device=volumeDevices container.port=ports init_container.port=ports spec.port=ports http_header=httpHeaders
  node_selector_term=nodeSelectorTerms option=options readiness_gate=readinessGates sysctl=sysctls
  toleration=tolerations topology_spread_constraint=topologySpreadConstraints rule=rules subject=subjects
  spec.volume_claim_template=volumeClaimTemplates on_pod_condition=onPodConditions match_expression=matchExpressions
  limit=limits image_pull_secret=imagePullSecrets ServiceAccount.secret=secrets spec.metric=metrics policy=policies
  http.path=paths`);

const NAMES = new Map([
  ...RENAMED_BLOCKS,
  ...pairs(`
    host_ipc=hostIPC host_pid=hostPID host_ip=hostIP cluster_ip=clusterIP cluster_ips=clusterIPs client_ip=clientIP
    external_ips=externalIPs load_balancer_ip=loadBalancerIP non_resource_urls=nonResourceURLs timezone=timeZone
    run_as_username=runAsUserName downward_api=downwardAPI storage_provisioner=provisioner volume_id=volumeID
    DaemonSet/spec.strategy=updateStrategy ceph_fs=cephfs target_ww_ns=targetWWNs dataset_uuid=datasetUUID pd_id=pdID
    data_disk_uri=diskURI endpoints_name=endpoints ceph_monitors=monitors rados_user=user rbd_image=image
    rbd_pool=pool`),
]);

const SHAPE_MEMBERS: readonly (readonly [Field["shape"], readonly string[]])[] = [
  ["blocks", RENAMED_BLOCKS.map(([key]) => key)],
  [
    "blocks",
    words(`
      match_expressions match_fields preferred_during_scheduling_ignored_during_execution env env_from host_aliases
      pod_affinity.required_during_scheduling_ignored_during_execution image_pull_secrets items sources
      pod_anti_affinity.required_during_scheduling_ignored_during_execution allowed_topologies
      match_label_expressions cluster_role_selectors egress ingress ports to from tls`),
  ],
  [
    "map",
    words(`
      annotations labels match_labels node_selector limits requests volume_attributes options binary_data data
      capacity hard default default_request max min max_limit_request_ratio Service/spec.selector
      ReplicationController/spec.selector StorageClass.parameters`),
  ],
  [
    "list",
    words(`
      values namespaces match_label_keys monitors ceph_monitors access_modes target_ww_ns external_ips cluster_ips
      load_balancer_source_ranges mount_options scopes api_groups resource_names rule.resources verbs args command add
      drop nameservers searches hostnames ip_families non_resource_urls policy_types except hosts supplemental_groups`),
  ],
  ["inline", ["persistent_volume_source"]],
  [
    "integer",
    words(`
      replicas run_as_group run_as_user fs_group toleration_seconds ttl_seconds_after_finished
      max_surge max_unavailable min_available port target_port`),
  ],
  ["octal", ["default_mode", "mode"]],
  [
    "setting",
    words(`
      id timeouts wait_for_default_service_account wait_for_rollout wait_for_completion wait_for_load_balancer
      wait_for_service_account_token wait_until_bound target_state default_secret_name data_wo data_wo_revision
      binary_data_wo binary_data_wo_revision Secret.data Secret.binary_data target_cpu_utilization_percentage
      Service.status Ingress.status // depends_on lifecycle provider provisioner connection count for_each`),
  ],
];
const SHAPES = new Map(SHAPE_MEMBERS.flatMap(([shape, keys]) => keys.map((key) => [key, shape] as const)));

const KEEPS_ZERO = new Set(
  words(`
    automount_service_account_token enable_service_links allow_privilege_escalation run_as_non_root replicas
    allocate_load_balancer_node_ports termination_grace_period_seconds revision_history_limit backoff_limit
    parallelism failed_jobs_history_limit successful_jobs_history_limit stabilization_window_seconds
    run_as_group run_as_user fs_group toleration_seconds ttl_seconds_after_finished max_surge max_unavailable
    min_available PriorityClass.value lun`),
);

const known = new Map<string, Map<string, Field>>();

/** The `parent` under which the attributes inside a block are looked up. */
export function scopeOf(parent: string, block: string): string {
  return block === "spec" && /^[A-Z]/.test(parent) ? `${parent}/spec` : block;
}

export function fieldOf(parent: string, attribute: string): Field {
  let fields = known.get(parent);
  if (fields === undefined) known.set(parent, (fields = new Map()));
  let field = fields.get(attribute);
  if (field === undefined) {
    const keys = [`${parent}.${attribute}`, `${parent.replace(/^.*\//, "")}.${attribute}`, attribute];
    const first = <T>(table: ReadonlyMap<string, T>) => keys.map((key) => table.get(key)).find(Boolean);
    field = {
      name: first(NAMES) ?? attribute.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
      shape: first(SHAPES) ?? "plain",
      keepsZero: keys.some((key) => KEEPS_ZERO.has(key)),
    };
    fields.set(attribute, field);
  }
  return field;
}
