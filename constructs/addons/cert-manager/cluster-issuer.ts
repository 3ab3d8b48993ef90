import { Construct } from "constructs";
import type { KubernetesObject, ObjectProps } from "../../cluster/kubernetes-object";
import { KubernetesStack } from "../../cluster/kubernetes-stack";
import { checkSameNamespace } from "../../cluster/namespace-scope";
import type { ExposureProfile, GatewayProfile, IngressProfile } from "../../cluster/network-profile";
import { freeId } from "../../cluster/object-construct";
import type { KeySource } from "../../config/key-source";
import type { Peers } from "../../network/connect";
import { customObject } from "../../network/custom-object";
import { findGateway, parentReference } from "../../network/exposure/gateways";
import { Peer } from "../../network/peer";
import type { Pods } from "../../network/pods";
import { DNS_PORTS } from "../../network/profile-targets";
import { checkSameCluster } from "../../network/resolve-peer";
import { beforeSynth } from "../../terraform/before-synth";
import { InputError, requireLiteral } from "../../terraform/errors";
import type { CertManager } from "./cert-manager";

/** How an ACME server checks that a name is yours. */
export type AcmeSolver =
  /** HTTP-01, through a Gateway that has a listener on port 80. */
  | { readonly gateway: GatewayProfile }
  /** HTTP-01, through an ingress controller. */
  | { readonly ingress: IngressProfile }
  /** DNS-01, which wildcards need: cert-manager's own `dns01` settings, such as `{ route53: { region } }`. */
  | { readonly dns01: Readonly<Record<string, unknown>> };

export interface AcmeIssuerProps {
  readonly kind: "acme";
  /** The account's contact. @default none */
  readonly email?: string;
  /** The URL of its directory. @default Let's Encrypt */
  readonly server?: string;
  /** Where a server on a private network is, for the policy. @default its host name on Cilium, or else the internet */
  readonly serverPeers?: Peers;
  /** @default HTTP-01 through the gateway or ingress controller of the cluster's profile */
  readonly solver?: AcmeSolver;
}

export interface CaIssuerProps {
  readonly kind: "ca";
  /** A TLS Secret in cert-manager's namespace, with the authority's certificate and key. */
  readonly secret: KeySource;
}

export interface SelfSignedIssuerProps {
  readonly kind: "self-signed";
}

export type ClusterIssuerProps = ObjectProps & {
  /** It must be in an earlier stack. The issuer adds the rules that it needs to that stack. */
  readonly certManager: CertManager;
} & (AcmeIssuerProps | CaIssuerProps | SelfSignedIssuerProps);

const LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory";

/** An issuer of certificates for all namespaces, with the policies that it needs. */
export class ClusterIssuer extends Construct {
  /** Its name in the cluster. */
  readonly name: string;
  /** Its Terraform resource. */
  readonly resource: KubernetesObject;

  constructor(scope: Construct, id: string, props: ClusterIssuerProps) {
    super(scope, freeId(scope, id, "ClusterIssuer"));
    this.name = props.name ?? id;
    let spec: object = {};
    const identity = { apiVersion: "cert-manager.io/v1", kind: "ClusterIssuer", name: this.name };
    this.resource = customObject(this, identity, props, () => spec);
    // A solver's Gateway may be declared later in the program, as it names this issuer.
    beforeSynth(this, () => (spec = this.compile(props)));
  }

  private compile(props: ClusterIssuerProps): object {
    checkSameCluster(this, props.certManager);
    switch (props.kind) {
      case "self-signed":
        return { selfSigned: {} };
      case "ca":
        checkSameNamespace(props.certManager.namespace, "The issuer's secret", props.secret);
        this.resource.needs(props.secret.resource);
        return { ca: { secretName: props.secret.name } };
      case "acme":
        return { acme: this.acme(props, props.certManager) };
      default:
        throw new InputError('kind is not known. Use "acme", "ca" or "self-signed".');
    }
  }

  private acme(props: AcmeIssuerProps, certManager: CertManager): object {
    const { email, server = LETS_ENCRYPT, serverPeers } = props;
    const { cni, exposure } = KubernetesStack.of(this).cluster.network;
    const url = URL.canParse(requireLiteral("server", server)) ? new URL(server) : undefined;
    if (url?.protocol !== "https:") throw new InputError(`server is "${server}". Give an https:// URL.`);
    const controller = certManager.pods();
    const isAddress = /^[\d.]+$|^\[/.test(url.hostname);
    const reached = serverPeers ?? (cni === "cilium" || isAddress ? Peer.endpoint(url.hostname) : Peer.internet());
    controller.allowTo(reached, { ports: [{ port: Number(url.port || 443) }] });
    const solver = this.solver(props.solver ?? solverFor(exposure), controller, certManager);
    return { server, email, privateKeySecretRef: { name: `${this.name}-account` }, solvers: [solver] };
  }

  /** Before it asks the server to look, cert-manager checks each challenge itself, so it needs a way there. */
  private solver(solver: AcmeSolver, controller: Pods, certManager: CertManager): object {
    if ("dns01" in solver) {
      controller.allowTo(Peer.internet(), { ports: [{ port: 443 }, ...DNS_PORTS] });
      return { dns01: solver.dns01 };
    }
    const from = "gateway" in solver ? findGateway(this, solver.gateway).from : solver.ingress.from;
    const { addresses = [], pods = [] } = from === "cilium" ? {} : from;
    const outside = [Peer.internet(), ...addresses.map((address) => Peer.cidr(address))];
    controller.allowTo(outside, { ports: [{ port: 80 }, { port: 443 }] });
    // Nodes send traffic for a load balancer's address straight to its pods, on a port that only their chart knows.
    for (const proxies of pods) controller.allowTo(Peer.pods(proxies), { ports: "all" });

    if ("ingress" in solver) {
      const { className, annotations } = solver.ingress;
      return {
        http01: {
          ingress: { ingressClassName: className, ingressTemplate: annotations && { metadata: { annotations } } },
        },
      };
    }
    if (!certManager.gatewayApi) {
      throw new InputError(
        `Its solver uses a Gateway, which [${certManager.node.path}] ignores. Set gatewayApi there.`,
      );
    }
    return { http01: { gatewayHTTPRoute: { parentRefs: [parentReference(solver.gateway, undefined)] } } };
  }
}

function solverFor(exposure: ExposureProfile | undefined): AcmeSolver {
  if (exposure === undefined) throw new InputError("It has no solver. Give one, or set network.exposure.");
  return exposure.kind === "gateway" ? { gateway: exposure } : { ingress: exposure };
}
