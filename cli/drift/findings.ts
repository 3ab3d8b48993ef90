import type { FindingType } from "../../constructs/terraform/formats/drift-rules";
import type { ProjectStack } from "../shared/project";

export interface Writer {
  /** The field manager: the program that wrote, such as `kubectl-edit`. Kubernetes does not record the person. */
  readonly manager: string;
  /** That manager's last write to the object. */
  readonly time?: string;
}

export interface FieldChange {
  readonly path: string;
  /** Null when the field should be absent. */
  readonly expected: unknown;
  /** Null when the field is absent. */
  readonly live: unknown;
  readonly changedBy: readonly Writer[];
}

export interface Remedy {
  readonly summary: string;
  /** For a POSIX shell, in the project's folder, in this order. */
  readonly commands: readonly string[];
  /** What is lost or made anew by following it. */
  readonly warning?: string;
  /** A way to keep what is live. */
  readonly alternative?: Pick<Remedy, "summary" | "commands">;
}

export interface Subject {
  /** Null for an unmanaged object. */
  readonly address: string | null;
  readonly kind: string;
  readonly namespace: string | null;
  readonly name: string;
}

export interface Finding extends Subject {
  readonly type: FindingType;
  readonly fields: readonly FieldChange[];
  readonly changedBy: readonly Writer[];
  readonly detail?: string;
  readonly remedy: Remedy;
}

export interface IgnoredFinding extends Subject {
  readonly type: FindingType;
  readonly fields: readonly string[];
  readonly reason: string;
  readonly expires?: string;
}

export interface StackReport {
  readonly name: string;
  readonly status: "clean" | "drifted" | "not-deployed" | "waiting-for-upstream" | "failed";
  readonly reason?: string;
  /** A failed check keeps what it found before it failed. */
  readonly findings: readonly Finding[];
  readonly ignored: readonly IgnoredFinding[];
  readonly notes: readonly string[];
  /** How many objects and resources were compared. */
  readonly checked: number;
}

export function titleOf({ kind, namespace, name }: Subject): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** A command line that a POSIX shell reads back as exactly these words. */
export function shellWords(...words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

export function deployCommand({ name, dependencies, file }: ProjectStack, ...flags: string[]): string {
  // The stack's upstream is deployed already, and cdktf would otherwise insist on deploying it too.
  const alone = dependencies.length > 0 ? ["--ignore-missing-stack-dependencies"] : [];
  // That step ignores provider mirrors, and only a run on another platform has a use for it.
  const unlocked = file && file.backend.kind !== "cloud" ? ["--skip-provider-lock"] : [];
  return shellWords("npx", "cdktf", "deploy", name, ...alone, ...unlocked, ...flags);
}
