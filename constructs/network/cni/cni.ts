import type { Construct } from "constructs";
import type { KubernetesObject, ObjectProps } from "../../cluster/kubernetes-object";
import type { NetworkProfile } from "../../cluster/network-profile";
import { InputError } from "../../terraform/errors";
import type { Policy } from "../model";
import { formatPort, type CheckedPort } from "../port";

export interface CniContext {
  readonly scope: Construct;
  readonly profile: NetworkProfile;
  /** The labels and annotations of the objects. */
  readonly props: ObjectProps;
}

/** Declares the objects that enforce a policy. It throws an `InputError` for what it cannot enforce. */
export type Cni = (policy: Policy, context: CniContext) => KubernetesObject[];

const FEATURES = {
  sctp: (port: CheckedPort) => port.protocol === "SCTP",
  "port-ranges": (port: CheckedPort) => port.endPort !== undefined,
};

/** For a feature that the CNI has only in some versions or settings. */
export function requireEnabled(policy: Policy, profile: NetworkProfile, feature: keyof typeof FEATURES): void {
  if (profile.enables?.includes(feature)) return;
  const ports = [...policy.ingress, ...policy.egress].flatMap((rule) => (rule.ports === "all" ? [] : rule.ports));
  const port = ports.find(FEATURES[feature]);
  if (port) {
    throw new InputError(
      `A rule has the port ${formatPort(port)}, but "${profile.cni}" does not enforce ${feature} by default. ` +
        `Change the rule, or if this cluster does, add "${feature}" to network.enables.`,
    );
  }
}
