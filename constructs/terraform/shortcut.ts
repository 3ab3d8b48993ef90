import type { TerraformResource } from "cdktf";
import { hasToken } from "./errors";
import { isPlainObject } from "./plain-data";

type Attributes = Record<string, unknown>;

/** Whether a value is JSON data with no token in it. */
export function isFinished(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "function" && !hasToken(value);
  if (Array.isArray(value)) return value.every(isFinished);
  if (!isPlainObject(value)) return false;
  for (const key in value) if (hasToken(key) || !isFinished(value[key])) return false;
  return true;
}

/**
 * cdktf walks every value three times in search of tokens, which is half of a large synth's time. While it does, a
 * resource can hand over attributes that hold none, and they are put into the result afterwards.
 */
export class Shortcut {
  private taken?: Map<TerraformResource, Attributes>;

  /** Whether it took the attributes, so that the resource should show cdktf none. */
  take(resource: TerraformResource, attributes: Attributes): boolean {
    return this.taken?.set(resource, attributes) !== undefined;
  }

  /** Runs one of cdktf's walks. If that returns a stack's JSON, the attributes are added to it. */
  during<T>(walk: () => T): T {
    const taken = (this.taken = new Map<TerraformResource, Attributes>());
    try {
      const result = walk();
      const { resource: blocks } = (result ?? {}) as { resource?: Record<string, Record<string, Attributes>> };
      for (const [{ terraformResourceType, friendlyUniqueId }, attributes] of taken) {
        const block = blocks?.[terraformResourceType]?.[friendlyUniqueId];
        if (block) Object.assign(block, attributes);
      }
      return result;
    } finally {
      this.taken = undefined;
    }
  }
}
