// What changes in a refresh although nobody has changed anything.
import { formatPath } from "../../shared/field-path";
import { isObject, type JsonObject } from "../../shared/json";
import { type AttributeChange, valueAt } from "./attributes";

/** By resource type, the paths that the cloud maintains, or that mirror another resource. */
const NOISE: readonly (readonly [type: RegExp, path: RegExp])[] = [
  [/./, /^(etag|update_time|modified_at|last_modified|last_updated|reconciling|timeouts|status|state)\b/],
  [/^google_gkeonprem_/, /^(validation_check|fleet|effective_annotations|local_name|delete_time)\b/],
  [/^aws_eks_cluster$/, /^platform_version$/],
  [/^aws_eks_node_group$/, /^resources\b/],
  [/^aws_autoscaling_group$/, /^(predicted_capacity|warm_pool_size|load_balancers|target_group_arns|traffic_source)\b/],
  [/^aws_eip$/, /^(association_id|instance|network_interface|private_dns|private_ip)$/],
  [/^aws_iam_policy$/, /^attachment_count$/],
  [/^aws_vpc_endpoint$/, /^(cidr_blocks|dns_entry|network_interface_ids)\b/],
  [/^(kubernetes_|helm_release$)/, /^metadata(\[0\])?\.(generation|resource_version|last_deployed)$/],
  [
    /^kubernetes_/,
    /^(metadata|spec\[0\]\.template\[0\]\.metadata)\[0\]\.annotations\["kubectl\.kubernetes\.io\/restartedAt"\]$/,
  ],
  [/^kubernetes_persistent_volume_claim/, /^spec\[0\]\.volume_name$/],
];

/** These mirror resources of their own, which are checked in their own right, unless the resource declares them itself. */
const MIRRORS: Readonly<Record<string, RegExp>> = {
  aws_s3_bucket:
    /^(versioning|server_side_encryption_configuration|policy|lifecycle_rule|logging|cors_rule|website|grant|acl|replication_configuration)$/,
  aws_vpc_endpoint: /^(route_table_ids|subnet_ids|security_group_ids)$/,
};

/** Sizes that belong to an autoscaler, unless the code gives a plain number. */
const SIZES = /^(scaling_config\[0\]\.desired_size|desired_capacity|spec\[0\]\.replicas)$/;

/** Each repeats the attribute beside it, with the provider's defaults merged in. */
const MERGED: Readonly<Record<string, string>> = {
  tags_all: "tags",
  effective_labels: "labels",
  terraform_labels: "labels",
};

export function withoutNoise(
  type: string,
  changes: readonly AttributeChange[],
  config: JsonObject | undefined,
  types: ReadonlySet<string>,
) {
  const lifecycle = config?.["lifecycle"];
  const ignored = (
    isObject(lifecycle) && Array.isArray(lifecycle["ignore_changes"]) ? lifecycle["ignore_changes"] : []
  ).map(String);
  const paths = new Set(changes.map(({ path }) => formatPath(path)));
  const hasParts = [...types].some((other) => other.startsWith(`${type}_`));
  return changes.filter(({ path }) => {
    const text = formatPath(path);
    const [top = "", ...rest] = path;
    const declared = valueAt(config, path);
    if (ignored.some((prefix) => text.startsWith(prefix) && /^($|[.[])/.test(text.slice(prefix.length)))) return false;
    if (SIZES.test(text)) return /^\d+$/.test(String(declared));
    const twin = MERGED[top];
    if (twin && paths.has(formatPath([twin, ...rest]))) return false;
    if (declared !== undefined && !isObject(declared)) return true;
    if (hasParts && config?.[top] === undefined && MIRRORS[type]?.test(String(top))) return false;
    return !NOISE.some(([types, pattern]) => types.test(type) && pattern.test(text));
  });
}
