import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { VpcSecurityGroupEgressRule } from "@cdktf/provider-aws/lib/vpc-security-group-egress-rule";
import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { declare } from "../../terraform/declare";
import { checked, InputError, requireInteger } from "../../terraform/errors";
import type { IpFamily } from "./address-plan";

/** The other end of a rule. */
export type SecurityGroupPeer =
  | { readonly securityGroupId: string }
  /** A CIDR that is known only during a deploy is taken as IPv4. */
  | { readonly cidr: string };

/** Some ports, or `all` for every protocol and port. */
export type SecurityGroupTraffic =
  | "all"
  | {
      readonly port: number;
      /** The last port of a range. @default port */
      readonly endPort?: number;
      /** @default "TCP" */
      readonly protocol?: "TCP" | "UDP";
    };

/** A rule as a resource of its own, so that it leaves alone the rules that the load balancer controller adds. */
export function declareRule(
  scope: Construct,
  direction: "ingress" | "egress",
  name: readonly string[],
  securityGroupId: string,
  peer: SecurityGroupPeer,
  traffic: SecurityGroupTraffic,
): TerraformResource {
  const config = {
    securityGroupId,
    description: name.join(" "),
    ...("cidr" in peer
      ? { [peer.cidr.includes(":") ? "cidrIpv6" : "cidrIpv4"]: peer.cidr }
      : { referencedSecurityGroupId: peer.securityGroupId }),
    ...(traffic === "all"
      ? { ipProtocol: "-1" }
      : {
          ipProtocol: (traffic.protocol ?? "TCP").toLowerCase(),
          fromPort: traffic.port,
          toPort: traffic.endPort ?? traffic.port,
        }),
  };
  return direction === "ingress"
    ? declare(scope, VpcSecurityGroupIngressRule, name, config)
    : declare(scope, VpcSecurityGroupEgressRule, name, config);
}

export interface NodeSecurityGroupProps {
  /** The name of the cluster whose nodes it holds. */
  readonly clusterName: string;
  /** The id of that cluster's VPC. */
  readonly vpcId: string;
  /** A group of the control plane's interfaces. It gets its half of each rule. */
  readonly controlPlaneSecurityGroupId: string;
  /** @default "ipv4" */
  readonly ipFamily?: IpFamily;
}

/**
 * The security group of a cluster's nodes and pods, with the rules between them and the control plane. Among pods,
 * NetworkPolicy does the filtering. `EksCluster` makes one.
 */
export class NodeSecurityGroup extends Construct {
  /** The group's id, for the rules of other groups. */
  readonly securityGroupId: string;
  /** Nodes depend on these, because they cannot join without them. */
  readonly rules: TerraformResource[] = [];
  private readonly clusterName: string;

  constructor(scope: Construct, id: string, props: NodeSecurityGroupProps) {
    super(scope, id);
    const { clusterName, vpcId, controlPlaneSecurityGroupId } = props;
    this.clusterName = clusterName;
    this.securityGroupId = declare(this, SecurityGroup, [clusterName, "nodes"], {
      namePrefix: `${clusterName}-nodes-`,
      description: `Nodes and pods of ${clusterName}`,
      vpcId,
      // The load balancer controller opens the one group of an interface that has this tag.
      tags: { Name: `${clusterName}-nodes`, [`kubernetes.io/cluster/${clusterName}`]: "owned" },
    }).id;

    const [nodes, controlPlane] = [this.securityGroupId, controlPlaneSecurityGroupId];
    this.rule("ingress", "nodes-from-nodes", nodes, { securityGroupId: nodes }, "all");
    this.rule("ingress", "control-plane-from-nodes", controlPlane, { securityGroupId: nodes }, { port: 443 });
    // A webhook or extension API may listen on any unprivileged port, and a closed one shows only as a timeout.
    const fromControlPlane = { https: { port: 443 }, "kubelet-and-webhooks": { port: 1025, endPort: 65535 } };
    for (const [purpose, ports] of Object.entries(fromControlPlane)) {
      this.rule("ingress", `nodes-${purpose}`, nodes, { securityGroupId: controlPlane }, ports);
      this.rule("egress", `control-plane-${purpose}`, controlPlane, { securityGroupId: nodes }, ports);
    }
    this.rule("egress", "nodes-to-ipv4", nodes, { cidr: "0.0.0.0/0" }, "all");
    if (props.ipFamily === "ipv6") this.rule("egress", "nodes-to-ipv6", nodes, { cidr: "::/0" }, "all");
  }

  /** Opens nodes and pods to something outside the cluster. `name` identifies the rule in state. */
  allowFrom(name: string, peer: SecurityGroupPeer, traffic: SecurityGroupTraffic): void {
    checked(this, () => {
      if (traffic === undefined) throw new InputError(`allowFrom("${name}") names no traffic. Give a port, or "all".`);
      if (traffic !== "all") {
        requireInteger("port", traffic.port, 1, 65535);
        requireInteger("endPort", traffic.endPort, traffic.port, 65535);
      }
      declareRule(this, "ingress", [this.clusterName, "nodes", "from", name], this.securityGroupId, peer, traffic);
    });
  }

  private rule(
    direction: "ingress" | "egress",
    name: string,
    group: string,
    peer: SecurityGroupPeer,
    traffic: SecurityGroupTraffic,
  ): void {
    this.rules.push(declareRule(this, direction, [this.clusterName, name], group, peer, traffic));
  }
}
