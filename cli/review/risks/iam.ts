import { isObject, type JsonObject } from "../../shared/json";
import { code } from "../../shared/markdown";
import { HIDDEN, stringsIn } from "../../shared/secrecy";
import { isSame } from "../field-diff";
import type { Change } from "../model";
import { at, embeddedJson, markOf, objectsAt, textAt, textsAt } from "../values";
import type { Grant, GrantReader } from "./grants";

const ADMIN_ROLE = /\/(AdministratorAccess|IAMFullAccess|AmazonEKSClusterAdminPolicy)$|^roles\/(owner|editor)$/;
const IDENTITY_ANNOTATIONS = ["eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account"];

export const iamGrants: GrantReader = (values, change) => {
  const { type } = change;
  if (change.kind === "ServiceAccount") {
    const roles = IDENTITY_ANNOTATIONS.flatMap((key) => markOf(values, "annotations", key) ?? []);
    return roles.map((item) => ({ scope: [item], says: "may act as", item }));
  }
  if (type.startsWith("aws_")) return [...awsAssignments(values, type), ...awsPolicies(values, change)];
  if (/^google_.*_iam_(member|binding)$/.test(type)) {
    const role = textAt(values, "role");
    return [...textsAt(values, "member"), ...textsAt(values, "members")].map((member) => ({
      ...assignment(role, member),
      blocking: ADMIN_ROLE.test(role) || member === "allUsers" || member === "allAuthenticatedUsers",
    }));
  }
  if (!type.startsWith("google_gkeonprem_")) return [];
  return ["authorization.admin_users", "security_config.authorization.admin_users"]
    .flatMap((path) => objectsAt(values, path))
    .map((user) => ({ ...assignment("cluster-admin", textAt(user, "username")), blocking: true }));
};

function assignment(role: string, holder: string): Grant {
  return { scope: [role, holder], says: `gives ${code(role)} to`, item: holder, blocking: ADMIN_ROLE.test(role) };
}

function awsAssignments(values: JsonObject, type: string): Grant[] {
  const each = (roles: readonly string[], holders: readonly string[]) =>
    roles.flatMap((role) => holders.map((holder) => assignment(role, holder)));
  const all = (...paths: string[]) => paths.flatMap((path) => textsAt(values, path));
  if (/^aws_iam_.*policy_attachment$/.test(type)) {
    return each(all("policy_arn"), all("role", "user", "group", "roles", "users", "groups"));
  }
  switch (type) {
    case "aws_eks_access_policy_association": {
      const places = textsAt(values, "access_scope.namespaces", ["*"]);
      return each(all("policy_arn"), all("principal_arn")).flatMap((grant) =>
        places.map((place) => ({
          scope: [...grant.scope, place],
          says: place === "*" ? grant.says : `in namespace ${code(place)} ${grant.says}`,
          item: grant.item,
          blocking: grant.blocking && place === "*",
        })),
      );
    }
    case "aws_eks_access_entry":
      return each(all("kubernetes_groups").filter(isKnown), all("principal_arn"));
    case "aws_eks_pod_identity_association":
      return each(all("role_arn"), [all("namespace", "service_account").join("/")]);
    case "aws_iam_role":
      return each(all("managed_policy_arns").filter(isKnown), ["itself"]);
    default:
      return [];
  }
}

/** An optional list that the provider computes is unknown on every create. */
const isKnown = (value: string) => !value.startsWith("(");

function awsPolicies(values: JsonObject, change: Change): Grant[] {
  const documentsOf = (side: unknown) => [
    at(side, "policy"),
    at(side, "assume_role_policy"),
    ...objectsAt(side, "inline_policy").map(({ policy }) => policy),
  ];
  const statementsOf = (side: unknown) =>
    documentsOf(side).flatMap((document) => objectsAt(embeddedJson(document), "Statement"));
  const statements = statementsOf(values);
  const grants = statements.filter(({ Effect }) => Effect === "Allow").flatMap(statementGrants);
  if (values !== change.after) return grants;

  for (const denial of statementsOf(change.before).filter(({ Effect }) => Effect === "Deny")) {
    if (statements.some((statement) => isSame(statement, denial))) continue;
    for (const item of stringsIn(denial.Action ?? denial.NotAction)) {
      grants.push({ scope: ["deny", item], says: "drops or changes its denial of", item });
    }
  }
  const isUnreadable = (document: unknown) =>
    typeof document === "string" && document !== "" && embeddedJson(document) === undefined;
  const [old, current] = [documentsOf(change.before), documentsOf(values)];
  const isPolicyResource = change.type.includes("_iam_") || change.type.endsWith("_policy");
  const isNew = (document: unknown, index: number) => document !== old[index] && (document !== HIDDEN || !old[index]);
  if (isPolicyResource && current.some((document, index) => isUnreadable(document) && isNew(document, index))) {
    grants.push({
      scope: ["unreadable"],
      says: "gets a policy that is hidden or not known yet, so it was not checked",
    });
  }
  return grants;
}

function statementGrants(statement: JsonObject): Grant[] {
  const named = (field: string, fallback: string) => {
    const excepted = stringsIn(statement[`Not${field}`]);
    if (excepted.length > 0) return [`everything but ${excepted.join(" ")}`];
    return statement[field] === undefined ? [fallback] : stringsIn(statement[field]);
  };
  const hasCondition = isObject(statement.Condition) && Object.keys(statement.Condition).length > 0;
  // No condition covers every condition.
  const condition = hasCondition ? JSON.stringify(statement.Condition).replaceAll("*", "\u2217") : "*";
  return named("Principal", "").flatMap((principal) =>
    named("Resource", "").flatMap((resource) =>
      named("Action", "").map((action) => {
        const isAdmin = principal === "" && resource === "*" && /^(\*|\*:\*|iam:\*|everything but .*)$/i.test(action);
        const context = [
          ...(principal === "" ? [] : [`to ${code(principal)}`]),
          ...(resource === "" ? [] : [`on ${code(resource)}`]),
          ...(hasCondition ? ["under a condition"] : []),
        ];
        return {
          scope: [`allow ${action.toLowerCase()}`, resource, principal, condition],
          says: context.length > 0 ? `allows, ${context.join(" ")},` : "allows",
          item: action,
          blocking: !hasCondition && (isAdmin || principal === "*"),
        };
      }),
    ),
  );
}
