import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { reportError } from "../../terraform/errors";
import type { Cni } from "./cni";
import { standard } from "./standard";

/** A cluster that stores policies and ignores them. */
export const none: Cni = (policy, context) => {
  if (!context.profile.acceptUnenforcedPolicies) {
    // Against the stack, so that it is reported once and not for each policy.
    const stack = KubernetesStack.of(context.scope);
    reportError(
      stack,
      `It has network policies, but the cluster "${stack.clusterName}" declares cni: "none", so they would block ` +
        "nothing. Name the CNI that enforces them, or set network.acceptUnenforcedPolicies to true.",
    );
  }
  return standard(policy, context);
};
