// Shell for k0sctl to run on the machines. Names, labels and taints have been checked, and hold no special character.
import { sortedEntries } from "../terraform/plain-data";
import { formatTaint, type Machine } from "./machine";

/** Stops k0sctl before it changes or resets a machine other than the one that the program describes. */
export function hostNameCheck({ name }: Machine): string {
  return (
    `test "$(uname -n)" = ${name} || { echo "This machine is $(uname -n), not ${name}. ` +
    `Provision it with ${name}.ign, or set disabled on the node until you have." >&2; exit 1; }`
  );
}

/** The kubelet refuses to start with a label in Kubernetes' own domains, except these. */
export function kubeletMaySet(label: string): boolean {
  return (
    !/^([^/]*\.)?(kubernetes|k8s)\.io\//.test(label) ||
    /^([^/]*\.)?(node|kubelet)\.kubernetes\.io\/|^topology\.kubernetes\.io\/(zone|region)$/.test(label)
  );
}

/**
 * k0s sets labels and taints only when a node first registers. This brings them up to date afterwards. Two annotations
 * record which are Keelson's, so that it removes those and no others.
 */
export function schedulingUpdate(controller: Machine, { name, labels = {}, taints = [] }: Machine): string {
  const labelPairs = sortedEntries(labels).map(([key, value]) => `${key}=${value}`);
  const owned = {
    label: Object.keys(labels).toSorted(),
    taint: taints.map(({ key, effect }) => formatTaint({ key, effect })),
  };
  const removals = Object.entries(owned).map(
    ([verb, keys]) =>
      `old=$(k get node ${name} -o 'jsonpath={.metadata.annotations.keelson/${verb}s}')\n` +
      // Removing a taint fails if someone has already done it.
      `for key in $old; do case ' ${keys.join(" ")} ' in *" $key "*) ;; *) k ${verb} node ${name} "$key-" || true ;; esac; done`,
  );
  return [
    "set -e",
    `k() { sudo ${controller.os.k0sPath} kubectl "$@"; }`,
    `k wait --for=create --timeout=5m node/${name}`,
    ...(labelPairs.length > 0 ? [`k label --overwrite node ${name} ${labelPairs.join(" ")}`] : []),
    ...(taints.length > 0 ? [`k taint --overwrite node ${name} ${taints.map(formatTaint).join(" ")}`] : []),
    ...removals,
    `k annotate --overwrite node ${name} 'keelson/labels=${owned.label.join(" ")}' 'keelson/taints=${owned.taint.join(" ")}'`,
  ].join("\n");
}
