export { type Amounts, type Bounds, type ContainerBounds, LimitRange, type LimitRangeProps } from "./limit-range";
export { type ExistingNamespaceProps, Namespace, type NamespaceProps, type NamespaceReference } from "./namespace";
export { ResourceQuota, type ResourceQuotaProps } from "./resource-quota";
