import type { Construct } from "constructs";
import type { KubernetesObject, ObjectProps } from "../../cluster/kubernetes-object";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import type { NetworkProfile } from "../../cluster/network-profile";
import { reportError } from "../../terraform/errors";
import { Marks } from "../../terraform/formats/marks";
import type { Policy } from "../model";
import { awsVpcCni } from "./aws-vpc-cni";
import { cilium } from "./cilium";
import type { Cni } from "./cni";
import { gkeDataplaneV2 } from "./gke-dataplane-v2";
import { none } from "./none";
import { standard } from "./standard";

const CNIS: Readonly<Record<NetworkProfile["cni"], Cni>> = {
  "aws-vpc-cni": awsVpcCni,
  calico: standard,
  cilium,
  "gke-dataplane-v2": gkeDataplaneV2,
  none,
  other: standard,
};

/** Declares the objects with which the cluster of `scope` enforces a policy. */
export function writePolicy(scope: Construct, policy: Policy, props: ObjectProps): KubernetesObject[] {
  const stack = KubernetesStack.of(scope);
  const profile = stack.cluster.network;
  if (!Object.hasOwn(CNIS, profile.cni)) {
    reportError(stack, `network.cni is ${JSON.stringify(profile.cni)}. Use one of: ${Object.keys(CNIS).join(", ")}.`);
    return [];
  }
  const { description } = policy;
  const annotations = { ...props.annotations, ...(description && { [Marks.description]: description }) };
  return CNIS[profile.cni](policy, { scope, profile, props: { ...props, annotations } });
}
