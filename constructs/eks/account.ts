import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import type { Construct, IConstruct } from "constructs";
import { checked, InputError, requireLiteral } from "../terraform/errors";
import { literal } from "../terraform/literal";
import { Stack, type StackProps } from "../terraform/stack";

/** Where in AWS things go. Credentials come from the environment, and must belong to this account. */
export interface AwsAccount {
  /** Twelve digits. */
  readonly id: string;
  /** Such as `eu-west-1`. */
  readonly region: string;
}

export interface AwsStackProps extends StackProps {
  /** Terraform refuses to run with credentials of any other account. */
  readonly account: AwsAccount;
  /** Put on every resource that takes tags, and on nodes and their disks. @default none */
  readonly tags?: Readonly<Record<string, string>>;
}

/** A stack of resources in one AWS account and region. */
export class AwsStack extends Stack {
  /** The stack that holds `scope`. */
  static override of(scope: IConstruct): AwsStack {
    const stack = Stack.of(scope);
    if (stack instanceof AwsStack) return stack;
    throw new Error(`[${scope.node.path}] is in a stack that has no AWS account. Put it in an AwsStack.`);
  }

  /** The account and region that it deploys to. */
  readonly account: AwsAccount;
  /** The tags of all its resources. */
  readonly tags: Readonly<Record<string, string>>;

  constructor(scope: Construct, id: string, props: AwsStackProps) {
    super(scope, id, props);
    this.account = props.account;
    this.tags = props.tags ?? {};
    checked(this, () => checkAccount(this.account));
    addAwsProvider(this, this.account, props.tags);
  }
}

/** Gives the stack a default AWS provider that is held to the account, unless it has one. */
export function addAwsProvider(stack: Stack, account: AwsAccount, tags?: Readonly<Record<string, string>>): void {
  if (stack.hasProvider("aws")) return;
  const config = { region: account.region, allowedAccountIds: [account.id], defaultTags: tags && [{ tags }] };
  new AwsProvider(stack, "provider.aws", checked(stack, () => literal(config)) ?? config);
}

function checkAccount({ id, region }: AwsAccount): void {
  if (typeof id !== "string" || !/^\d{12}$/.test(requireLiteral("account.id", id))) {
    throw new InputError(`account.id is ${JSON.stringify(id)}. Give the account's twelve digits, as a string.`);
  }
  if (!/^[a-z]+(-[a-z]+)+-\d+$/.test(requireLiteral("account.region", region))) {
    throw new InputError(`account.region is "${region}". Give a region such as "eu-west-1".`);
  }
}

export function partitionOf({ region }: AwsAccount): string {
  if (region.startsWith("cn-")) return "aws-cn";
  return region.startsWith("us-gov-") ? "aws-us-gov" : "aws";
}

/** ARNs are worked out, not read back, so that plans show them and other stacks need no reference. */
export function arnOf(account: AwsAccount, service: string, resource: string): string {
  return `arn:${partitionOf(account)}:${service}:${service === "iam" ? "" : account.region}:${account.id}:${resource}`;
}
