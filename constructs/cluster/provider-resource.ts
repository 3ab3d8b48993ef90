import { TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import { resourceAddress } from "../terraform/address";
import { beforeSynth } from "../terraform/before-synth";
import { literal } from "../terraform/literal";
import { isFinished } from "../terraform/shortcut";
import { KubernetesStack } from "./kubernetes-stack";
import { toProviderSpelling } from "./provider-spelling";

/** A resource of the Kubernetes or Helm provider, whose config is made when the program has declared everything. */
export class ProviderResource<Config = unknown> extends TerraformResource {
  /** The stack that holds it. */
  readonly stack: KubernetesStack;
  private attributes: Record<string, unknown> = {};
  private finished = false;
  private readonly prerequisites = new Set<TerraformResource>();

  constructor(scope: Construct, id: string, address: { type: string; name: string }, config: () => Config) {
    super(scope, id, { terraformResourceType: address.type });
    this.stack = KubernetesStack.of(scope);
    this.overrideLogicalId(address.name);
    beforeSynth(scope, () => this.render(config()), "render");
  }

  /** Creates this after `others` and deletes it before them. One in another stack orders nothing. */
  after(...others: readonly (TerraformResource | undefined)[]): this {
    for (const other of others) if (other && other !== this) this.prerequisites.add(other);
    return this;
  }

  /** Leaves these arguments, in Terraform's spelling, to whoever else writes them. */
  ignoreChanges(...paths: readonly string[]): void {
    const present = this.lifecycle?.ignoreChanges ?? [];
    if (present !== "all") this.lifecycle = { ...this.lifecycle, ignoreChanges: [...present, ...paths] };
  }

  /** Stops a plan in which `condition`, Terraform code about `self`, is false. @internal */
  stopUnless(condition: string, message: string): void {
    const added = { condition: `\${${condition}}`, errorMessage: literal(message) };
    this.lifecycle = { ...this.lifecycle, postcondition: [...(this.lifecycle?.postcondition ?? []), added] };
  }

  /**
   * No construct path. cdktf-cli searches each line of Terraform's output for every resource that has one, which
   * takes as long as the deploy itself, and the address already says what the object is.
   */
  protected override get constructNodeMetadata(): Record<string, never> {
    return {};
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    const untouched = this.finished && Object.keys(this.rawOverrides).length === 0;
    return untouched && this.stack.shortcut?.take(this, this.attributes) ? {} : this.attributes;
  }

  private render(config: Config): void {
    this.attributes = literal(toProviderSpelling(config)) as Record<string, unknown>;
    this.finished = isFinished(this.attributes);
    const addresses = [...this.prerequisites].filter((other) => other.cdktfStack === this.stack).map(resourceAddress);
    if (addresses.length > 0) this.dependsOn = [...(this.dependsOn ?? []), ...addresses.toSorted()];
  }
}
