import { Construct, type IConstruct } from "constructs";
import { checkName } from "../../cluster/names";
import type { GatewayProfile, TrafficSource } from "../../cluster/network-profile";
import { perCluster } from "../../cluster/per-cluster";
import { InputError } from "../../terraform/errors";
import { checkSameCluster } from "../resolve-peer";

export const GATEWAY_GROUP = "gateway.networking.k8s.io";
export const GATEWAY_API = `${GATEWAY_GROUP}/v1`;

/** What a route needs of a Gateway that the app declares. */
export interface DeclaredGateway {
  readonly from: TrafficSource | "cilium";
  /** Admits routes from `namespace`, and gives the listeners that serve these hosts. */
  attach(namespace: string, hosts: readonly string[], listener: string | undefined): string[];
}

/** By `namespace/name`. */
export const declaredGateways = perCluster(() => new Map<string, DeclaredGateway>());

export function parentReference({ namespace, name }: GatewayProfile, sectionName: string | undefined) {
  return { group: GATEWAY_GROUP, kind: "Gateway", namespace, name, sectionName };
}

/** The Gateway if the app declares it, and its proxies. Call it once the program has declared everything. */
export function findGateway(
  scope: IConstruct,
  gateway: GatewayProfile,
): { declared?: DeclaredGateway; from: TrafficSource | "cilium" } {
  if (Construct.isConstruct(gateway)) checkSameCluster(scope, gateway);
  const namespace = checkName("The gateway's namespace", gateway.namespace, "label");
  const key = `${namespace}/${checkName("The gateway's name", gateway.name, "subdomain")}`;
  const declared = declaredGateways(scope).get(key);
  const from = gateway.from ?? declared?.from;
  if (from === undefined) {
    throw new InputError(
      `The app does not declare the Gateway ${key}, so its proxies are unknown and no policy could let them in. ` +
        "Give the gateway `from`, with their pods or addresses.",
    );
  }
  return { declared, from };
}

/** Joins a route to its Gateway. */
export function attachRoute(
  route: IConstruct & { readonly namespace: string },
  gateway: GatewayProfile,
  hosts: readonly string[],
): { parentRefs: object[]; from: TrafficSource | "cilium" } {
  const { declared, from } = findGateway(route, gateway);
  const listeners = declared?.attach(route.namespace, hosts, gateway.listener) ?? [gateway.listener];
  return { parentRefs: listeners.map((listener) => parentReference(gateway, listener)), from };
}
