import { code } from "../../shared/markdown";
import { diffFields } from "../field-diff";
import type { Change, Finding } from "../model";
import { textAt } from "../values";
import { fateOf, isDestroyed } from "./destruction";
import { listOf } from "./grants";

const VERSION_FIELDS = new Map([
  ["aws_eks_cluster", "version"],
  ["google_container_cluster", "min_master_version"],
  ["google_gkeonprem_vmware_cluster", "on_prem_version"],
  ["google_gkeonprem_vmware_admin_cluster", "on_prem_version"],
  ["google_gkeonprem_bare_metal_cluster", "bare_metal_version"],
  ["google_gkeonprem_bare_metal_admin_cluster", "bare_metal_version"],
  ["azurerm_kubernetes_cluster", "kubernetes_version"],
]);

const POOL_TYPE = /^(aws_eks_node_group|google_container_node_pool|google_gkeonprem_\w+_node_pool)$/;
const ROLLS_NODES = /^(version|release_version|launch_template|(node_)?config\[0\]\.(cpus|memory_mb|image|boot_disk))/;

/** A control plane moves up one minor version at a time, and never down. */
export function versionFinding(subject: string, before: string, after: string): Finding[] {
  const [from, to] = [before, after].map((version) => Number(/^v?1\.(\d+)/.exec(version)?.[1]));
  if (from === undefined || to === undefined || !(to < from || to > from + 1)) return [];
  // Google Distributed Cloud went from 1.16 to 1.28, to match Kubernetes' numbers.
  if (from === 16 && to === 28 && after.includes("gke")) return [];
  const problem = to < from ? "Kubernetes cannot go back a minor version" : `That skips 1.${from + 1}: deploy it first`;
  const message = `${code(subject)} goes from ${code(before)} to ${code(after)}. ${problem}.`;
  return [{ rule: "version", subject, blocking: true, message }];
}

export function nodeFindings(change: Change): Finding[] {
  const { type, name, before, after } = change;
  const field = VERSION_FIELDS.get(type);
  if (field !== undefined && change.action === "update") {
    return versionFinding(name, textAt(before, field), textAt(after, field));
  }
  if (!POOL_TYPE.test(type)) return [];
  const finding = (message: string): Finding[] => [{ rule: "nodes", subject: name, blocking: false, message }];
  if (isDestroyed(change)) return finding(`${fateOf(change)}. All its nodes go, and their pods must fit elsewhere.`);
  if (change.action !== "update") return [];
  const causes = diffFields(before, after)
    .map(({ path }) => path)
    .filter((path) => ROLLS_NODES.test(path));
  return causes.length > 0 ? finding(`${code(name)} replaces its nodes in turn, for ${listOf(causes)}.`) : [];
}
