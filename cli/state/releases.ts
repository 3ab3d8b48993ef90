// Helm keeps a record of each revision of a release, in a Secret. One that a killed deploy left blocks the next deploy.
import { HELM_TYPE, revisionOf } from "../shared/helm";
import { runKubectl } from "../shared/kubectl";
import type { LiveObject } from "../shared/kubernetes-api";
import { awaitsAdoption, heldElsewhere, type Repair, type Scene } from "./repair";
import { addressOf } from "./stored-state";

function repairOf(scene: Scene, address: string, last: LiveObject): Repair | undefined {
  const { namespace, name, labels = {}, managedFields = [] } = last.metadata;
  const release = `the release ${namespace}/${labels["name"]}`;
  const recorded = scene.state.resources.some((entry) => addressOf(entry) === address);
  const ours = managedFields.some(({ manager }) => manager?.startsWith("terraform-provider-helm"));
  // The release's objects stay, and Helm takes them over, because they carry its name.
  const run = () => runKubectl(scene.kubectl, ["delete", "secret", name, `--namespace=${namespace}`]);
  if (recorded) {
    const unfinished = ours && labels["status"]?.startsWith("pending-");
    return unfinished ? { text: `drop Helm's record of the unfinished revision of ${release}`, run } : undefined;
  }
  return (
    heldElsewhere(scene, address) ??
    (ours && revisionOf(last) === 1
      ? { text: `drop Helm's record of ${release}, which was installed but not saved; its objects stay`, run }
      : { text: `${release} exists, but not from an interrupted install. Give it adopt: true, or another name.` })
  );
}

export async function releaseRepairs(scene: Scene): Promise<Repair[]> {
  const repairs: Repair[] = [];
  for (const [id, { name, namespace }] of Object.entries(scene.stack.config.resource?.[HELM_TYPE] ?? {})) {
    const address = `${HELM_TYPE}.${id}`;
    if (awaitsAdoption(scene, address)) continue;
    const records = await scene.api.listKind("v1", "Secret", {
      namespace: String(namespace),
      labelSelector: `owner=helm,name=${String(name)}`,
      metadataOnly: true,
    });
    const last = records.toSorted((a, b) => revisionOf(a) - revisionOf(b)).at(-1);
    const repair = last && repairOf(scene, address, last);
    if (repair) repairs.push(repair);
  }
  return repairs;
}
