import { TerraformElement } from "cdktf";
import { isPlainObject } from "./plain-data";

/** Terraform JSON for which cdktf has no class: ephemeral values, `moved` and `removed`. */
export class RawBlocks extends TerraformElement {
  private readonly blocks: Record<string, unknown> = {};

  set(path: readonly string[], value: unknown): void {
    this.merge(path.reduceRight((inner, key) => ({ [key]: inner }), value) as Record<string, unknown>, path.length);
  }

  /** Merges `depth` levels of maps. A list at the top level, such as `moved`, is added to. */
  merge(fragment: Record<string, unknown>, depth = 3, into = this.blocks): void {
    for (const [key, value] of Object.entries(fragment)) {
      const present = into[key];
      if (Array.isArray(present) && Array.isArray(value)) present.push(...(value as unknown[]));
      else if (depth > 1 && isPlainObject(present) && isPlainObject(value)) this.merge(value, depth - 1, present);
      else into[key] = value;
    }
  }

  override toTerraform(): Record<string, unknown> {
    return this.blocks;
  }
}
