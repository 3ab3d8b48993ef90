import type { Construct } from "constructs";
import { checkLabels } from "../cluster/names";
import { checked, InputError, reportError } from "../terraform/errors";
import { checkId, checkLocation, type ClusterId, clusterName, parseName, type Platform } from "./names";
import { GkeResource, type GkeResourceProps } from "./resource";
import { UserCluster } from "./user-cluster";

export interface NodeTaint {
  /** The key that a pod's toleration must match. */
  readonly key: string;
  /** @default "" */
  readonly value?: string;
  /** What happens to pods that do not tolerate it. */
  readonly effect: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

/** What a node pool takes on either platform. */
export interface NodePoolProps<Parent> extends GkeResourceProps {
  /** Its cluster: a construct, an id and location, or a full resource name. Changing it replaces the pool. */
  readonly parent: Parent | ClusterId | string;
  /** @default none */
  readonly displayName?: string;
  /** Of the Kubernetes nodes. @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default none */
  readonly taints?: readonly NodeTaint[];
  /** The provider cannot set a pool's version. @default that of its cluster */
  readonly version?: never;
}

const EFFECTS = { NoSchedule: "NO_SCHEDULE", PreferNoSchedule: "PREFER_NO_SCHEDULE", NoExecute: "NO_EXECUTE" };

function check(props: NodePoolProps<unknown>): void {
  if (props.version !== undefined || "onPremVersion" in props) {
    throw new InputError("The Google provider cannot set a node pool's version. Set `version` on its cluster.");
  }
  checkLabels("labels", props.labels);
  const seen = new Set<string>();
  for (const { key, value = "", effect } of props.taints ?? []) {
    checkLabels("taints", { [key]: value });
    if (!Object.hasOwn(EFFECTS, effect)) {
      throw new InputError(`The taint "${key}" has the effect "${effect}". Use ${Object.keys(EFFECTS).join(", ")}.`);
    }
    if (seen.has(`${key}:${effect}`)) throw new InputError(`taints has "${key}:${effect}" twice. Keep one.`);
    seen.add(`${key}:${effect}`);
  }
}

/** A pool of worker nodes. */
export abstract class NodePool extends GkeResource {
  /** The id and location of its cluster. */
  readonly parent: ClusterId;

  protected constructor(
    scope: Construct,
    id: string,
    private readonly platform: Platform,
    private readonly shared: NodePoolProps<UserCluster>,
  ) {
    super(scope, id, platform, shared);
    checked(this, () => check(shared));
    this.parent = checked(this, () => this.resolveParent()) ?? { id: "unknown", location: "unknown" };
  }

  /**
   * The parent is part of the address, so that a new parent is a new pool. The provider would plan that change in
   * place, and then fail to find the pool.
   */
  protected get addressParts(): string[] {
    return [this.parent.location, this.parent.id, this.id];
  }

  protected poolConfig() {
    return { ...this.commonConfig(this.parent.location), displayName: this.shared.displayName };
  }

  protected nodeConfig() {
    const { labels, taints = [] } = this.shared;
    return {
      // With no map at all, the provider keeps the labels that the pool has.
      labels: { ...labels },
      taints: taints.map(({ key, value = "", effect }) => ({ key, value, effect: EFFECTS[effect] })),
    };
  }

  /** Called once `resource` is set. */
  protected finish(): void {
    const { parent } = this.shared;
    this.adoptIfAsked(
      `${clusterName(this.stack.project, this.platform, this.parent)}/${this.platform.pools}/${this.id}`,
    );
    if (!(parent instanceof UserCluster)) return;
    if (parent.stack === this.stack) {
      this.resource.dependsOn = [...(this.resource.dependsOn ?? []), parent.address];
      // A cluster that is replaced under the same id takes its pools with it.
      this.resource.lifecycle = { ...this.resource.lifecycle, replaceTriggeredBy: [`${parent.address}.uid`] };
    } else if (parent.stack.dependsOn(this.stack)) {
      reportError(this, `Its cluster's stack "${parent.stack.node.id}" is deployed after this one. Declare it there.`);
    } else {
      this.stack.addDependency(parent.stack);
    }
  }

  private resolveParent(): ClusterId {
    const { platform, stack } = this;
    const { parent } = this.shared;
    if (!parent) throw new InputError("parent is missing. Give a cluster, its id and location, or its resource name.");
    const given = parent instanceof UserCluster ? parent.literalName : parent;
    const { id, location } =
      typeof given === "string" ? parseName("parent", given, platform.clusters, stack.project) : given;
    if (!(parent instanceof UserCluster)) {
      checkId("The parent's id", id, platform);
      checkLocation("The parent's location", location);
    }
    return { id, location };
  }
}
