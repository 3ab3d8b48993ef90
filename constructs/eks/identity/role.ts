import { IamRole } from "@cdktf/provider-aws/lib/iam-role";
import { IamRolePolicy } from "@cdktf/provider-aws/lib/iam-role-policy";
import { IamRolePolicyAttachment } from "@cdktf/provider-aws/lib/iam-role-policy-attachment";
import type { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { declare } from "../../terraform/declare";
import { checked, reportError, requireLiteral } from "../../terraform/errors";
import { arnOf, AwsStack, partitionOf } from "../account";
import { type PolicyStatement, type PrincipalStatement, policyDocument, statementProblems } from "./policy";

/** What a role may do. */
export interface Permissions {
  /** @default none */
  readonly statements?: readonly PolicyStatement[];
  /** ARNs, or names of AWS's own policies, such as `AmazonS3ReadOnlyAccess`. @default none */
  readonly managedPolicies?: readonly string[];
}

export interface Role {
  readonly name: string;
  /** Plain text, which makes no dependency. */
  readonly arn: string;
  /** The role and its policies. Whatever uses the role depends on all of them. */
  readonly resources: TerraformResource[];
}

export function declareRole(
  scope: Construct,
  name: string,
  trust: readonly PrincipalStatement[],
  { statements = [], managedPolicies = [] }: Permissions,
): Role {
  const { account } = AwsStack.of(scope);
  if (!/^[\w+=,.@-]{1,64}$/.test(name)) {
    reportError(scope, `IAM refuses the role name "${name}". Use at most 64 letters, digits and "_+=,.@-".`);
  }
  for (const problem of statementProblems(statements)) reportError(scope, problem);

  const role = declare(scope, IamRole, [name], { name, assumeRolePolicy: policyDocument(trust) });
  const resources: TerraformResource[] = [role];
  for (const policy of new Set(managedPolicies)) {
    checked(scope, () => requireLiteral("managedPolicies", policy));
    const policyArn = policy.startsWith("arn:") ? policy : `arn:${partitionOf(account)}:iam::aws:policy/${policy}`;
    // Both ways to name a policy share an address: a move between them would attach, then detach.
    const address = [name, policyArn.slice(policyArn.lastIndexOf("/") + 1)];
    resources.push(declare(scope, IamRolePolicyAttachment, address, { role: role.name, policyArn }));
  }
  if (statements.length > 0) {
    const policy = policyDocument(statements);
    resources.push(declare(scope, IamRolePolicy, [name], { role: role.name, name: "keelson", policy }));
  }
  return { name, arn: arnOf(account, "iam", `role/${name}`), resources };
}
