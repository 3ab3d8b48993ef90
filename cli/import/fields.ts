import { isObject, type JsonObject } from "../shared/json";
import { isMeaningfulWhenEmpty, isServerDefault } from "../shared/server-defaults";

function saysNothing(value: unknown): boolean {
  return value === "" || value === false || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

/** A part of an object that remembers which of its fields were read, so that none is dropped unnoticed. */
export class Fields {
  private readonly read = new Set<string>();
  private readonly refused: string[] = [];
  private readonly inner = new Map<string, Fields[]>();

  constructor(
    readonly value: JsonObject,
    private readonly path = "",
    private readonly key = "",
  ) {}

  /** A field as it is. */
  raw<T = unknown>(key: string): T | undefined {
    this.read.add(key);
    return (this.value[key] ?? undefined) as T | undefined;
  }

  /** A field, unless it is empty or what the server would fill in. */
  get<T = unknown>(key: string): T | undefined {
    const value = this.raw<T>(key);
    return this.isImplied(key) ? undefined : value;
  }

  /** Several fields that keep their names. */
  pick(...keys: readonly string[]): Record<string, unknown> {
    return Object.fromEntries(keys.map((key) => [key, this.get(key)]));
  }

  child(key: string): Fields | undefined {
    const value = this.value[key];
    return isObject(value) ? this.enter(key, () => [new Fields(value, this.pathOf(key), key)])[0] : undefined;
  }

  /** Like `child`, with an empty one in place of none. */
  at(key: string): Fields {
    return this.child(key) ?? new Fields({});
  }

  list(key: string): Fields[] {
    const value = this.value[key];
    if (!Array.isArray(value) || !value.every(isObject)) return [];
    const label = ({ name }: JsonObject, index: number) => (typeof name === "string" ? name : index);
    return this.enter(key, () =>
      value.map((item, index) => new Fields(item, `${this.pathOf(key)}[${label(item, index)}]`, key)),
    );
  }

  pathOf(key: string): string {
    return [this.path, key].filter(Boolean).join(".");
  }

  /** Marks a field whose value the constructs cannot say, although they have the field. */
  refuse(key = ""): undefined {
    this.refused.push(this.pathOf(key));
  }

  /** The paths of all that was refused, or says something and was never read. */
  unexpressed(): string[] {
    const unread = Object.keys(this.value).filter((key) => !this.read.has(key) && !this.isImplied(key));
    const below = [...this.inner.values()].flat().flatMap((fields) => fields.unexpressed());
    return [...new Set([...this.refused, ...unread.map((key) => this.pathOf(key)), ...below])];
  }

  private isImplied(key: string): boolean {
    const value = this.value[key];
    if (value === undefined || value === null) return true;
    return (
      isServerDefault(this.key, key, value, this.value) || (saysNothing(value) && !isMeaningfulWhenEmpty(this.key, key))
    );
  }

  private enter(key: string, create: () => Fields[]): Fields[] {
    this.read.add(key);
    const fields = this.inner.get(key) ?? create();
    this.inner.set(key, fields);
    return fields;
  }
}

/** Leaves out undefined fields, and is undefined if none is left. */
export function some<T extends object>(value: T | undefined): T | undefined {
  if (Array.isArray(value)) return value.length > 0 ? value : undefined;
  const entries = Object.entries(value ?? {}).filter(([, field]) => field !== undefined);
  return entries.length > 0 ? (Object.fromEntries(entries) as T) : undefined;
}
