import { IamOpenidConnectProvider } from "@cdktf/provider-aws/lib/iam-openid-connect-provider";
import { KmsAlias } from "@cdktf/provider-aws/lib/kms-alias";
import { KmsKey } from "@cdktf/provider-aws/lib/kms-key";
import { Route53Zone } from "@cdktf/provider-aws/lib/route53-zone";
import { S3Bucket } from "@cdktf/provider-aws/lib/s3-bucket";
import { S3BucketPolicy } from "@cdktf/provider-aws/lib/s3-bucket-policy";
import { S3BucketPublicAccessBlock } from "@cdktf/provider-aws/lib/s3-bucket-public-access-block";
import { S3BucketServerSideEncryptionConfigurationA } from "@cdktf/provider-aws/lib/s3-bucket-server-side-encryption-configuration";
import { S3BucketVersioningA } from "@cdktf/provider-aws/lib/s3-bucket-versioning";
import { TerraformOutput } from "cdktf";
import { Construct } from "constructs";
import { checkName } from "../cluster/names";
import type { S3BackendProps } from "../terraform/backend";
import { declare } from "../terraform/declare";
import { checked, reportError } from "../terraform/errors";
import { type AwsAccount, arnOf, AwsStack, partitionOf } from "./account";
import { actionsOf, type PolicyStatement, policyDocument, type PrincipalStatement, trustOidc } from "./identity/policy";
import { declareRole, type Permissions } from "./identity/role";

export interface GitHubTrust {
  /** `owner/name`. */
  readonly repository: string;
  /** Only jobs in this GitHub environment may apply. Protect it with reviewers or a branch rule. */
  readonly environment: string;
  /** Jobs on this branch may plan, as drift checks do, and so may pull requests. @default "main" */
  readonly branch?: string;
}

export interface TerraformCloudTrust {
  /** The organization whose runs are trusted. */
  readonly organization: string;
  /** Workspace names, where `*` matches anything: `production-*`. */
  readonly workspaces: string;
  /** Anyone who can make a matching workspace in it gets the roles. @default "Default Project" */
  readonly project?: string;
  /** @default "app.terraform.io" */
  readonly hostname?: string;
}

export interface AwsBootstrapProps {
  /** Whether to make the bucket that `AwsBootstrap.backend` names. @default true */
  readonly stateBucket?: boolean;
  /** Makes a public Route 53 zone of this name, and prints the name servers to delegate it to. @default none */
  readonly domain?: string;
  /** @default GitHub gets no role */
  readonly github?: GitHubTrust;
  /** @default Terraform Cloud gets no role */
  readonly terraformCloud?: TerraformCloudTrust;
  /** Host names of issuers that the account already has an OIDC provider for. It can have only one each. @default none */
  readonly existingIssuers?: readonly string[];
  /** More for the plan role, if your stacks hold other kinds of resources. @default none */
  readonly extraPlanStatements?: readonly PolicyStatement[];
  /** What the apply role may do. It makes IAM roles, so little less is any safer. @default AdministratorAccess */
  readonly applyPermissions?: Permissions;
}

type Phase = "plan" | "apply";

/** An issuer of OIDC tokens, and the subjects that each role trusts. */
interface Issuer extends Record<Phase, string[]> {
  readonly host: string;
  readonly audience: string;
}

function githubIssuer({ repository, environment, branch = "main" }: GitHubTrust): Issuer {
  return {
    host: "token.actions.githubusercontent.com",
    audience: "sts.amazonaws.com",
    plan: [`repo:${repository}:pull_request`, `repo:${repository}:ref:refs/heads/${branch}`],
    apply: [`repo:${repository}:environment:${environment}`],
  };
}

function terraformCloudIssuer(trust: TerraformCloudTrust): Issuer {
  const { organization, workspaces, project = "Default Project", hostname = "app.terraform.io" } = trust;
  const run = `organization:${organization}:project:${project}:workspace:${workspaces}:run_phase`;
  return { host: hostname, audience: "aws.workload.identity", plan: [`${run}:plan`], apply: [`${run}:apply`] };
}

/** Trust conditions are patterns, so a stray `*` would trust strangers. */
function* trustProblems({ github, terraformCloud }: AwsBootstrapProps): Generator<string> {
  if (github && !/^[\w.@-]+\/[\w.@-]+$/.test(github.repository)) {
    yield `github.repository is "${github.repository}". Give one repository, as owner/name.`;
  }
  if (github && !/^[^*?:]+$/.test(github.environment ?? "")) {
    yield `github.environment is "${github.environment}". Give one environment's name.`;
  }
  if (terraformCloud && !/^[\w-]+$/.test(terraformCloud.organization)) {
    yield `terraformCloud.organization is "${terraformCloud.organization}". Give one organization's name.`;
  }
}

/** What a plan reads of the resources that Keelson makes. Unlike ReadOnlyAccess, it reads no application's data. */
function planStatements(account: AwsAccount): PolicyStatement[] {
  return [
    {
      actions: [
        ...["acm", "ecr", "eks", "kms"].flatMap((service) => actionsOf(service, "Describe*", "List*")),
        "ec2:Describe*",
        "autoscaling:Describe*",
        ...actionsOf("iam", "Get*", "List*"),
        ...actionsOf("route53", "Get*", "List*"),
        ...actionsOf("kms", "GetKeyPolicy", "GetKeyRotationStatus"),
        ...actionsOf("logs", "DescribeLogGroups", "ListTagsForResource"),
        ...actionsOf("ecr", "GetLifecyclePolicy", "GetRepositoryPolicy"),
      ],
      resources: ["*"],
    },
    { actions: ["ssm:GetParameter"], resources: [`arn:${partitionOf(account)}:ssm:*::parameter/aws/service/*`] },
  ];
}

const keyAlias = (account: AwsAccount) => `alias/${bucketName(account)}`;
const bucketName = ({ id, region }: AwsAccount) => `keelson-state-${id}-${region}`;

/** What an empty account needs before its first deploy: a state bucket, and separate roles to plan and to apply. */
export class AwsBootstrap extends Construct {
  /** The backend of the account's other stacks. It refuses credentials of any other account. */
  static backend(account: AwsAccount): S3BackendProps {
    return {
      kind: "s3",
      bucket: bucketName(account),
      region: account.region,
      // Without it the backend asks for S3's own key, whatever the bucket's default is.
      kmsKeyId: arnOf(account, "kms", keyAlias(account)),
      allowedAccountIds: [account.id],
    };
  }

  /** The ARN of a role that it makes. */
  static roleArn(account: AwsAccount, phase: "plan" | "apply"): string {
    return arnOf(account, "iam", `role/keelson-${phase}`);
  }

  constructor(scope: Construct, id: string, props: AwsBootstrapProps = {}) {
    super(scope, id);
    const { account } = AwsStack.of(this);
    for (const problem of trustProblems(props)) reportError(this, problem);
    const stateAccess = props.stateBucket === false ? [] : this.declareBucket(account);
    if (props.domain !== undefined) this.declareZone(props.domain);
    const issuers = [
      ...(props.github ? [githubIssuer(props.github)] : []),
      ...(props.terraformCloud ? [terraformCloudIssuer(props.terraformCloud)] : []),
    ];
    if (issuers.length === 0) return;

    const providers = issuers.map((issuer) => {
      const { host, audience } = issuer;
      const arn = props.existingIssuers?.includes(host)
        ? arnOf(account, "iam", `oidc-provider/${host}`)
        : declare(this, IamOpenidConnectProvider, [host], { url: `https://${host}`, clientIdList: [audience] }).arn;
      return (phase: Phase): PrincipalStatement => trustOidc(arn, host, audience, issuer[phase]);
    });
    const permissions: Record<Phase, Permissions> = {
      plan: { statements: [...planStatements(account), ...stateAccess, ...(props.extraPlanStatements ?? [])] },
      apply: props.applyPermissions ?? { managedPolicies: ["AdministratorAccess"] },
    };
    for (const phase of ["plan", "apply"] as const) {
      const trust = providers.map((provider) => provider(phase));
      const role = declareRole(this, `keelson-${phase}`, trust, permissions[phase]);
      declare(this, TerraformOutput, [phase, "role", "arn"], { value: role.arn });
    }
  }

  private declareZone(domain: string): void {
    checked(this, () => checkName("domain", domain, "subdomain"));
    const zone = declare(this, Route53Zone, ["domain"], { name: domain });
    declare(this, TerraformOutput, ["name", "servers"], { value: zone.nameServers });
    // A zone that is made again has other name servers.
    AwsStack.of(this).dataGuard.guard(`HostedZone/${domain}`, [zone]);
  }

  /** Returns what a plan needs of it: to read state and take its lock, never to write it. */
  private declareBucket(account: AwsAccount): PolicyStatement[] {
    const name = ["state"];
    const arn = `arn:${partitionOf(account)}:s3:::${bucketName(account)}`;
    const key = declare(this, KmsKey, name, { description: "Terraform state", enableKeyRotation: true });
    declare(this, KmsAlias, name, { name: keyAlias(account), targetKeyId: key.keyId });
    const resource = declare(this, S3Bucket, name, { bucket: bucketName(account) });
    const { bucket } = resource;
    const versioning = declare(this, S3BucketVersioningA, name, {
      bucket,
      versioningConfiguration: { status: "Enabled" },
    });
    declare(this, S3BucketServerSideEncryptionConfigurationA, name, {
      bucket,
      rule: [{ applyServerSideEncryptionByDefault: { sseAlgorithm: "aws:kms", kmsMasterKeyId: key.arn } }],
    });
    const block = declare(this, S3BucketPublicAccessBlock, name, {
      bucket,
      blockPublicAcls: true,
      blockPublicPolicy: true,
      ignorePublicAcls: true,
      restrictPublicBuckets: true,
    });
    const withoutTls = { Bool: { "aws:SecureTransport": "false" } };
    declare(this, S3BucketPolicy, name, {
      bucket,
      policy: policyDocument([
        { effect: "Deny", principal: "*", actions: ["s3:*"], resources: [arn, `${arn}/*`], conditions: withoutTls },
      ]),
      // S3 refuses two changes to a bucket's access at once.
      dependsOn: [block],
    });
    AwsStack.of(this).dataGuard.guard(`StateBucket/${bucketName(account)}`, [resource, key, versioning]);
    return [
      { actions: actionsOf("s3", "ListBucket", "GetObject"), resources: [arn, `${arn}/*`] },
      { actions: actionsOf("s3", "PutObject", "DeleteObject"), resources: [`${arn}/*.tflock`] },
      { actions: actionsOf("kms", "Decrypt", "GenerateDataKey"), resources: [key.arn] },
    ];
  }
}
