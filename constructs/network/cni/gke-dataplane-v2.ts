import { requireEnabled, type Cni } from "./cni";
import { standard } from "./standard";

/** It is built on Cilium but takes only standard policies, and many of its versions ignore `endPort` silently. */
export const gkeDataplaneV2: Cni = (policy, context) => {
  requireEnabled(policy, context.profile, "sctp");
  requireEnabled(policy, context.profile, "port-ranges");
  return standard(policy, context);
};
