import type { IngressV1Config } from "@cdktf/provider-kubernetes/lib/ingress-v1";
import type { Construct } from "constructs";
import type { ObjectProps } from "../../cluster/kubernetes-object";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { checkName } from "../../cluster/names";
import type { IngressProfile } from "../../cluster/network-profile";
import { NamespacedObject } from "../../cluster/object-construct";
import { checkList } from "../../terraform/checks";
import { checked, InputError } from "../../terraform/errors";
import { checkHosts, checkPath, letIn, resolveBackend, type RouteRule } from "./rules";
import { ISSUER_ANNOTATION, issuerName, letInToSolvers, secretName, type Tls } from "./tls";

export interface IngressProps extends ObjectProps {
  /** One or several host names. `*.example.com` matches one more label. */
  readonly host: string | readonly string[];
  /** Each has a path and one backend in the same namespace. */
  readonly rules: readonly RouteRule[];
  /** @default that of the cluster's profile */
  readonly controller?: IngressProfile;
  /** `false` serves plain HTTP. @default the controller's issuer, or else a certificate that the controller finds */
  readonly tls?: Tls | false;
}

const INGRESS_RULE_FIELDS = ["path", "exactPath", "backends"];

/** An Ingress, with the policies that let its controller reach the backends. */
export class Ingress extends NamespacedObject {
  constructor(scope: Construct, id: string, props: IngressProps) {
    super(scope, id, "Ingress", props.name);
    checked(this, () => this.compile(props));
  }

  private compile(props: IngressProps): void {
    const { exposure } = KubernetesStack.of(this).cluster.network;
    const controller = props.controller ?? (exposure?.kind === "ingress" ? exposure : undefined);
    if (controller === undefined) throw new InputError("It has no controller. Give one here, or in network.exposure.");
    const hosts = checkHosts(props.host);
    const paths = checkList("rules", props.rules).map((rule) => this.pathOf(rule, controller));

    const tls = props.tls ?? (controller.issuer === undefined ? undefined : { issuer: controller.issuer });
    const issuer = tls && "issuer" in tls ? issuerName(tls.issuer) : undefined;
    const secret = tls && "secret" in tls ? secretName(this, tls.secret) : issuer && `${this.name}-tls`;
    if (issuer) letInToSolvers(this, this.namespace, controller.from);
    const annotations = {
      ...controller.annotations,
      ...(tls !== false && controller.tlsAnnotations),
      ...(issuer && { [ISSUER_ANNOTATION]: issuer }),
      ...props.annotations,
    };
    this.declare<IngressV1Config>({ ...props, annotations }, () => ({
      spec: {
        ingressClassName: checkName("className", controller.className, "subdomain"),
        tls: tls === false ? undefined : [{ hosts, secretName: secret }],
        rule: hosts.map((host) => ({ host, http: { path: paths } })),
      },
    }));
  }

  private pathOf(rule: RouteRule, controller: IngressProfile) {
    const beyond = Object.entries(rule).find(
      ([key, value]) => value !== undefined && !INGRESS_RULE_FIELDS.includes(key),
    );
    const [given, second] = beyond ? [] : checkList("backends", rule.backends);
    if (given === undefined || second !== undefined || given.weight !== undefined) {
      throw new InputError(
        `A rule has ${beyond?.[0] ?? "weights"}, which an Ingress cannot express. Use a gateway, or remove that.`,
      );
    }
    const { pods, service, port, targetPort } = resolveBackend(this, given);
    if (pods.namespace !== this.namespace) {
      throw new InputError(`The backend "${service}" is in "${pods.namespace}". Only a gateway crosses namespaces.`);
    }
    letIn(controller.from, pods, targetPort);
    return {
      path: checkPath("path", rule.path ?? "/"),
      pathType: rule.exactPath ? "Exact" : "Prefix",
      backend: { service: { name: service, port: { number: port } } },
    };
  }
}
