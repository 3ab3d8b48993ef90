import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { Annotations, DefaultTokenResolver, StringConcat, TerraformResource, Tokenization } from "cdktf";
import type { Construct, IConstruct } from "constructs";
import { resourceAddress } from "../terraform/address";
import { beforeSynth } from "../terraform/before-synth";
import { checked, hasToken, InputError, reportError, requireLiteral } from "../terraform/errors";
import { literal } from "../terraform/literal";
import { perApp } from "../terraform/per-app";
import { Stack, type StackProps } from "../terraform/stack";
import { type Cluster, type ClusterLike, clusterOf, type ResolvedCluster, withDefaults } from "./cluster";
import { addressOf, keyOf, type ObjectIdentity, registryKey } from "./identity";
import { connect, type ProviderSettings } from "./provider-settings";

export interface KubernetesStackProps extends StackProps {
  /** The cluster that its objects go to. A cluster construct must be in an earlier stack. */
  readonly cluster: ClusterLike;
  /** Whether a deploy waits for rollouts, Jobs and load balancers. False suits a cluster with no nodes. @default true */
  readonly waitForReady?: boolean;
}

/** Controllers write these. Without the list, each plan would offer to remove them. */
const CONTROLLER_ANNOTATIONS = ["^cloud\\.google\\.com/neg", "^metallb\\.(io|universe\\.tf)/ip-allocated-from-pool$"];

/** Past this, Terraform's time for each resource starts to grow with the size of the stack. */
const COMFORTABLE_RESOURCES = 600;

const stacksByCluster = perApp(() => new Map<string, KubernetesStack[]>());

/** A stack of objects in one cluster. Keep it small, such as one team or namespace: Terraform slows down on large ones. */
export class KubernetesStack extends Stack {
  /** The stack that holds `scope`. */
  static override of(scope: IConstruct): KubernetesStack {
    const stack = Stack.of(scope);
    if (stack instanceof KubernetesStack) return stack;
    throw new Error(`[${scope.node.path}] is in a stack that has no cluster. Put it in a KubernetesStack.`);
  }

  /** Its cluster, with the defaults filled in. Another stack can take this one as its `cluster`. */
  readonly cluster: ResolvedCluster;
  /** Whether a deploy waits for rollouts, Jobs and load balancers. */
  readonly waitForReady: boolean;
  private readonly settings: ProviderSettings;
  private helm?: HelmProvider;

  constructor(scope: Construct, id: string, props: KubernetesStackProps) {
    super(scope, id, props);
    const given = props.cluster && clusterOf(props.cluster);
    if (!given?.connection || !given.network) {
      throw new Error(`[${this.node.path}] cluster needs a connection and a network, as in { network: { cni } }.`);
    }
    this.cluster = withDefaults(given);
    this.waitForReady = props.waitForReady ?? true;
    checked(this, () => this.join(given));

    const connection = checked(this, () => connect(this, given.connection));
    this.settings = checked(this, () => literal(connection?.providers)) ?? {};
    const { exec, ...rest } = this.settings;
    const provider = new KubernetesProvider(this, "provider.kubernetes", {
      ...rest,
      ignoreAnnotations: CONTROLLER_ANNOTATIONS,
    });
    if (exec) provider.addOverride("exec", [execBlock(exec)]);
    this.clusterRecord = connection && {
      name: this.cluster.name,
      cni: given.network.cni,
      connection: this.deferred("connection", connection.client),
      waitForReady: this.waitForReady,
    };
    beforeSynth(this, () => this.checkConnectionIsUpstream());
    beforeSynth(this, () => this.warnIfLarge(), "seal");
  }

  override get clusterName(): string {
    return this.cluster.name;
  }

  /** Every stack of the app that deploys to this cluster, this one included. @internal */
  get siblings(): readonly KubernetesStack[] {
    return stacksByCluster(this).get(this.cluster.name) ?? [this];
  }

  /** Added on first use, so that a stack with no chart does not start the provider. @internal */
  get helmProvider(): HelmProvider {
    if (this.helm) return this.helm;
    const { exec, ...rest } = this.settings;
    this.helm = new HelmProvider(this, "provider.helm", { kubernetes: rest });
    if (exec) this.helm.addOverride("kubernetes.exec", execBlock(exec));
    return this.helm;
  }

  /**
   * Drops an object from this stack's state and leaves it in the cluster. Call it when you remove the construct, or
   * move it to another stack with `adopt: true`. It can go after one deploy.
   */
  forget(object: ObjectIdentity): void {
    const address = addressOf(object);
    if (!address) {
      reportError(this, `forget: ${object.kind} has no construct of its own. Add the apiVersion of its Manifest.`);
      return;
    }
    this.blocks.merge({ removed: [{ from: `${address.type}.${address.name}`, lifecycle: { destroy: false } }] });
    this.dataGuard.release(keyOf(object));
    beforeSynth(
      this,
      () => {
        if (this.declares(registryKey(object))) {
          throw new InputError(`${keyOf(object)} is forgotten but still declared in this stack. Remove its construct.`);
        }
      },
      "seal",
    );
  }

  private join(given: Cluster): void {
    const name = requireLiteral("cluster.name", this.cluster.name);
    const stacks = stacksByCluster(this).get(name) ?? [];
    stacksByCluster(this).set(name, stacks);
    const [first] = stacks;
    stacks.push(this);
    if (first && given.name === undefined && serverOf(first.cluster) !== serverOf(given)) {
      throw new InputError(
        `Its cluster and that of [${first.node.path}] would both be called "${name}", but their connections differ. ` +
          "Give each cluster a name: the same one if they are one cluster.",
      );
    }
  }

  private warnIfLarge(): void {
    const count = this.resources.length;
    if (count <= COMFORTABLE_RESOURCES) return;
    Annotations.of(this).addWarning(
      `This stack has ${count} resources, and past about ${COMFORTABLE_RESOURCES} Terraform slows down much faster than ` +
        "a stack grows. Give each team or group of namespaces a KubernetesStack of its own: allowTo works across " +
        'stacks. For one that is deployed, see "Split a stack" in docs/operations.md.',
    );
  }

  private get resources(): TerraformResource[] {
    return this.node.findAll().filter(TerraformResource.isTerraformResource);
  }

  /** On the first run such a value is unknown, and the provider then dials localhost. */
  private checkConnectionIsUpstream(): void {
    const tokens = Object.values(this.settings).filter(hasToken);
    if (tokens.length === 0) return;
    const resolver = new DefaultTokenResolver(new StringConcat());
    const code = JSON.stringify(Tokenization.resolve(tokens, { scope: this, resolver, preparing: true }));
    const own = this.resources
      .map(resourceAddress)
      .find((address) => code.includes(`{${address}.`) || code.includes(`(${address}.`));
    if (own) {
      throw new InputError(`Its connection comes from ${own}, in the same stack. Declare that in an earlier stack.`);
    }
  }
}

/** For an override, because cdktf puts every key of a provider's config into snake case, even AWS_PROFILE. */
function execBlock({ apiVersion, ...rest }: NonNullable<ProviderSettings["exec"]>) {
  return { api_version: apiVersion, ...rest };
}

function serverOf({ connection: { auth, endpoint } }: Cluster): string {
  return JSON.stringify(auth?.kind === "kubeconfig" ? [auth.path ?? "~/.kube/config", endpoint] : [endpoint]);
}
