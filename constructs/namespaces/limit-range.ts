import type { LimitRangeV1Config } from "@cdktf/provider-kubernetes/lib/limit-range-v1";
import type { Construct } from "constructs";
import type { ObjectProps } from "../cluster/kubernetes-object";
import { NamespacedObject } from "../cluster/object-construct";
import { canonicalAmounts, canonicalQuantity, type Quantity } from "../cluster/quantity";
import { InputError } from "../terraform/errors";
import { mapValues, unlessEmpty } from "../terraform/plain-data";

/** Amounts by resource name, such as `{ cpu: "500m", memory: "256Mi" }`. */
export type Amounts = Readonly<Record<string, Quantity>>;

export interface Bounds {
  /** @default none */
  readonly min?: Amounts;
  /** @default none */
  readonly max?: Amounts;
  /** The largest limit, as a multiple of the request. @default none */
  readonly maxLimitRequestRatio?: Amounts;
}

export interface ContainerBounds extends Bounds {
  /** For a container that has no limits. @default `max` */
  readonly defaultLimits?: Amounts;
  /** For a container that has no requests. @default `defaultLimits`, or else `min` */
  readonly defaultRequests?: Amounts;
}

export interface LimitRangeProps extends ObjectProps {
  /** @default none */
  readonly container?: ContainerBounds;
  /** @default none */
  readonly pod?: Bounds;
  /** Bounds on `storage`. @default none */
  readonly claim?: Bounds;
}

function limitOf(type: string, prop: string, bounds: ContainerBounds) {
  const amounts = (field: keyof ContainerBounds) => canonicalAmounts(`${prop}.${field}`, bounds[field] ?? {});
  const [min, max] = [amounts("min"), amounts("max")];
  // The API server fills these in the same way. Leaving it to do so would show as a change in every plan.
  const limits = type === "Container" ? { ...max, ...amounts("defaultLimits") } : {};
  const requests = type === "Container" ? { ...min, ...limits, ...amounts("defaultRequests") } : {};
  const ratio = mapValues(bounds.maxLimitRequestRatio ?? {}, (value) =>
    canonicalQuantity(`${prop}.maxLimitRequestRatio`, value),
  );
  return {
    type,
    min: unlessEmpty(min),
    max: unlessEmpty(max),
    default: unlessEmpty(limits),
    defaultRequest: unlessEmpty(requests),
    maxLimitRequestRatio: unlessEmpty(ratio),
  };
}

/** Bounds and defaults for each container, pod and claim of a namespace. */
export class LimitRange extends NamespacedObject {
  constructor(scope: Construct, id: string, props: LimitRangeProps) {
    super(scope, id, "LimitRange", props.name);
    this.declare<LimitRangeV1Config>(props, () => {
      const limit = [
        props.container && limitOf("Container", "container", props.container),
        props.pod && limitOf("Pod", "pod", props.pod),
        props.claim && limitOf("PersistentVolumeClaim", "claim", props.claim),
      ].filter((entry) => entry !== undefined);
      if (limit.length === 0) throw new InputError("It limits nothing. Give container, pod or claim.");
      return { spec: { limit } };
    });
  }
}
