import type { Connection } from "../network/analysis";
import type { JsonObject } from "../shared/json";

export type Action = "create" | "update" | "replace" | "delete" | "forget" | "none";

/** What happens to one resource, or to one output. Its values hold no secret that Terraform or Keelson knows of. */
export interface Change {
  readonly address: string;
  /** The Terraform type, or `output`. */
  readonly type: string;
  readonly action: Action;
  /** `Kind/namespace/name` for a Kubernetes object or a Helm release, as the data guard names it; else the address. */
  readonly name: string;
  /** Set when `before` and `after` are Kubernetes objects, and not Terraform attributes. */
  readonly kind?: string;
  readonly before?: JsonObject;
  readonly after?: JsonObject;
  readonly movedFrom?: string;
  readonly imported?: boolean;
  /** The fields that force a replacement. */
  readonly forcedBy: readonly string[];
  /** Why it is replaced, if not for a field. */
  readonly reason?: string;
  /** Fields that change and whose values are not kept, because some could be secrets that nothing marks. */
  readonly hiddenFields?: readonly string[];
}

/** Whether there is anything to tell about it. */
export function isEffective(change: Change): boolean {
  return change.action !== "none" || change.movedFrom !== undefined || change.imported === true;
}

export type StackStatus =
  | "planned"
  /** Terraform ended the plan at protected data. The rest is from the synthesized files. */
  | "stopped"
  | "unchanged"
  | "not-selected"
  | "not-planned"
  | "waiting-for-upstream"
  | "removed"
  | "failed";

/** What a change means to the data guard. */
export interface Guard {
  /** The keys that it held before. */
  readonly keys: readonly string[];
  /** Keys that the change would drop without releasing them. */
  readonly stops: readonly string[];
  readonly releases: readonly string[];
  /** Addresses that have `prevent_destroy`, as far as is known. */
  readonly undeletable?: ReadonlySet<string>;
}

export interface StackReview {
  readonly name: string;
  readonly status: StackStatus;
  /** Plain text that completes the status. */
  readonly note?: string;
  /** Terraform's own words. */
  readonly error?: string;
  /** With resources that stay as they are: they are the context of those that change. */
  readonly changes: readonly Change[];
  /** What was changed outside Terraform since the last deploy. */
  readonly drift?: readonly Change[];
  readonly guard?: Guard;
  /** Risks that no single change shows. */
  readonly findings?: readonly Finding[];
}

/** In the order in which the report lists them. */
export const RULES = [
  "guard",
  "state",
  "cluster",
  "data",
  "version",
  "iam",
  "rbac",
  "privilege",
  "exposure",
  "nodes",
  "release",
] as const;

export interface Finding {
  readonly rule: (typeof RULES)[number];
  readonly subject: string;
  readonly blocking: boolean;
  /** Markdown, on one line. */
  readonly message: string;
}

export interface Risk extends Finding {
  /** `stack:rule:subject`. It is accepted by this name. */
  readonly name: string;
  readonly stack: string;
  /** Plain text that says who accepted it. */
  readonly accepted?: string;
}

export interface Restart {
  readonly stack: string;
  readonly workload: string;
  /** Markdown. */
  readonly why: string;
}

export interface ConnectionChange extends Connection {
  readonly change: "allowed" | "lost";
  /** The stacks whose deploy brings it about. */
  readonly stacks: readonly string[];
}

/** What a source of changes, two trees or plan files, has found. */
export interface Evidence {
  /** Markdown that says what was compared. */
  readonly source: string;
  readonly stacks: readonly StackReview[];
  readonly connections: readonly ConnectionChange[];
  /** Markdown: what the review could not see. */
  readonly caveats: readonly string[];
}

export interface Review extends Evidence {
  readonly risks: readonly Risk[];
  readonly restarts: readonly Restart[];
}
