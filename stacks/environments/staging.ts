// The shop on EKS, deployed from a workstation, with state in S3. The account, domain and addresses are placeholders.
import type { App } from "cdktf";
import { KubernetesStack } from "keelson";
import { AwsBootstrap, AwsStack, EksCluster, EksPlatform, Vpc } from "keelson/eks";
import { defineShop, type ShopVersions } from "../shop";

const versions: ShopVersions = { web: "1.28-alpine", api: "v12.2.12", db: "17.6-alpine" };

export const account = { id: "111111111111", region: "eu-west-1" };
export const domain = "staging.example.com";
const OFFICE = "203.0.113.0/24";

export function define(app: App): void {
  const backend = AwsBootstrap.backend(account);
  const aws = new AwsStack(app, "staging-cluster", { account, backend, tags: { environment: "staging" } });
  const cluster = new EksCluster(aws, "staging", {
    version: "1.34",
    addonsVersion: "1.34",
    vpc: new Vpc(aws, "staging-vpc", { zones: ["eu-west-1a", "eu-west-1b"], natGateways: "single" }),
    publicAccessCidrs: [OFFICE],
    admins: [`arn:aws:iam::${account.id}:role/platform-admin`, AwsBootstrap.roleArn(account, "apply")],
    access: [{ principal: AwsBootstrap.roleArn(account, "plan"), level: "view-with-secrets" }],
    nodeGroups: { general: { instanceTypes: ["m7i.large", "m6i.large"], spot: true, size: { min: 2, max: 4 } } },
  });

  const operators = new KubernetesStack(app, "staging-operators", { cluster, backend });
  const platform = new EksPlatform(operators, "platform", { cluster, domain, allowedCidrs: [OFFICE] });

  const { web } = defineShop(new KubernetesStack(app, "staging-shop", { cluster: platform, backend }), { versions });
  web.expose({ host: `shop.${domain}` });
}
