import { DataAwsEksAddonVersion } from "@cdktf/provider-aws/lib/data-aws-eks-addon-version";
import { EksAddon } from "@cdktf/provider-aws/lib/eks-addon";
import type { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { declare } from "../../terraform/declare";
import { checked, InputError, requireLiteral } from "../../terraform/errors";
import { deepMerge, unlessEmpty } from "../../terraform/plain-data";
import { arnOf, AwsStack, partitionOf } from "../account";
import { actionsOf, trustPod } from "../identity/policy";
import { declareRole, type Permissions } from "../identity/role";
import { hold, type LiveCluster } from "../live-cluster";
import { checkFollows, minorOf } from "../versions";

export interface AddonProps {
  /** Such as `v1.20.4-eksbuild.1`. @default see the cluster's `addonsVersion` */
  readonly version?: string;
  /** Configuration values, merged over Keelson's. They are stored in state. @default none */
  readonly values?: Readonly<Record<string, unknown>>;
  /** A role for the add-on's service account in kube-system. @default what a built-in add-on needs, or none */
  readonly identity?: Permissions & { readonly serviceAccount: string };
}

type BuiltInAddon = "eks-pod-identity-agent" | "vpc-cni" | "kube-proxy" | "coredns" | "aws-ebs-csi-driver";

/** By the name that EKS uses. A name that is not built in installs that add-on. */
export type Addons = Readonly<Partial<Record<BuiltInAddon | (string & {}), AddonProps>>>;

export interface AddonContext {
  readonly clusterName: string;
  readonly version: string;
  readonly addonsVersion?: string;
  /** The Kubernetes version of the node group that is furthest behind. */
  readonly oldestNodes: string;
  readonly ipv6: boolean;
  readonly vpcCniValues: Record<string, unknown>;
  readonly live: LiveCluster;
}

/** The cluster's add-ons, in the two waves that a first deploy needs. */
export class ManagedAddons {
  constructor(
    private readonly scope: Construct,
    private readonly given: Addons,
    private readonly context: AddonContext,
  ) {
    checked(scope, () => this.checkVersion("addonsVersion", context.addonsVersion));
  }

  /** What a node cannot become ready without. The CNI gets its credentials from the agent, which needs no CNI. */
  beforeNodes(cluster: TerraformResource): TerraformResource[] {
    const agent = this.declare("eks-pod-identity-agent", [cluster]);
    const identity = { serviceAccount: "aws-node", ...this.cniPermissions() };
    return [
      this.declare("vpc-cni", [agent], { values: this.context.vpcCniValues, identity }),
      this.declare("kube-proxy", [cluster]),
    ];
  }

  /** What stays degraded until its pods have somewhere to run. */
  afterNodes(nodes: readonly TerraformResource[]): void {
    const identity = {
      serviceAccount: "ebs-csi-controller-sa",
      managedPolicies: ["service-role/AmazonEBSCSIDriverPolicy"],
    };
    const defaults: Addons = { coredns: {}, "aws-ebs-csi-driver": { identity } };
    const early = ["eks-pod-identity-agent", "vpc-cni", "kube-proxy"];
    for (const name of Object.keys({ ...defaults, ...this.given })) {
      if (!early.includes(name)) this.declare(name, nodes, defaults[name]);
    }
  }

  private declare(name: string, after: readonly TerraformResource[], defaults: AddonProps = {}): TerraformResource {
    const { scope } = this;
    const { clusterName, live } = this.context;
    const given = this.given[name] ?? {};
    const values = unlessEmpty(deepMerge(defaults.values ?? {}, given.values));
    const identity = given.identity ?? defaults.identity;
    const clusterArn = arnOf(AwsStack.of(scope).account, "eks", `cluster/${clusterName}`);
    const role =
      identity &&
      declareRole(
        scope,
        `${clusterName}-${name}`,
        [trustPod(clusterArn, "kube-system", identity.serviceAccount)],
        identity,
      );
    const minor = checked(scope, () => this.madeFor(name, given.version));

    return declare(scope, EksAddon, [clusterName, name], {
      clusterName,
      addonName: name,
      // Left out, it is EKS's default when the add-on is made, and then stays.
      addonVersion: given.version ?? this.defaultVersion(name),
      configurationValues: values && JSON.stringify(values),
      podIdentityAssociation: role && [{ serviceAccount: identity.serviceAccount, roleArn: role.arn }],
      resolveConflictsOnCreate: "OVERWRITE",
      resolveConflictsOnUpdate: "OVERWRITE",
      dependsOn: [...after, ...(role?.resources ?? [])],
      // Nodes depend on the first wave, so within one deploy that wave would move before them.
      lifecycle:
        minor === undefined
          ? undefined
          : {
              precondition: [
                {
                  condition: live.hasReached(minor),
                  errorMessage: `Add-ons move last. Deploy the control plane and nodes at 1.${minor} first, then move ${name}.`,
                },
              ],
            },
    });
  }

  private defaultVersion(addonName: string): string | undefined {
    const { clusterName, addonsVersion: kubernetesVersion } = this.context;
    if (kubernetesVersion === undefined) return undefined;
    const address = [clusterName, addonName];
    const newest = declare(this.scope, DataAwsEksAddonVersion, address, { addonName, kubernetesVersion }).version;
    return hold(this.scope, [...address, "version"], newest, kubernetesVersion);
  }

  /** The Kubernetes minor version that the add-on's version is meant for, where that is known. */
  private madeFor(name: string, pinned: string | undefined): number | undefined {
    const { addonsVersion } = this.context;
    if (pinned === undefined) return addonsVersion === undefined ? undefined : minorOf("addonsVersion", addonsVersion);
    const prop = `addons["${name}"].version`;
    const version = /^v(\d+\.\d+)\.\d+-/.exec(requireLiteral(prop, pinned))?.[1];
    if (version === undefined) throw new InputError(`${prop} is "${pinned}". Write it like "v1.20.4-eksbuild.1".`);
    if (name !== "kube-proxy") return undefined;
    this.checkVersion(prop, version);
    return minorOf(prop, version);
  }

  private checkVersion(prop: string, version: string | undefined): void {
    if (version === undefined) return;
    checkFollows(prop, version, "the control plane", this.context.version);
    checkFollows(prop, version, "a node group", this.context.oldestNodes);
  }

  /** AWS has a managed policy for IPv4 only. */
  private cniPermissions(): Permissions {
    if (!this.context.ipv6) return { managedPolicies: ["AmazonEKS_CNI_Policy"] };
    const interfaces = `arn:${partitionOf(AwsStack.of(this.scope).account)}:ec2:*:*:network-interface/*`;
    return {
      statements: [
        { actions: actionsOf("ec2", "AssignIpv6Addresses", "Describe*"), resources: ["*"] },
        { actions: ["ec2:CreateTags"], resources: [interfaces] },
      ],
    };
  }
}
