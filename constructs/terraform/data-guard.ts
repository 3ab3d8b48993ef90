import { Annotations, type TerraformResource } from "cdktf";
import type { IConstruct } from "constructs";
import { resourceAddress } from "./address";
import { DATA_GUARD_NAME, type GuardedData } from "./formats/stack-file";
import { quote } from "./literal";
import { hashOf } from "./plain-data";

export interface GuardOptions {
  /**
   * Whether replacing the resources loses the data. Turn it off where the data outlives them, as a StatefulSet's
   * claims do, so that only dropping the key stops a deploy.
   * @default true
   */
  readonly againstReplacement?: boolean;
}

/**
 * `prevent_destroy` disappears with its block, so one resource that is always there holds an instance for each
 * guarded object. Removing an object from the program drops an instance, which stops the plan.
 */
export class DataGuard {
  private readonly guarded = new Map<string, { resources: readonly TerraformResource[]; options: GuardOptions }>();
  private readonly releasedKeys = new Set<string>();
  private readonly lapsingKeys = new Set<string>();
  private allReleased = false;

  constructor(private readonly stack: IConstruct) {}

  get released(): string[] {
    const lapsed = [...this.lapsingKeys].filter((key) => !this.guarded.has(key));
    return [...new Set([...this.releasedKeys, ...lapsed])].toSorted();
  }

  get kept(): GuardedData[] {
    return [...this.guarded]
      .filter(([key]) => !this.releasedKeys.has(key))
      .map(([key, { resources }]) => ({
        key,
        addresses: resources.map(resourceAddress),
      }))
      .toSorted((a, b) => (a.key < b.key ? -1 : 1));
  }

  /** `key` is stored in state, and is what the user releases: `<Kind>/<namespace>/<name>` or `<Kind>/<name>`. */
  guard(key: string, resources: readonly TerraformResource[], options: GuardOptions = {}): void {
    this.guarded.set(key, { resources, options });
  }

  release(key: string): void {
    this.releasedKeys.add(key);
  }

  /** Lets `key` go if it is no longer guarded, and otherwise leaves it guarded. */
  releaseIfUnguarded(key: string): void {
    this.lapsingKeys.add(key);
  }

  releaseAll(): void {
    this.allReleased = true;
  }

  /** Protects the guarded resources themselves, and returns the guard's own blocks. */
  seal(): Record<string, unknown> {
    for (const [key, { resources, options }] of this.guarded) {
      if (this.releasedKeys.has(key)) {
        Annotations.of(this.stack).addWarning(
          `${key} is in the program but not guarded. Take it out of releaseData once it has been replaced or removed.`,
        );
      } else if (!this.allReleased && (options.againstReplacement ?? true)) {
        for (const resource of resources) resource.lifecycle = { ...resource.lifecycle, preventDestroy: true };
      }
    }
    const guard = {
      for_each: Object.fromEntries(this.kept.map(({ key }) => [key, true])),
      lifecycle: { prevent_destroy: !this.allReleased },
    };
    // An instance that moves to a resource with no block has no `prevent_destroy` left, and is deleted.
    const moved = this.released.map((key) => ({
      from: `terraform_data.${DATA_GUARD_NAME}[${quote(key)}]`,
      to: `terraform_data.released_${hashOf(key)}`,
    }));
    return { resource: { terraform_data: { [DATA_GUARD_NAME]: guard } }, ...(moved.length > 0 && { moved }) };
  }
}
