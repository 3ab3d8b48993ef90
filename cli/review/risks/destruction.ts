import { Marks } from "../../../constructs/terraform/formats/marks";
import { code } from "../../shared/markdown";
import type { Change, Finding, StackReview } from "../model";
import { markOf, objectsAt, textAt } from "../values";
import { listOf } from "./grants";
import { HELM_TYPE } from "../../shared/helm";

const CLUSTER_TYPE =
  /^(aws_eks_cluster|google_container_cluster|google_gkeonprem_\w+_cluster|azurerm_kubernetes_cluster)$/;

const CLUSTER_KEY = /^\w*Cluster\//;

const DATA_TYPES = new Set(
  `aws_s3_bucket aws_db_instance aws_rds_cluster aws_dynamodb_table aws_ebs_volume aws_efs_file_system aws_kms_key
   aws_ecr_repository aws_secretsmanager_secret aws_elasticache_cluster aws_elasticache_replication_group
   aws_opensearch_domain aws_redshift_cluster aws_docdb_cluster aws_msk_cluster aws_backup_vault aws_route53_zone
   google_storage_bucket google_sql_database_instance google_sql_database google_compute_disk google_bigquery_dataset
   google_bigquery_table google_spanner_database google_filestore_instance google_kms_crypto_key
   google_secret_manager_secret google_artifact_registry_repository azurerm_storage_account azurerm_managed_disk
   azurerm_key_vault azurerm_postgresql_flexible_server azurerm_mssql_database`.split(/\s+/),
);

const LOSS_BY_KIND = new Map([
  ["Namespace", "Everything in it is deleted too."],
  ["CustomResourceDefinition", "Every object of its kind is deleted too."],
  ...`PersistentVolumeClaim PersistentVolume VolumeSnapshot ObjectBucketClaim CephCluster CephBlockPool CephFilesystem
      CephObjectStore`
    .split(/\s+/)
    .map((kind) => [kind, "Its data is lost."] as const),
]);

export const isDestroyed = ({ action }: Change): boolean => action === "delete" || action === "replace";

/** `X is deleted`, or `X is replaced because …`. */
export function fateOf(change: Change): string {
  if (change.action === "delete") return `${code(change.name)} is deleted`;
  const { forcedBy, reason } = change;
  const cause = forcedBy.length > 0 ? `${listOf(forcedBy)} ${forcedBy.length === 1 ? "changes" : "change"}` : reason;
  return `${code(change.name)} is replaced${cause === undefined ? "" : ` because ${cause}`}`;
}

const isGenerated = (change: Change) =>
  change.kind === "Secret" && markOf(change.before, "annotations", Marks.secretOrigin) === "generated";

const claimsOf = (set: unknown) =>
  objectsAt(set, "spec.volumeClaimTemplates").map((claim) => textAt(claim, "metadata.name"));

/** What goes with a resource that is deleted or replaced. */
function lossOf(change: Change): string | undefined {
  if (DATA_TYPES.has(change.type)) return "Its data is lost.";
  if (isGenerated(change)) return "Its generated value exists nowhere else.";
  if (change.kind !== "StatefulSet") return LOSS_BY_KIND.get(change.kind ?? "");
  const claims = claimsOf(change.before);
  if (claims.length === 0) return undefined;
  if (textAt(change.before, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted") === "Delete") {
    return `Its claims ${listOf(claims)} are deleted with it.`;
  }
  const isSameSet = textAt(change.before, "metadata.name") === textAt(change.after, "metadata.name");
  const left = claims.filter((claim) => !isSameSet || !claimsOf(change.after).includes(claim));
  return left.length > 0 ? `Nothing will use or guard the data in its claims ${listOf(left)}.` : undefined;
}

function lossFinding(change: Change, isGuarded: boolean): Finding | undefined {
  const subject = change.name;
  if (!isDestroyed(change)) {
    if (!isGenerated(change) || change.after === undefined) return undefined;
    if (change.before?.data_wo_revision === change.after.data_wo_revision) return undefined;
    const message = `${code(subject)} gets a new random value. Whatever stored the old one must be told.`;
    return { rule: "data", subject, blocking: false, message };
  }
  if (CLUSTER_TYPE.test(change.type)) {
    return { rule: "cluster", subject, blocking: true, message: `${fateOf(change)}, with all that runs in it.` };
  }
  // A StatefulSet's claims are under the guard, and outlive its replacement.
  const loss = lossOf(change) ?? (isGuarded && change.kind !== "StatefulSet" ? "It holds guarded data." : undefined);
  if (loss !== undefined) return { rule: "data", subject, blocking: true, message: `${fateOf(change)}. ${loss}` };
  if (change.type !== HELM_TYPE) return undefined;
  const message = `${fateOf(change)}. Helm removes what the chart made, with any claims that it does not mark to keep.`;
  return { rule: "release", subject, blocking: false, message };
}

/** The guard's keys for what a resource holds. A plan has only the keys, so this goes by their spelling. */
function keyFinder(keys: readonly string[]): (change: Change) => string[] {
  const known = new Set(keys);
  return ({ name, kind, type, before }) => {
    if (kind === "StatefulSet") {
      const [namespace, set] = [textAt(before, "metadata.namespace"), textAt(before, "metadata.name")];
      const claims = claimsOf(before).map((claim) => `PersistentVolumeClaim/${namespace}/${claim}-${set}`);
      return [name, ...claims].filter((key) => known.has(key));
    }
    if (known.has(name)) return [name];
    if (!CLUSTER_TYPE.test(type) && !DATA_TYPES.has(type)) return [];
    const ending = `/${textAt(before, "name", textAt(before, "bucket"))}`;
    return keys.filter((key) => key.endsWith(ending) && CLUSTER_KEY.test(key) === CLUSTER_TYPE.test(type));
  };
}

/** Data and clusters that go, and what the data guard does about it. */
export function destructionFindings({ changes, guard }: StackReview): Finding[] {
  const keysOf = keyFinder(guard?.keys ?? []);
  const stops = new Set(guard?.stops);
  const losses = new Map<string, Finding>();
  const staying = new Set<string>();
  const findings: Finding[] = [];

  for (const change of changes) {
    const keys = keysOf(change);
    const finding = lossFinding(change, keys.includes(change.name));
    for (const key of keys) {
      if (finding?.blocking) losses.set(key, finding);
      else staying.add(key);
      if (isDestroyed(change) && guard?.undeletable?.has(change.address)) stops.add(key);
    }
    // What the guard stops is told once, with the guard.
    if (finding !== undefined && !(finding.blocking && keys.some((key) => stops.has(key)))) findings.push(finding);
  }

  for (const key of stops) {
    const what =
      losses.get(key)?.message ??
      (staying.has(key) ? `${code(key)} stays, but would no longer be guarded.` : `${code(key)} is removed.`);
    const remedy = `If you mean it, add ${code(`stack.releaseData(${JSON.stringify(key)})`)}.`;
    findings.push({ rule: "guard", subject: key, blocking: true, message: `${what} ${remedy}` });
  }
  for (const key of guard?.releases.filter((released) => !losses.has(released)) ?? []) {
    const stays = staying.has(key);
    const message = `${code(key)} is released from the data guard${stays ? ", and stays where it is" : " and removed"}.`;
    findings.push({ rule: CLUSTER_KEY.test(key) ? "cluster" : "data", subject: key, blocking: !stays, message });
  }
  return findings;
}
