import type { ObjectProps } from "../../cluster/kubernetes-object";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import type { GatewayProfile, IngressProfile } from "../../cluster/network-profile";
import type { NamespacedObject } from "../../cluster/object-construct";
import { InputError } from "../../terraform/errors";
import { HttpRoute } from "./http-route";
import { Ingress } from "./ingress";
import type { RouteRule, Served } from "./rules";
import type { Tls } from "./tls";

export interface ExposeOptions extends ObjectProps {
  /** One or several host names. */
  readonly host: string | readonly string[];
  /** Of the route or Ingress. A second call needs one. @default the name of what is exposed */
  readonly name?: string;
  /** A port of the Service or of the container, by number or name. @default the only TCP port, or the one named `http` */
  readonly port?: number | string;
  /** A rule with no backends and no redirect leads to what is exposed. @default one for all requests */
  readonly rules?: readonly RouteRule[];
  /** Makes an HTTPRoute on this Gateway. @default as the cluster's profile says */
  readonly gateway?: GatewayProfile;
  /** Makes an Ingress for this controller. @default as the cluster's profile says */
  readonly ingress?: IngressProfile;
  /** For an Ingress; a Gateway's listeners have their own. `false` serves plain HTTP. @default the controller's */
  readonly tls?: Tls | false;
}

export function expose(owner: NamespacedObject & Served, options: ExposeOptions): void {
  const { gateway, ingress, port, tls, rules: given = [{}], ...rest } = options;
  const { cluster } = KubernetesStack.of(owner);
  if (gateway && ingress) throw new InputError("expose has both gateway and ingress. Remove one.");
  const kind = gateway ? "gateway" : ingress ? "ingress" : cluster.network.exposure?.kind;
  if (kind === undefined) {
    throw new InputError(
      `expose has nothing to use: the cluster "${cluster.name}" names no gateway or ingress controller. ` +
        "Set network.exposure in its profile, or pass gateway or ingress.",
    );
  }
  const backends = [{ to: owner, port }];
  const rules = given.map((rule) => (rule.redirect || rule.backends ? rule : { ...rule, backends }));
  const props = { ...rest, name: options.name ?? owner.name, rules };
  if (kind === "ingress") {
    new Ingress(owner, "ingress", { ...props, controller: ingress, tls });
  } else if (tls === undefined) {
    new HttpRoute(owner, "route", { ...props, gateway });
  } else {
    throw new InputError("expose has tls, but on a Gateway that belongs to the listener. Set it there.");
  }
}
