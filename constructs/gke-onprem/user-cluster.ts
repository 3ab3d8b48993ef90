import type { Construct } from "constructs";
import type { Cluster, Registry, TunPolicy } from "../cluster/cluster";
import type { Authentication, Connection, CustomAuth } from "../cluster/connection";
import type { NetworkProfile } from "../cluster/network-profile";
import { checkList } from "../terraform/checks";
import { checked, hasToken, InputError } from "../terraform/errors";
import { gatewayAuth, type GatewayOptions, gatewayUrlCode } from "./connect-gateway";
import { checkLocation, clusterName, parseName, type Platform } from "./names";
import { GkeResource, type GkeResourceProps } from "./resource";

/** What a user cluster takes on either platform. */
export interface UserClusterProps extends GkeResourceProps {
  /** The region in which Google keeps the cluster's record. Changing it replaces the cluster. */
  readonly location: string;
  /** Such as `1.33.100-gke.89`. Changing it upgrades the cluster and its node pools in place. */
  readonly version: string;
  /** As `projects/<project>/locations/<location>/memberships/<id>`. Changing it replaces the cluster. */
  readonly adminClusterMembership: string;
  /** The e-mail addresses of users and service accounts that get `cluster-admin`. Include whoever deploys. */
  readonly adminUsers: readonly string[];
  /** It cannot be changed later. @default "192.168.0.0/16" */
  readonly podCidr?: string;
  /** It cannot be changed later. @default "10.96.0.0/20" */
  readonly serviceCidr?: string;
  /** @default none */
  readonly description?: string;
  /** How later stacks log in through Connect Gateway. @default as the user, with `gke-gcloud-auth-plugin` */
  readonly gateway?: GatewayOptions;
  /** Used in place of Connect Gateway. Its endpoint defaults to the control plane's VIP. @default Connect Gateway */
  readonly connection?: Connection;
  /** Where built images go. @default none */
  readonly registry?: Registry;
  /** @default { kind: "host-path" } */
  readonly tun?: TunPolicy;
  /** Merged over the profile's network, such as `exposure`. @default Dataplane V2, and the control plane's addresses */
  readonly network?: Partial<NetworkProfile>;
}

/** Where the API server listens. */
interface ControlPlaneAddresses {
  readonly vip: string;
  readonly vipPort: number;
  readonly nodes: readonly string[];
  readonly nodePort: number;
}

/** A user cluster. Pass it as the `cluster` of a KubernetesStack. */
export abstract class UserCluster extends GkeResource {
  /** The Google Cloud region that keeps its record. */
  readonly location: string;
  /** Its connection and profile. */
  abstract readonly cluster: Cluster;
  protected readonly cidrs: { readonly podCidr: string; readonly serviceCidr: string };

  protected constructor(
    scope: Construct,
    id: string,
    private readonly platform: Platform,
    private readonly shared: UserClusterProps,
  ) {
    super(scope, id, platform, shared);
    this.location = shared.location;
    this.cidrs = { podCidr: shared.podCidr ?? "192.168.0.0/16", serviceCidr: shared.serviceCidr ?? "10.96.0.0/20" };
    checked(this, () => this.checkShared());
  }

  /** The full name of its fleet membership. */
  get membership(): string {
    return this.local("membership", (self) => `${self}.fleet[0].membership`);
  }

  /** Its full resource name, with no token. @internal */
  get literalName(): string {
    return clusterName(this.stack.project, this.platform, this);
  }

  protected clusterConfig() {
    const { adminClusterMembership, description } = this.shared;
    return { ...this.commonConfig(this.location), adminClusterMembership, description };
  }

  protected get authorization() {
    return { adminUsers: this.shared.adminUsers.map((username) => ({ username })) };
  }

  /** Called once `resource` is set. It guards the cluster as data, and describes it to later stacks. */
  protected finish(kind: string, { vip, vipPort, nodes, nodePort }: ControlPlaneAddresses): Cluster {
    this.adoptIfAsked(this.literalName);
    this.stack.dataGuard.guard(`${kind}/${this.location}/${this.id}`, [this.resource]);
    const { registry, tun, network } = this.shared;
    const apiServer = {
      addresses: [vip, ...nodes].map((address) => `${address}/32`),
      ports: [...new Set([vipPort, nodePort])],
    };
    return {
      // Ids are unique only within a location, and stacks with one name here are taken to share a cluster.
      name: `${this.id}.${this.location}.${this.stack.project.id}`,
      connection: this.connect(`https://${vip}:${vipPort}`),
      network: { cni: "gke-dataplane-v2", apiServer, ...network },
      registry,
      tun,
    };
  }

  private connect(directEndpoint: string): Connection {
    const { connection, gateway = {} } = this.shared;
    const { project } = this.stack;
    if (connection) {
      const endpoint = connection.endpoint ?? (connection.auth?.kind === "kubeconfig" ? undefined : directEndpoint);
      return { ...connection, endpoint, auth: this.afterThisStack(connection.auth) };
    }
    const endpoint = this.local("gateway", (self) => gatewayUrlCode(project, `${self}.fleet[0].membership`));
    return { endpoint, auth: this.afterThisStack(gatewayAuth(project, gateway)) };
  }

  /** A connection of plain values refers to nothing in this stack, so cdktf would not deploy this one first. */
  private afterThisStack(auth: Authentication): CustomAuth {
    return {
      kind: "custom",
      forCommand: auth?.kind === "custom" ? auth.forCommand : undefined,
      forTerraform: (stack) => {
        stack.addDependency(this.stack);
        return auth?.kind === "custom" ? auth.forTerraform(stack) : auth;
      },
    };
  }

  private checkShared(): void {
    const { location, version, adminClusterMembership, adminUsers, connection, gateway } = this.shared;
    checkLocation("location", location);
    if (!hasToken(version) && !/^\d+\.\d+\.\d+(-gke\.\d+)?$/.test(version)) {
      throw new InputError(`version is ${JSON.stringify(version)}. Use a whole version, such as "1.33.100-gke.89".`);
    }
    parseName("adminClusterMembership", adminClusterMembership, "memberships", this.stack.project);
    checkList("adminUsers", adminUsers);
    if (connection && gateway) throw new InputError("It has both a connection and a gateway. Keep one of them.");
  }
}
