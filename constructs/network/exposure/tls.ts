import type { Construct } from "constructs";
import { checkName } from "../../cluster/names";
import { checkSameNamespace, type NamespacedReference } from "../../cluster/namespace-scope";
import type { TrafficSource } from "../../cluster/network-profile";
import { InputError } from "../../terraform/errors";
import { selectedPods } from "../policy";
import { letIn } from "./rules";

/** A cert-manager ClusterIssuer, or its name. */
export type IssuerReference = string | { readonly name: string };

/** Where a certificate comes from: a TLS Secret of the same namespace, or cert-manager. */
export type Tls = { readonly secret: NamespacedReference } | { readonly issuer: IssuerReference };

export const ISSUER_ANNOTATION = "cert-manager.io/cluster-issuer";

export function issuerName(issuer: IssuerReference): string {
  return checkName("The issuer", typeof issuer === "string" ? issuer : issuer?.name, "subdomain");
}

export function secretName(scope: Construct, secret: NamespacedReference): string {
  if (secret?.node === undefined) throw new InputError("tls.secret is not a Secret. Pass one, or Secret.existing().");
  checkSameNamespace(scope, "tls.secret", secret);
  return secret.name;
}

/** To answer an HTTP-01 challenge, cert-manager starts a pod in the certificate's own namespace. */
export function letInToSolvers(scope: Construct, namespace: string, source: TrafficSource | "cilium"): void {
  letIn(source, selectedPods(scope, namespace, { labels: { "acme.cert-manager.io/http01-solver": "true" } }), 8089);
}
