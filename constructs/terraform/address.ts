import type { TerraformResource } from "cdktf";
import { hashOf } from "./plain-data";

/**
 * The name of a resource or asset, from what identifies it, such as a namespace and a name. It is stored in state.
 * Parts are joined with `_`. If a part has other characters than `a-z0-9-`, a hash keeps the result distinct.
 */
export function stableName(parts: readonly string[]): string {
  const name = parts.every((part) => /^[a-z0-9-]+$/.test(part))
    ? parts.join("_")
    : `${parts.map((part) => part.replace(/[^A-Za-z0-9-]/g, "-")).join("_")}__${hashOf(parts, 8)}`;
  return /^[A-Za-z]/.test(name) ? name : `_${name}`;
}

/** Such as `kubernetes_service_v1.shop_web`. */
export function resourceAddress({ terraformResourceType, friendlyUniqueId }: TerraformResource): string {
  return `${terraformResourceType}.${friendlyUniqueId}`;
}
