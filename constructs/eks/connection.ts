import type { CustomAuth, ExecAuth } from "../cluster/connection";
import { SecretValue } from "../terraform/secret-value";
import { addAwsProvider, type AwsAccount } from "./account";

/**
 * Logs in to an EKS cluster with the run's AWS credentials. A token lasts fifteen minutes, so none is kept in a plan:
 * the AWS CLI makes one on demand, or, on a Terraform Cloud worker, which lacks it, the AWS provider does for each phase.
 */
export function eksAuth(account: AwsAccount, clusterName: string): CustomAuth {
  const cli: ExecAuth = {
    kind: "exec",
    command: "aws",
    args: ["eks", "get-token", "--region", account.region, "--cluster-name", clusterName, "--output", "json"],
  };
  return {
    kind: "custom",
    forCommand: cli,
    forTerraform(stack) {
      if (!stack.remoteRuns) return cli;
      addAwsProvider(stack, account);
      const config = { name: clusterName, region: account.region };
      const token = SecretValue.ephemeral({
        type: "aws_eks_cluster_auth",
        name: [clusterName],
        config,
        attribute: "token",
      });
      return { kind: "token", token };
    },
  };
}
