import type { Construct } from "constructs";
import type { ObjectProps } from "../cluster/kubernetes-object";
import { NamespacedObject } from "../cluster/object-construct";
import { checked, InputError } from "../terraform/errors";
import { connect, type Peers } from "./connect";
import { DIRECTIONS } from "./model";
import type { PodSelection } from "./peer";
import { type AllowOptions, PodOwner, Pods } from "./pods";
import { declarePolicy, type PolicyDetails } from "./policy";
import { checkSameCluster } from "./resolve-peer";
import { narrowSelector, type LabelSelector } from "./selector";

export interface IngressRule extends AllowOptions {
  /** What may connect to the pods. */
  readonly from: Peers;
}

export interface EgressRule extends AllowOptions {
  /** What the pods may connect to. */
  readonly to: Peers;
}

export interface NetworkPolicyProps extends ObjectProps, PolicyDetails {
  /** The pods of its namespace that it applies to. */
  readonly pods: LabelSelector | PodOwner | Pods | "all";
  /** Who may connect to them. `"none"` closes this direction with no rule. @default this policy leaves ingress alone */
  readonly ingress?: readonly IngressRule[] | "none";
  /** Where they may connect. `"none"` closes this direction with no rule. @default this policy leaves egress alone */
  readonly egress?: readonly EgressRule[] | "none";
}

/** A policy with a name and rules of its own. Like `allowTo`, each rule also writes the other end. */
export class NetworkPolicy extends NamespacedObject {
  constructor(scope: Construct, id: string, props: NetworkPolicyProps) {
    super(scope, id, "NetworkPolicy", props.name);
    const subject = checked(this, () => this.start(props));
    if (subject === undefined) return;
    const { ingress = "none", egress = "none" } = props;
    for (const { from, ports } of ingress === "none" ? [] : ingress) {
      checked(this, () => connect(subject, "ingress", from, ports));
    }
    for (const { to, ports } of egress === "none" ? [] : egress) {
      checked(this, () => connect(subject, "egress", to, ports));
    }
  }

  private start(props: NetworkPolicyProps): PodSelection {
    const closes = DIRECTIONS.filter((direction) => props[direction] !== undefined);
    if (closes.length === 0) throw new InputError("It has no rules. Give ingress or egress.");
    const empty = closes.find((direction) => props[direction]?.length === 0);
    if (empty) throw new InputError(`${empty} is an empty list. Give a rule, or say "none" to allow nothing.`);
    const subject = { ...this.select(props.pods), scope: this, namespace: this.namespace, policyName: this.name };
    const { description, dns, labels, annotations, adopt } = props;
    declarePolicy(subject, closes, { description, dns, labels, annotations, adopt });
    return subject;
  }

  private select(pods: NetworkPolicyProps["pods"]): Omit<PodSelection, "scope" | "namespace" | "policyName"> {
    if (pods === "all") return { labels: {}, ports: [] };
    if (pods instanceof PodOwner || pods instanceof Pods) {
      const { selection } = pods instanceof Pods ? pods : pods.pods();
      checkSameCluster(this, selection.scope);
      if (selection.namespace !== this.namespace) {
        throw new InputError(
          `pods are in "${selection.namespace}", and a policy covers only its own namespace. Move it there.`,
        );
      }
      return selection;
    }
    const { labels = {}, expressions } = narrowSelector(pods ?? {}, 'say pods: "all"');
    return { labels, expressions, ports: [] };
  }
}
