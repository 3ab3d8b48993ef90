import { EcrLifecyclePolicy } from "@cdktf/provider-aws/lib/ecr-lifecycle-policy";
import { EcrRepository } from "@cdktf/provider-aws/lib/ecr-repository";
import { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import type { Registry } from "../cluster/cluster";
import { beforeSynth } from "../terraform/before-synth";
import { declare } from "../terraform/declare";
import { reportError } from "../terraform/errors";
import { Stack } from "../terraform/stack";
import { AwsStack, partitionOf } from "./account";

/** Tagged images stay for ever, because a rollback may name any of them. */
const LIFECYCLE = {
  rules: [
    {
      rulePriority: 1,
      description: "Untagged images",
      selection: { tagStatus: "untagged", countType: "sinceImagePushed", countUnit: "days", countNumber: 14 },
      action: { type: "expire" },
    },
  ],
};

/** The cluster's part of the account's ECR registry: repositories under the cluster's name. */
export function declareRegistry(scope: Construct, cluster: string, names: readonly string[], kmsKey: string): Registry {
  const stack = AwsStack.of(scope);
  const { id, region } = stack.account;
  const server = `${id}.dkr.ecr.${region}.amazonaws.com${partitionOf(stack.account) === "aws-cn" ? ".cn" : ""}/${cluster}`;
  for (const name of names) {
    if (!/^[a-z\d]+([._/-][a-z\d]+)*$/.test(name)) {
      reportError(scope, `repositories has "${name}". Use lower-case letters and digits, joined by one of "._-/".`);
      continue;
    }
    const repository = declare(scope, EcrRepository, [cluster, name], {
      name: `${cluster}/${name}`,
      imageTagMutability: "IMMUTABLE",
      imageScanningConfiguration: { scanOnPush: true },
      encryptionConfiguration: [{ encryptionType: "KMS", kmsKey }],
    });
    declare(scope, EcrLifecyclePolicy, [cluster, name], {
      repository: repository.name,
      policy: JSON.stringify(LIFECYCLE),
    });
    stack.dataGuard.guard(`EcrRepository/${cluster}/${name}`, [repository]);
  }

  // ECR makes no repository on a push, so a missing one would fail only after the image was built.
  const checkBuiltImages = () => {
    const stacks = [...stacksUnder(scope.node.root)];
    for (const image of stacks.flatMap((each) => each.recorded("images"))) {
      if (image.server === server && !names.some((name) => name === image.name)) {
        reportError(scope, `The image "${String(image.name)}" is built for this cluster. Add it to repositories.`);
      }
    }
  };
  beforeSynth(scope, checkBuiltImages, "seal");
  return { server };
}

function* stacksUnder(scope: Construct): Generator<Stack> {
  if (scope instanceof Stack) yield scope;
  else if (!TerraformStack.isStack(scope)) for (const child of scope.node.children) yield* stacksUnder(child);
}
