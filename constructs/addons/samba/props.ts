import type { KeyReference, KeySource } from "../../config/key-source";
import type { Peers } from "../../network/connect";
import type { ClaimSpec } from "../../storage/claim";
import type { SecretValue } from "../../terraform/secret-value";
import type { Resources } from "../../workloads/pod/resources";
import type { SchedulingProps } from "../../workloads/pod/scheduling";

/** Creates the domain. Only its first controller does. */
export interface SambaProvision {
  readonly kind: "provision";
  /** The password of `Administrator`. It is read only once. @default generated, in the Secret `<name>-administrator` */
  readonly password?: KeyReference | SecretValue;
  /**
   * Up to two controllers that joined from other stacks or clusters. If one answers for the domain, an empty volume is
   * not provisioned again.
   * @default the domain's other controllers in this stack
   */
  readonly nameServers?: readonly string[];
}

/** Copies a domain that exists. */
export interface SambaJoin {
  readonly kind: "join";
  /** The addresses of one or two of the domain's controllers, such as another controller's `nameServers`. */
  readonly nameServers: readonly string[];
  /** Such as another controller's `password`. */
  readonly password: KeyReference | SecretValue;
  /** An account that may add controllers. @default "Administrator" */
  readonly username?: string;
}

export interface SambaLoadBalancer {
  /** Its address, which the controller publishes in DNS. */
  readonly ip: string;
  /** @default the cluster's */
  readonly class?: string;
  /** @default all that the network policy allows */
  readonly sourceRanges?: readonly string[];
  /** With `Cluster`, clients seem to come from a node, and policies must allow that. @default "Local" */
  readonly externalTrafficPolicy?: "Local" | "Cluster";
}

export interface SambaService {
  /** @default none, so the domain is reachable only inside the cluster */
  readonly loadBalancer?: SambaLoadBalancer;
  /** @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default none */
  readonly annotations?: Readonly<Record<string, string>>;
  /**
   * Further names of its address, for name-server records and LDAP clients. Samba publishes those inside the domain,
   * and ExternalDNS those of a load balancer.
   * @default none
   */
  readonly dnsNames?: { readonly ns?: string; readonly ldap?: string };
}

export interface SambaDomainControllerProps extends Omit<SchedulingProps, "spread"> {
  /** The DNS name of the domain, such as `ad.example.com`. It cannot be changed. */
  readonly domain: string;
  /** What to do on an empty volume. It has no default, so that a second controller never starts a second forest. */
  readonly action: SambaProvision | SambaJoin;
  /** Names the StatefulSet, the Service and the claim. @default the construct's id */
  readonly name?: string;
  /** Its host name inside the domain. @default `name` */
  readonly serverName?: string;
  /** At most 15 characters. It cannot be changed. @default `serverName` in upper case */
  readonly netbiosName?: string;
  /** The domain's NetBIOS name. It cannot be changed. @default the first label of `domain`, in upper case */
  readonly workgroup?: string;
  /** Addresses of resolvers for names outside the domain. @default none, so those names do not resolve */
  readonly dnsForwarders?: readonly string[];
  /** The claim that holds the directory. @default 10Gi of the default class */
  readonly storage?: Partial<Pick<ClaimSpec, "size" | "storageClass">>;
  /** @default a ClusterIP Service */
  readonly service?: SambaService;
  /** Fixed addresses of the pod, one for each family, which Calico then gives to no other. @default none */
  readonly podAddresses?: readonly string[];
  /** Who may use the domain. `allowFrom` adds more. @default nobody but its other controllers */
  readonly clients?: Peers;
  /** The domain's controllers outside this cluster, with which it may replicate. @default those in `nameServers` */
  readonly otherControllers?: Peers;
  /** An image with Samba's domain controller, Python and bash. @default built from Keelson's Dockerfile */
  readonly image?: string;
  /** @default none */
  readonly pullSecrets?: readonly KeySource[];
  /** @default requests 100m and 512Mi, with a limit of 1536Mi */
  readonly resources?: Resources;
  /** Further `[global]` parameters of smb.conf, such as `{ "log level": 2 }`. @default none */
  readonly settings?: Readonly<Record<string, string | number | boolean>>;
  /** For all its objects. @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** How long provisioning or joining may take. A large domain needs more. @default 900 */
  readonly timeoutSeconds?: number;
}
