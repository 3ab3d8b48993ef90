import { canonicalAmounts, parseQuantity, type Quantity } from "../../cluster/quantity";
import { hasToken, InputError } from "../../terraform/errors";

export interface ComputeAmounts {
  /** Such as `"100m"` or `0.5`. @default none */
  readonly cpu?: Quantity;
  /** Such as `"128Mi"`. @default none */
  readonly memory?: Quantity;
  /** @default none */
  readonly ephemeralStorage?: Quantity;
}

/** What a container requests. */
export interface Resources extends ComputeAmounts {
  /** @default the memory request, and no limit on CPU */
  readonly limits?: ComputeAmounts;
  /** GPUs, huge pages and other devices, such as `{ "nvidia.com/gpu": 1 }`. @default none */
  readonly devices?: Readonly<Record<string, Quantity>>;
}

function amountsOf(prop: string, { cpu, memory, ephemeralStorage }: ComputeAmounts) {
  return canonicalAmounts(prop, { cpu, memory, "ephemeral-storage": ephemeralStorage });
}

/** Both maps are always there: the provider keeps old limits and requests unless it is given an empty map. */
export function resourcesOf(resources: Resources, limitMemory: boolean) {
  const devices = canonicalAmounts("resources.devices", resources.devices ?? {});
  const requests = amountsOf("resources", resources);
  const limits = amountsOf("resources.limits", resources.limits ?? (limitMemory ? { memory: resources.memory } : {}));
  for (const [name, limit] of Object.entries(limits)) {
    const request = requests[name];
    if (request === undefined || request === limit || hasToken(request) || hasToken(limit)) continue;
    if (parseQuantity(name, request) > parseQuantity(name, limit)) {
      throw new InputError(`It requests ${request} of ${name}, which is over its limit of ${limit}. Raise the limit.`);
    }
  }
  return { requests: { ...requests, ...devices }, limits: { ...limits, ...devices } };
}
