export { CertManager, type CertManagerProps } from "./cert-manager";
export {
  type AcmeIssuerProps,
  type AcmeSolver,
  type CaIssuerProps,
  ClusterIssuer,
  type ClusterIssuerProps,
  type SelfSignedIssuerProps,
} from "./cluster-issuer";
