// The shop on EKS, in Terraform Cloud remote runs. The account, organization, domain and addresses are placeholders.
import type { App } from "cdktf";
import { KubernetesStack } from "keelson";
import { AwsBootstrap, AwsStack, EksCluster, EksPlatform, Vpc } from "keelson/eks";
import { defineShop, type ShopVersions } from "../shop";

const versions: ShopVersions = { web: "1.28-alpine", api: "v12.2.12", db: "17.6-alpine" };

export const account = { id: "222222222222", region: "eu-west-1" };
export const domain = "production.example.com";
export const backend = { kind: "cloud", organization: "replace-with-your-organization", remoteRuns: true } as const;

export function define(app: App): void {
  const aws = new AwsStack(app, "production-cluster", { account, backend, tags: { environment: "production" } });
  // The API server has no public endpoint, so the next two stacks run on an agent inside this VPC.
  const cluster = new EksCluster(aws, "production", {
    version: "1.34",
    addonsVersion: "1.34",
    vpc: new Vpc(aws, "production-vpc", { zones: ["eu-west-1a", "eu-west-1b", "eu-west-1c"], cidr: "10.1.0.0/16" }),
    admins: [`arn:aws:iam::${account.id}:role/platform-admin`, AwsBootstrap.roleArn(account, "apply")],
    access: [{ principal: AwsBootstrap.roleArn(account, "plan"), level: "view-with-secrets" }],
    nodeGroups: { general: { instanceTypes: ["m7i.xlarge"], os: "bottlerocket", size: { min: 3, max: 12 } } },
    vpcCni: { prefixDelegation: true },
  });

  const operators = new KubernetesStack(app, "production-operators", { cluster, backend });
  const platform = new EksPlatform(operators, "platform", { cluster, domain });

  const stack = new KubernetesStack(app, "production-shop", { cluster: platform, backend });
  const { web } = defineShop(stack, { versions, scaling: { autoscale: { min: 3, max: 10 } } });
  web.expose({ host: `shop.${domain}` });
}
