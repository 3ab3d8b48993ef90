import { GkeonpremBareMetalNodePool } from "@cdktf/provider-google/lib/gkeonprem-bare-metal-node-pool";
import type { Construct } from "constructs";
import { checkLabels } from "../cluster/names";
import { checkList } from "../terraform/checks";
import { declare } from "../terraform/declare";
import { checked, InputError } from "../terraform/errors";
import { parseAddress } from "./addresses";
import { BareMetalCluster } from "./bare-metal-cluster";
import { BARE_METAL } from "./names";
import { NodePool, type NodePoolProps } from "./node-pool";

export interface BareMetalNode {
  /** The IPv4 address at which the admin cluster reaches it with SSH. */
  readonly address: string;
  /** They win over the pool's. @default none */
  readonly labels?: Readonly<Record<string, string>>;
}

export interface BareMetalNodePoolProps extends NodePoolProps<BareMetalCluster> {
  /** The machines, or just their addresses. One that leaves the list is drained and reset. */
  readonly nodes: readonly (string | BareMetalNode)[];
}

/** A pool of machines in a bare-metal user cluster. A new id or parent replaces it; all else is updated in place. */
export class BareMetalNodePool extends NodePool {
  readonly resource: GkeonpremBareMetalNodePool;

  constructor(scope: Construct, id: string, props: BareMetalNodePoolProps) {
    super(scope, id, BARE_METAL, props);
    const nodes = props.nodes.map((node): BareMetalNode => (typeof node === "string" ? { address: node } : node));
    checked(this, () => this.check(props, nodes));
    this.resource = declare(this, GkeonpremBareMetalNodePool, this.addressParts, {
      ...this.poolConfig(),
      bareMetalCluster: this.parent.id,
      nodePoolConfig: {
        ...this.nodeConfig(),
        operatingSystem: "LINUX",
        nodeConfigs: nodes.map(({ address, labels }) => ({ nodeIp: address, labels })),
      },
    });
    this.finish();
  }

  private check({ parent, taints }: BareMetalNodePoolProps, nodes: readonly BareMetalNode[]): void {
    checkList("nodes", nodes);
    for (const { address, labels } of nodes) {
      parseAddress("nodes", address);
      checkLabels(`The labels of ${address}`, labels);
      if (parent instanceof BareMetalCluster && parent.machines.includes(address)) {
        throw new InputError(`${address} runs the control plane or load balancer of "${parent.id}". Take it out.`);
      }
      this.stack.claim(this, `The machine ${address} of ${this.parent.location}/${this.parent.id}`);
    }
    const refused = taints?.find(({ effect }) => effect === "NoSchedule");
    if (refused) {
      throw new InputError(
        `The taint "${refused.key}" is NoSchedule, which the Google provider refuses on bare metal. ` +
          "Use NoExecute, which also keeps new pods off, or PreferNoSchedule.",
      );
    }
  }
}
