import type { Construct } from "constructs";
import { stableName } from "../terraform/address";
import { expression, quote } from "../terraform/literal";
import { Stack } from "../terraform/stack";

/**
 * What AWS says of a cluster when a plan starts. The data sources name the cluster by plain text, and list before they
 * read, so they are known during every plan, the first one too.
 */
export class LiveCluster {
  private readonly stack: Stack;

  constructor(
    scope: Construct,
    private readonly name: string,
  ) {
    this.stack = Stack.of(scope);
  }

  /** Whether the control plane has reached the Kubernetes version, or is yet to be made. */
  hasReached(minor: number): string {
    const cluster = this.lookUp("aws_eks_cluster", [this.name], this.ifExists(), { name: this.name });
    return expression(`alltrue([for c in ${cluster} : tonumber(split(".", c.version)[1]) >= ${minor}])`);
  }

  /**
   * The size that an autoscaler gave the node group, brought within new bounds. With the usual `ignore_changes`,
   * Terraform sends the old size with the new bounds, and EKS refuses a minimum above it.
   */
  sizeWithin(group: string, min: number, max: number): string {
    const lists = this.lookUp("aws_eks_node_groups", [this.name], this.ifExists(), { cluster_name: this.name });
    // The provider ends a generated name with 26 digits.
    const isOurs = `can(regex(${quote(`^${group}-[0-9a-f]{26}$`)}, n))`;
    const names = `toset([for n in flatten([for l in ${lists} : l.names]) : n if ${isOurs}])`;
    const config = { cluster_name: this.name, node_group_name: expression("each.key") };
    const groups = this.lookUp("aws_eks_node_group", [this.name, group], names, config);
    return expression(`min(${max}, max(${min}, [for g in ${groups} : g.scaling_config[0].desired_size]...))`);
  }

  private ifExists(): string {
    this.stack.addBlock(["data", "aws_eks_clusters", "live"], {});
    return `setintersection(data.aws_eks_clusters.live.names, [${quote(this.name)}])`;
  }

  private lookUp(type: string, name: string[], forEach: string, config: object): string {
    const id = stableName(["live", ...name]);
    this.stack.addBlock(["data", type, id], { for_each: expression(forEach), ...config });
    return `data.${type}.${id}`;
  }
}

/** Keeps the first value of `newest` until `until` changes, so that what AWS publishes later makes no diff. */
export function hold(scope: Construct, name: readonly string[], newest: string, until: string): string {
  const id = stableName(name);
  Stack.of(scope).addBlock(["resource", "terraform_data", id], {
    input: newest,
    triggers_replace: until,
    lifecycle: { ignore_changes: ["input"] },
  });
  return expression(`terraform_data.${id}.input`);
}
