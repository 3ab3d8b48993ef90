import { EksAccessEntry } from "@cdktf/provider-aws/lib/eks-access-entry";
import { EksAccessPolicyAssociation } from "@cdktf/provider-aws/lib/eks-access-policy-association";
import type { Construct } from "constructs";
import { declare } from "../../terraform/declare";
import { checked, InputError, reportError, requireLiteral } from "../../terraform/errors";
import { AwsStack, partitionOf } from "../account";

const POLICIES = {
  "cluster-admin": "AmazonEKSClusterAdminPolicy",
  admin: "AmazonEKSAdminPolicy",
  edit: "AmazonEKSEditPolicy",
  view: "AmazonEKSViewPolicy",
  "view-with-secrets": "AmazonEKSAdminViewPolicy",
};

/** What an IAM role or user may do in the cluster. */
export interface AccessEntry {
  /** The ARN of an IAM role or user. */
  readonly principal: string;
  /** One of EKS's access policies. A role that plans needs `view-with-secrets`. @default none: only `groups` apply */
  readonly level?: "cluster-admin" | "admin" | "edit" | "view" | "view-with-secrets";
  /** Where `level` applies. @default the whole cluster */
  readonly namespaces?: readonly string[];
  /** Kubernetes groups, for your own role bindings. @default none */
  readonly groups?: readonly string[];
}

function checkEntry({ principal, level, namespaces, groups }: AccessEntry): void {
  if (!/^arn:[\w-]+:iam::\d{12}:(role|user)\/./.test(requireLiteral("An access entry's principal", principal))) {
    throw new InputError(
      `"${principal}" cannot be given access. Use a role's or user's ARN, not a session's: arn:aws:iam::<account>:role/<name>.`,
    );
  }
  if (level === undefined ? !groups?.length : !(level in POLICIES)) {
    throw new InputError(`access for ${principal} needs groups, or a level: ${Object.keys(POLICIES).join(", ")}.`);
  }
  if (namespaces !== undefined && (namespaces.length === 0 || level === undefined)) {
    throw new InputError(`access for ${principal} has namespaces, which must be one or more, and come with a level.`);
  }
}

/** Nobody has access but through these, whoever made the cluster. `cluster.id` is its name as a reference. */
export function declareAccess(
  scope: Construct,
  cluster: { readonly name: string; readonly id: string },
  admins: readonly string[],
  others: readonly AccessEntry[],
): void {
  if (admins.length === 0) {
    reportError(
      scope,
      "admins is empty, so nobody could use the cluster. Give the ARN of the role that deploys to it.",
    );
  }
  const partition = partitionOf(AwsStack.of(scope).account);
  const entries: AccessEntry[] = [
    ...admins.map((principal) => ({ principal, level: "cluster-admin" as const })),
    ...others,
  ];
  const seen = new Set<string>();
  for (const entry of entries) {
    checked(scope, () => {
      checkEntry(entry);
      const { principal, level, namespaces, groups } = entry;
      if (seen.has(principal)) throw new InputError(`${principal} is given access twice. EKS allows one entry for it.`);
      seen.add(principal);
      const address = [cluster.name, principal.split(":").slice(4).join("/")];
      const { principalArn } = declare(scope, EksAccessEntry, address, {
        clusterName: cluster.id,
        principalArn: principal,
        // The provider keeps the old groups unless it is given an empty list.
        kubernetesGroups: [...(groups ?? [])],
      });
      if (level === undefined) return;
      declare(scope, EksAccessPolicyAssociation, address, {
        clusterName: cluster.id,
        principalArn,
        policyArn: `arn:${partition}:eks::aws:cluster-access-policy/${POLICIES[level]}`,
        accessScope: namespaces ? { type: "namespace", namespaces: [...namespaces] } : { type: "cluster" },
      });
    });
  }
}
