// Optional: what the AWS accounts need before their first deploy. An administrator deploys each stack once.
import type { App } from "cdktf";
import { AwsBootstrap, AwsStack } from "keelson/eks";
import * as production from "./production";
import * as staging from "./staging";

const repository = "replace-with-your-owner/replace-with-your-repository";
// There is no bucket yet to keep it in. This state holds no secret.
const backend = { kind: "local", directory: ".state" } as const;

export function define(app: App): void {
  new AwsBootstrap(new AwsStack(app, "bootstrap-staging", { account: staging.account, backend }), "account", {
    domain: staging.domain,
    github: { repository, environment: "staging" },
  });
  new AwsBootstrap(new AwsStack(app, "bootstrap-production", { account: production.account, backend }), "account", {
    domain: production.domain,
    stateBucket: false,
    github: { repository, environment: "production" },
    terraformCloud: { organization: production.backend.organization, workspaces: "production-*" },
  });
}
