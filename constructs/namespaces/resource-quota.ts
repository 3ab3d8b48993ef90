import type { ResourceQuotaV1Config } from "@cdktf/provider-kubernetes/lib/resource-quota-v1";
import type { Construct } from "constructs";
import type { ObjectProps } from "../cluster/kubernetes-object";
import { NamespacedObject } from "../cluster/object-construct";
import { canonicalAmounts, type Quantity } from "../cluster/quantity";

export interface ResourceQuotaProps extends ObjectProps {
  /** Totals by Kubernetes' names, such as `{ "requests.cpu": 8, "limits.memory": "32Gi", pods: 50 }`. */
  readonly hard: Readonly<Record<string, Quantity>>;
  /** Counts only these pods. Changing it replaces the quota. @default all */
  readonly scopes?: readonly ("Terminating" | "NotTerminating" | "BestEffort" | "NotBestEffort" | "PriorityClass")[];
}

/** Caps what a namespace may use in total. */
export class ResourceQuota extends NamespacedObject {
  constructor(scope: Construct, id: string, props: ResourceQuotaProps) {
    super(scope, id, "ResourceQuota", props.name);
    this.declare<ResourceQuotaV1Config>(props, () => ({
      spec: { hard: canonicalAmounts("hard", props.hard), scopes: props.scopes && [...props.scopes] },
    }));
  }
}
