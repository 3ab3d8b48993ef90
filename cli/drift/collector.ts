import type { DriftRule, FindingType } from "../../constructs/terraform/formats/drift-rules";
import { cached } from "../shared/collections";
import { describeFailure } from "../shared/errors";
import type { FieldChange, Finding, IgnoredFinding, StackReport, Subject, Writer } from "./findings";

/** Remedies are best followed in this order: a deploy can make a patch stale, but not the other way round. */
const ORDER: readonly FindingType[] = ["unmanaged", "changed", "deleted", "unhealthy"];
const patterns = new Map<string, RegExp>();

/** Only `*` is special, because field paths are full of brackets and dots. */
function matches(pattern: string | undefined, text: string | null, andBelow = false): boolean {
  if (pattern === undefined) return true;
  const source = pattern.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*") + (andBelow ? "(?:$|[.[])" : "$");
  return text !== null && cached(patterns, source, () => new RegExp(`^${source}`, "s")).test(text);
}

function sorted<T extends Subject & Pick<Finding, "type"> & Partial<Pick<Finding, "remedy">>>(
  items: readonly T[],
): T[] {
  const keyed = items.map((item) => {
    const rewrites = item.remedy?.commands.some((command) => !command.startsWith("kubectl")) ?? false;
    return { item, key: [ORDER.indexOf(item.type), rewrites, item.namespace, item.kind, item.name].join(" ") };
  });
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ item }) => item);
}

/** Gathers the outcome of one stack's checks, and applies its ignore rules. */
export class Collector {
  checked = 0;
  private readonly rules: readonly DriftRule[];
  private readonly findings: Finding[] = [];
  private readonly ignored: IgnoredFinding[] = [];
  private readonly notes = new Set<string>();
  private readonly failures = new Set<string>();

  constructor(rules: readonly DriftRule[], now = new Date()) {
    const today = now.toISOString().slice(0, 10);
    const expired = (rule: DriftRule): boolean => rule.expires !== undefined && rule.expires < today;
    this.rules = rules.filter((rule) => !expired(rule));
    for (const rule of rules.filter(expired)) this.note(`The ignore rule "${rule.reason}" expired on ${rule.expires}.`);
  }

  note(text: string): void {
    this.notes.add(text);
  }

  /** Runs one part of the check. If it throws, the stack has failed, and the other parts go on. */
  async attempt(part: () => Promise<unknown>): Promise<void> {
    try {
      await part();
    } catch (error) {
      this.failures.add(describeFailure(error));
    }
  }

  /** Reports a finding about a whole object. */
  add(finding: Omit<Finding, "fields">): void {
    const { type, changedBy } = finding;
    const rule = this.rulesFor(type, finding, changedBy).find(({ fields }) => fields === undefined);
    if (rule) this.ignore(type, finding, [], rule);
    else this.findings.push({ ...finding, fields: [] });
  }

  /** Reports changed fields. The remedy is made for those that no rule covers, so that it undoes only them. */
  addChanges<T extends { readonly field: FieldChange }>(
    subject: Subject,
    changes: readonly T[],
    explain: (kept: readonly T[]) => Pick<Finding, "remedy" | "detail">,
  ): void {
    const kept = changes.filter(({ field }) => {
      const rule = this.rulesFor("changed", subject, field.changedBy).find(
        ({ fields }) => fields?.some((pattern) => matches(pattern, field.path, true)) ?? true,
      );
      if (rule) this.ignore("changed", subject, [field.path], rule);
      return !rule;
    });
    if (kept.length === 0) return;
    const fields = kept.map(({ field }) => field);
    const writers = new Map(fields.flatMap((field) => field.changedBy).map((writer) => [writer.manager, writer]));
    this.findings.push({ type: "changed", ...subject, fields, changedBy: [...writers.values()], ...explain(kept) });
  }

  /** Whether no unmanaged object of this kind would be reported, so that it need not be listed. */
  ignoresUnmanaged(kind: string, namespace: string): boolean {
    return this.rulesFor("unmanaged", { address: null, kind, namespace, name: "" }, []).some(
      (rule) => rule.kind !== undefined && rule.fields === undefined,
    );
  }

  report(name: string): StackReport {
    const failed = this.failures.size > 0;
    return {
      name,
      status: failed ? "failed" : this.findings.length > 0 ? "drifted" : "clean",
      reason: failed ? summarise([...this.failures].toSorted()) : undefined,
      findings: sorted(this.findings),
      ignored: sorted(this.ignored),
      notes: [...this.notes].toSorted(),
      checked: this.checked,
    };
  }

  private rulesFor(type: FindingType, subject: Subject, writers: readonly Writer[]): DriftRule[] {
    return this.rules.filter(
      (rule) =>
        (rule.type ?? type) === type &&
        matches(rule.kind, subject.kind) &&
        matches(rule.namespace, subject.namespace) &&
        matches(rule.name, subject.name) &&
        matches(rule.address, subject.address, true) &&
        (rule.changedBy === undefined ||
          (writers.length > 0 && writers.every(({ manager }) => matches(rule.changedBy, manager)))),
    );
  }

  private ignore(type: FindingType, subject: Subject, fields: string[], { reason, expires }: DriftRule): void {
    const { address, kind, namespace, name } = subject;
    this.ignored.push({ type, address, kind, namespace, name, fields, reason, expires });
  }
}

const MOST_REASONS = 5;

function summarise(failures: readonly string[]): string {
  const more = failures.length - MOST_REASONS;
  return [...failures.slice(0, MOST_REASONS), ...(more > 0 ? [`… and ${more} more.`] : [])].join("\n");
}
