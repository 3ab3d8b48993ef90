import type { Construct } from "constructs";
import { findObject, type ObjectProps } from "../../cluster/kubernetes-object";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import type { GatewayProfile } from "../../cluster/network-profile";
import { NamespacedObject } from "../../cluster/object-construct";
import { beforeSynth } from "../../terraform/before-synth";
import { checkList } from "../../terraform/checks";
import { InputError } from "../../terraform/errors";
import { customObject } from "../custom-object";
import { attachRoute, GATEWAY_API, GATEWAY_GROUP } from "./gateways";
import { routeRule } from "./route-spec";
import { checkHosts, letIn, resolveBackend, type ResolvedBackend, type RouteRule } from "./rules";

export interface HttpRouteProps extends ObjectProps {
  /** One or several host names. `*.example.com` matches all below it. */
  readonly host: string | readonly string[];
  /** The most specific match wins, whatever their order. */
  readonly rules: readonly RouteRule[];
  /** A `Gateway`, or one by name. @default that of the cluster's profile */
  readonly gateway?: GatewayProfile;
}

/** What the API allows of hosts, of rules, and of a rule's backends. */
const MOST = 16;

/** A Gateway API route, with the policies that let the gateway reach its backends and the grants that they need. */
export class HttpRoute extends NamespacedObject {
  constructor(scope: Construct, id: string, props: HttpRouteProps) {
    super(scope, id, "HTTPRoute", props.name);
    let spec: object = {};
    this.resource = customObject(this, { ...this.identity, apiVersion: GATEWAY_API }, props, () => spec);
    // The Gateway may be declared later in the program.
    beforeSynth(this, () => (spec = this.compile(props)));
  }

  private compile(props: HttpRouteProps): object {
    const { exposure } = KubernetesStack.of(this).cluster.network;
    const gateway = props.gateway ?? (exposure?.kind === "gateway" ? exposure : undefined);
    if (gateway === undefined) throw new InputError("It has no gateway. Give one here, or in network.exposure.");
    const hostnames = checkHosts(props.host, MOST);
    const { parentRefs, from } = attachRoute(this, gateway, hostnames);
    const rules = checkList("rules", props.rules, MOST).map((rule) => {
      const given = rule.redirect ? [] : checkList("backends", rule.backends, MOST);
      const backends = given.map((backend) => resolveBackend(this, backend));
      for (const backend of backends) {
        letIn(from, backend.pods, backend.targetPort);
        if (backend.pods.namespace !== this.namespace) this.grant(backend);
      }
      return routeRule(rule, backends);
    });
    return { parentRefs, hostnames, rules };
  }

  /** The backend's namespace must consent, so the grant goes into the backend's own stack. It covers one Service. */
  private grant({ pods, service }: ResolvedBackend): void {
    const identity = {
      // Older installations do not serve this kind as v1.
      apiVersion: `${GATEWAY_GROUP}/v1beta1`,
      kind: "ReferenceGrant",
      namespace: pods.namespace,
      name: `${service}.from.${this.namespace}`,
    };
    if (findObject(this, identity)) return;
    customObject(pods.scope, identity, {}, () => ({
      from: [{ group: GATEWAY_GROUP, kind: "HTTPRoute", namespace: this.namespace }],
      to: [{ group: "", kind: "Service", name: service }],
    }));
  }
}
