/** One statement of an IAM policy. */
export interface PolicyStatement {
  /** Such as `s3:GetObject`. */
  readonly actions: readonly string[];
  /** ARNs, or `*`. Policy variables such as `${aws:PrincipalTag/team}` reach IAM as written. */
  readonly resources: readonly string[];
  /** @default "Allow" */
  readonly effect?: "Allow" | "Deny";
  /**
   * By operator, then by key: `{ StringEquals: { "s3:prefix": "public/" } }`.
   * @default none
   */
  readonly conditions?: PolicyConditions;
}

export type PolicyConditions = Readonly<Record<string, Readonly<Record<string, string | readonly string[]>>>>;

/** A statement of a resource's own policy, or of a role's trust policy, which names who may act. */
export interface PrincipalStatement extends Omit<PolicyStatement, "resources"> {
  readonly principal: "*" | Readonly<Partial<Record<"AWS" | "Service" | "Federated", string | readonly string[]>>>;
  readonly resources?: readonly string[];
}

export function policyDocument(statements: readonly (PolicyStatement | PrincipalStatement)[]): string {
  return JSON.stringify({
    Version: "2012-10-17",
    Statement: statements.map((statement) => ({
      Effect: statement.effect ?? "Allow",
      ...("principal" in statement && { Principal: statement.principal }),
      Action: statement.actions,
      ...(statement.resources && { Resource: statement.resources }),
      ...(statement.conditions && { Condition: statement.conditions }),
    })),
  });
}

export function* statementProblems(statements: readonly PolicyStatement[]): Generator<string> {
  for (const [index, { actions, resources }] of statements.entries()) {
    if (actions.length === 0) yield `statements[${index}].actions is empty. Name an action, or remove the statement.`;
    if (resources.length === 0) yield `statements[${index}].resources is empty. Give ARNs, or "*" for everything.`;
    for (const action of actions.filter((candidate) => !/^(\*|[a-z\d-]+:[\w*?]+)$/i.test(candidate))) {
      yield `statements[${index}] has the action "${action}". Write it as service:Action, like "s3:GetObject".`;
    }
  }
}

/** Several actions of one service: `actionsOf("s3", "GetObject", "PutObject")`. */
export function actionsOf(service: string, ...names: string[]): string[] {
  return names.map((name) => `${service}:${name}`);
}

export function trustService(service: string, conditions?: PolicyConditions): PrincipalStatement {
  return { principal: { Service: `${service}.amazonaws.com` }, actions: ["sts:AssumeRole"], conditions };
}

/** Trusts tokens of an OpenID Connect issuer, given with no scheme, whose subject matches one of the patterns. */
export function trustOidc(
  providerArn: string,
  issuer: string,
  audience: string,
  subjects: readonly string[],
): PrincipalStatement {
  return {
    principal: { Federated: providerArn },
    actions: ["sts:AssumeRoleWithWebIdentity"],
    conditions: { StringEquals: { [`${issuer}:aud`]: audience }, StringLike: { [`${issuer}:sub`]: subjects } },
  };
}

/** Trusts one service account of one cluster. Pod Identity sends all three as session tags. */
export function trustPod(clusterArn: string, namespace: string, serviceAccount: string): PrincipalStatement {
  const conditions = {
    StringEquals: {
      "aws:RequestTag/eks-cluster-arn": clusterArn,
      "aws:RequestTag/kubernetes-namespace": namespace,
      "aws:RequestTag/kubernetes-service-account": serviceAccount,
    },
  };
  return { ...trustService("pods.eks", conditions), actions: actionsOf("sts", "AssumeRole", "TagSession") };
}
