import { InputError } from "../../terraform/errors";
import { DIRECTIONS } from "../model";
import { formatPort } from "../port";
import type { Cni } from "./cni";
import { standard, standardRules } from "./standard";

/** The agent keeps this many ports for each peer, and drops the rest. */
const MOST_PORTS = 24;

/** Standard policies, within the limits of the VPC CNI's policy agent. */
export const awsVpcCni: Cni = (policy, context) => {
  const translated = policy.egress.find((rule) => rule.portTranslation !== undefined);
  if (translated) {
    throw new InputError(
      `It is allowed to a Service that changes the port (${translated.portTranslation}), and the AWS VPC CNI would ` +
        "block that traffic. Give the Service the same port as the container.",
    );
  }
  for (const direction of DIRECTIONS) {
    const portsByPeer = new Map<string, Set<string>>();
    for (const { targets, ports } of standardRules(policy, direction, context.profile)) {
      for (const key of targets.map((target) => JSON.stringify(target))) {
        const all = new Set([...(portsByPeer.get(key) ?? []), ...(ports === "all" ? [] : ports.map(formatPort))]);
        portsByPeer.set(key, all);
        if (all.size > MOST_PORTS) {
          throw new InputError(
            `Its ${direction} has ${all.size} ports for one peer, and the AWS VPC CNI enforces ${MOST_PORTS}. Use ranges.`,
          );
        }
      }
    }
  }
  return standard(policy, context);
};
