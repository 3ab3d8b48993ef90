import type { JsonObject } from "../../shared/json";
import { code } from "../../shared/markdown";
import { objectsAt, textAt, textsAt } from "../values";
import type { Grant, GrantReader } from "./grants";

const EVERYONE = new Set([
  "system:anonymous",
  "system:unauthenticated",
  "system:authenticated",
  "system:serviceaccounts",
]);
const ESCALATING_VERBS = new Set(["escalate", "bind", "impersonate"]);

export const rbacGrants: GrantReader = (object, { kind }) => {
  if (kind === "Role" || kind === "ClusterRole") return roleGrants(object, kind === "ClusterRole");
  if (kind !== "RoleBinding" && kind !== "ClusterRoleBinding") return [];
  const role = `${textAt(object, "roleRef.kind")}/${textAt(object, "roleRef.name")}`;
  return objectsAt(object, "subjects").map((subject) => {
    const [type, name] = [textAt(subject, "kind"), textAt(subject, "name")];
    // The provider fills in a namespace for users and groups too.
    const who = [type, ...(type === "ServiceAccount" ? [textAt(subject, "namespace")] : []), name].join("/");
    return {
      scope: [role, who],
      says: `gives ${code(role)}${kind === "ClusterRoleBinding" ? " in every namespace" : ""} to`,
      item: who,
      blocking: EVERYONE.has(name) || (kind === "ClusterRoleBinding" && role === "ClusterRole/cluster-admin"),
    };
  });
};

function roleGrants(role: JsonObject, isClusterWide: boolean): Grant[] {
  const aggregated = objectsAt(role, "aggregationRule.clusterRoleSelectors").map((each) => JSON.stringify(each));
  const grants: Grant[] = aggregated.map((item) => ({ scope: [item], says: "takes on the roles that match", item }));
  for (const rule of objectsAt(role, "rules")) {
    const targets = [
      ...textsAt(rule, "nonResourceURLs").map((url) => ["url", url, "*"] as const),
      ...textsAt(rule, "apiGroups", [""]).flatMap((group) =>
        textsAt(rule, "resources").flatMap((resource) =>
          textsAt(rule, "resourceNames", ["*"]).map((name) => [group, resource, name] as const),
        ),
      ),
    ];
    for (const [group, resource, name] of targets) {
      const target = `${resource}${group === "" || group === "url" ? "" : `.${group}`}${name === "*" ? "" : `/${name}`}`;
      for (const verb of textsAt(rule, "verbs")) {
        const isEverything = verb === "*" && resource === "*" && (group === "*" || group === "");
        grants.push({
          scope: [group, resource, name, verb],
          says: `allows, on ${code(target)},`,
          item: verb,
          blocking: isClusterWide && name === "*" && (isEverything || ESCALATING_VERBS.has(verb)),
        });
      }
    }
  }
  return grants;
}
