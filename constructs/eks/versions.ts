import { InputError, requireLiteral } from "../terraform/errors";

/** The oldest version that is sure to have Pod Identity, access entries and AL2023. */
const OLDEST = 30;
/** How many minor versions the kubelet and kube-proxy may be behind the API server. */
const SKEW = 3;

export function minorOf(prop: string, version: string): number {
  const minor = typeof version === "string" ? /^1\.(\d+)$/.exec(requireLiteral(prop, version))?.[1] : undefined;
  if (minor === undefined || Number(minor) < OLDEST) {
    throw new InputError(
      `${prop} is ${JSON.stringify(version)}. Give a Kubernetes version like "1.34", from "1.${OLDEST}" on.`,
    );
  }
  return Number(minor);
}

/** Versions move in the order control plane, nodes, add-ons. None may be ahead of an earlier one, or far behind. */
export function checkFollows(prop: string, version: string, leader: string, leaderVersion: string): void {
  const behind = minorOf(leader, leaderVersion) - minorOf(prop, version);
  if (behind < 0) {
    throw new InputError(
      `${prop} is ${version}, ahead of ${leader} at ${leaderVersion}. Upgrade the control plane, then nodes, then add-ons.`,
    );
  }
  if (behind > SKEW) {
    throw new InputError(
      `${prop} is ${version}, more than ${SKEW} behind ${leader} at ${leaderVersion}. Raise it first.`,
    );
  }
}
