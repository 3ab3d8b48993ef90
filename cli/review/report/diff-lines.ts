import { isObject } from "../../shared/json";
import { shorten } from "../../shared/markdown";
import { hasSecretName, HIDDEN, labelOf, labelOfItem, withoutLikelySecrets } from "../../shared/secrecy";
import { UNKNOWN } from "../../shared/terraform-values";
import { diffFields, type FieldChange, isAbsent, unmatched } from "../field-diff";
import type { Change } from "../model";
import { HIDDEN_AND_CHANGED, isOpaque } from "../secrets";
import { embeddedJson } from "../values";

const LONGEST_VALUE = 1000;

/** A change's fields, as the lines of a diff. This is the one place where values are printed. */
export function diffLines(change: Change): string[] {
  const { action, before, after, hiddenFields, forcedBy } = change;
  if (action === "delete" || action === "forget" || action === "none") return [];
  if (hiddenFields !== undefined) {
    return hiddenFields.map((path) => (before ? `! ${path}: ${HIDDEN_AND_CHANGED}` : `+ ${path}: ${HIDDEN}`));
  }

  const lines: string[] = [];
  // A new resource has dozens of computed fields, which say nothing.
  const computed = action === "update" && before !== undefined ? undefined : new Set<string>();
  const printer = new Printer(lines, computed);
  if (before === undefined) {
    for (const [key, value] of Object.entries(after ?? {})) {
      if (change.kind === undefined || (key !== "kind" && key !== "apiVersion")) printer.field("+ ", key, key, value);
    }
  } else {
    for (const field of diffFields(before, after)) {
      const forces = forcedBy.some((path) => overlap(path, field.path));
      if (computed && !forces && field.after === UNKNOWN) computed.add(field.label);
      else printer.change(field, forces ? "  # forces replacement" : "");
    }
  }
  if (computed?.size) lines.push(`# known after apply: ${[...computed].join(", ")}`);
  return lines;
}

/** Terraform gives list items by index, and the diff by name. */
function overlap(a: string, b: string): boolean {
  const [x = "", y = ""] = [a, b].map((path) => `${path.replace(/\[[^\]]*\]/g, "")}.`);
  return x.startsWith(y) || y.startsWith(x);
}

const isScalar = (value: unknown) => typeof value !== "object" || value === null;
const isMultiline = (value: unknown): value is string => typeof value === "string" && value.trimEnd().includes("\n");
const linesOf = (text: string) => withoutLikelySecrets(text).trimEnd().split("\n");

function inline(label: string, value: unknown): string {
  if (Array.isArray(value))
    return `[${value.map((item, i) => inline(labelOfItem(label, value[i - 1]), item)).join(", ")}]`;
  if (isOpaque(value)) return String(value);
  if (hasSecretName(label) && typeof value !== "boolean" && value !== "") return HIDDEN;
  if (typeof value !== "string") return JSON.stringify(value);
  return JSON.stringify(shorten(withoutLikelySecrets(value), LONGEST_VALUE));
}

/** Prints values much as YAML does. */
class Printer {
  constructor(
    private readonly lines: string[],
    /** When given, unknown fields are collected here and not printed. */
    private readonly computed?: Set<string>,
  ) {}

  change({ path, label, before, after }: FieldChange, remark: string): void {
    const start = this.lines.length;
    if (isMultiline(before) && isMultiline(after) && !hasSecretName(label)) {
      const [old, current] = [linesOf(before), linesOf(after)];
      const changed = (sign: string, own: string[], other: string[]) =>
        unmatched(own, other).map(
          ([index, line]) => `${sign} ${String(index + 1).padStart(4)}  ${shorten(line, LONGEST_VALUE)}`,
        );
      const body = [...changed("-", old, current), ...changed("+", current, old)];
      this.lines.push(body.length > 0 ? `! ${path}:` : `! ${path}: (lines are reordered, or hidden ones change)`);
      for (const line of body) this.lines.push(line);
    } else {
      this.field("- ", path, label, before);
      this.field("+ ", path, label, after);
      const [removed, added, ...more] = this.lines.slice(start).map((line) => line.slice(2));
      if (added !== undefined && more.length === 0 && (removed === added || after === HIDDEN_AND_CHANGED)) {
        this.lines.splice(start, 2, `! ${path}: ${HIDDEN_AND_CHANGED}`);
      }
    }
    if (this.lines.length > start) this.lines[start] += remark;
  }

  field(margin: string, key: string, label: string, raw: unknown): void {
    const value = hasSecretName(label) ? raw : (embeddedJson(raw) ?? raw);
    if (isAbsent(value)) return;
    if (value === UNKNOWN && this.computed) {
      this.computed.add(label);
    } else if (isMultiline(value) && !hasSecretName(label)) {
      this.lines.push(`${margin}${key}: |`);
      for (const line of linesOf(value)) this.lines.push(`${margin}  ${shorten(line, LONGEST_VALUE)}`);
    } else if (isScalar(value) || (Array.isArray(value) && value.every(isScalar))) {
      this.lines.push(`${margin}${key}: ${inline(label, value)}`);
    } else {
      const head = this.lines.push(`${margin}${key}:`);
      if (Array.isArray(value)) for (const item of value) this.item(`${margin}  `, label, item);
      else this.fields(`${margin}  `, value);
      if (this.lines.length === head) this.lines[head - 1] += " {}";
    }
  }

  private fields(margin: string, value: unknown): void {
    if (!isObject(value)) return this.field(margin, "value", "value", value);
    if (typeof value.name === "string") this.field(margin, "name", "name", value.name);
    for (const key in value) {
      if (key !== "name" || typeof value.name !== "string") this.field(margin, key, labelOf(value, key), value[key]);
    }
  }

  private item(margin: string, label: string, value: unknown): void {
    const start = this.lines.length;
    if (!isScalar(value)) this.fields(`${margin}  `, value);
    const first = this.lines[start]?.slice(margin.length + 2) ?? (isScalar(value) ? inline(label, value) : "{}");
    this.lines[start] = `${margin}- ${first}`;
  }
}
