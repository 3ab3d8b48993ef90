import { existsSync } from "node:fs";
import type { ClientConnection } from "../../../constructs/terraform/formats/stack-file";
import { cached } from "../../shared/collections";
import { connectionOf, kubectlFor } from "../../shared/kubectl";
import { KubernetesApi } from "../../shared/kubernetes-api";
import { Inventory } from "../../shared/kubernetes-inventory";
import type { ProjectStack } from "../../shared/project";
import { localStatePath } from "../../shared/state";
import { shellWords } from "../findings";

export interface Cluster {
  readonly inventory: Inventory;
  /** The start of a command line that reaches this cluster, and no other, from the user's shell. */
  readonly kubectl: string;
  readonly helm: string;
}

/** One connection, and one set of lists, for all the stacks that reach a cluster in the same way. */
export class Clusters {
  private readonly open = new Map<string, Cluster>();

  async of(stack: ProjectStack): Promise<Cluster> {
    const connection = await connectionOf(stack);
    const cluster = cached(this.open, JSON.stringify(connection), () => ({
      inventory: new Inventory(new KubernetesApi(kubectlFor(connection))),
      kubectl: `kubectl ${flags(connection, "--context")}`,
      helm: `helm ${flags(connection, "--kube-context")}`,
    }));
    cluster.inventory.expect({ stack: stack.name });
    return cluster;
  }

  /** Lets kubectl start while a local state is being parsed. It sends nothing yet, and {@link of} reports any error. */
  async connectEarly(stack: ProjectStack): Promise<void> {
    const path = stack.file?.cluster && localStatePath(stack);
    if (path && existsSync(path)) await this.of(stack).catch(() => {});
  }

  close(): void {
    for (const { inventory } of this.open.values()) inventory.api.close();
  }
}

function flags({ auth, endpoint }: ClientConnection, contextFlag: string): string {
  return auth.kind === "kubeconfig" && endpoint === undefined
    ? shellWords("--kubeconfig", auth.path, contextFlag, auth.context)
    : `${contextFlag} "\${KUBE_CONTEXT:?name your context for this cluster}"`;
}
