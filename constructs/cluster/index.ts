export type { Cluster, ClusterLike, Registry, ResolvedCluster, TunPolicy } from "./cluster";
export type {
  Authentication,
  BuiltInAuth,
  ClientCertificateAuth,
  Connection,
  CustomAuth,
  ExecAuth,
  KubeconfigAuth,
  TokenAuth,
} from "./connection";
export { type DriftRule, type FindingType, ignoreDrift } from "./drift-rules";
export type { ObjectIdentity } from "./identity";
export type { KubernetesObject, ObjectProps } from "./kubernetes-object";
export { KubernetesStack, type KubernetesStackProps } from "./kubernetes-stack";
export type { NamespacedReference, SecurityLevel } from "./namespace-scope";
export type {
  ApiServerProfile,
  DnsProfile,
  ExposureProfile,
  GatewayProfile,
  IngressProfile,
  NetworkProfile,
  TrafficSource,
} from "./network-profile";
export type { NamespacedObject } from "./object-construct";
export type { Quantity } from "./quantity";
