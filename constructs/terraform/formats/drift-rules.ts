export const FINDING_TYPES = ["changed", "deleted", "unmanaged", "unhealthy"] as const;

export type FindingType = (typeof FINDING_TYPES)[number];

/** What `keelson drift` leaves out. A finding must match every prop that is given. In text, `*` matches anything. */
export interface DriftRule {
  /** Why this is expected. Reports show it. */
  readonly reason: string;
  /** The last day on which the rule holds, as `YYYY-MM-DD` in UTC. @default it never expires */
  readonly expires?: string;
  /** @default any type of finding */
  readonly type?: FindingType;
  /** A Kubernetes kind, or the Terraform type of any other resource. @default any */
  readonly kind?: string;
  /** @default any */
  readonly namespace?: string;
  /** @default any */
  readonly name?: string;
  /** A Terraform address. An object of a chart has the address of its release. @default any */
  readonly address?: string;
  /** Paths as a report prints them. Each covers what is below it. Other fields are still reported. @default all */
  readonly fields?: readonly string[];
  /** The field manager that wrote the field or made the object. @default anyone */
  readonly changedBy?: string;
}
