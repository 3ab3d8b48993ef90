import type { JsonObject } from "../../shared/json";
import { code } from "../../shared/markdown";
import { at, markOf, objectsAt, podSpecOf, textAt, textsAt } from "../values";
import type { Grant, GrantReader } from "./grants";

const LEVELS = ["restricted", "baseline", "privileged"];
const HOST_FIELDS = { hostNetwork: "network", hostPID: "processes", hostIPC: "shared memory" };

export const privilegeGrants: GrantReader = (object, change) => {
  // A new object that merely lacks a protection is as Kubernetes makes it. One that loses a protection is a risk.
  const countsOmissions = change.before !== undefined;
  if (change.kind === "Namespace") return namespaceGrants(object, countsOmissions);
  const pod = change.kind === undefined ? undefined : podSpecOf(object);
  if (pod === undefined) return [];

  const grants: Grant[] = [];
  const add = (says: string, item?: string) => grants.push({ scope: [says, item ?? ""], says, item });
  for (const [field, what] of Object.entries(HOST_FIELDS))
    if (at(pod, field) === true) add(`shares the node's ${what}`);
  for (const volume of objectsAt(pod, "volumes")) {
    for (const path of textsAt(volume, "hostPath.path")) add("mounts the node's", path);
  }
  if (countsOmissions) {
    if (at(pod, "automountServiceAccountToken") !== false) add("gets a token for the API server");
    const account = textAt(pod, "serviceAccountName", "default");
    if (account !== "default" && !account.startsWith("(")) add("runs as the service account", account);
  }
  for (const container of [...objectsAt(pod, "initContainers"), ...objectsAt(pod, "containers")]) {
    const name = textAt(container, "name");
    const own = (path: string) => at(container, `securityContext.${path}`);
    const inherited = (path: string) => own(path) ?? at(pod, `securityContext.${path}`);
    if (own("privileged") === true) add("is privileged in", name);
    for (const capability of textsAt(container, "securityContext.capabilities.add")) {
      add(`adds to ${code(name)} the capability`, capability);
    }
    for (const port of objectsAt(container, "ports")) {
      if (typeof port.hostPort === "number") add("listens on the node's port", String(port.hostPort));
    }
    const user = inherited("runAsUser");
    if (user === 0 || (countsOmissions && user === undefined && inherited("runAsNonRoot") !== true)) {
      add("may run as root in", name);
    }
    const seccomp = inherited("seccompProfile.type");
    if (seccomp === "Unconfined" || (countsOmissions && seccomp === undefined)) add("has no seccomp profile in", name);
    if (!countsOmissions) continue;
    if (own("allowPrivilegeEscalation") !== false) add("allows privilege escalation in", name);
    if (own("readOnlyRootFilesystem") !== true) add("has a writable root file system in", name);
    if (!textsAt(container, "securityContext.capabilities.drop").includes("ALL")) {
      add("keeps the default capabilities in", name);
    }
  }
  return grants;
};

function namespaceGrants(namespace: JsonObject, countsOmissions: boolean): Grant[] {
  const enforced = markOf(namespace, "labels", "pod-security.kubernetes.io/enforce");
  const level = LEVELS.indexOf(enforced ?? (countsOmissions ? "privileged" : "restricted"));
  return LEVELS.slice(1, level + 1).map((item) => ({ scope: [item], says: "admits pods of the level", item }));
}
