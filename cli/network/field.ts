import { groupOf as apiGroupOf } from "../../constructs/terraform/formats/object-types";
import { UserError } from "../shared/errors";

/** A Kubernetes object from any source. */
export interface NetworkObject {
  readonly apiVersion?: string;
  readonly kind: string;
  readonly metadata: { readonly name?: string; readonly namespace?: string };
}

export const groupOf = ({ apiVersion = "" }: Pick<NetworkObject, "apiVersion">): string => apiGroupOf(apiVersion);
export const namespaceOf = (object: NetworkObject): string => object.metadata.namespace || "default";

/** A value in an object, which knows its place so that a wrong type is reported there. Null counts as absent. */
export class Field {
  constructor(
    readonly value: unknown,
    private readonly key: string | number,
    private readonly parent?: Field,
  ) {}

  get present(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get path(): string {
    if (this.parent === undefined) return `${this.key}:`;
    if (typeof this.key === "number") return `${this.parent.path}[${this.key}]`;
    return `${this.parent.path}${this.parent.parent === undefined ? " " : "."}${this.key}`;
  }

  get(key: string): Field {
    return new Field(this.mapping()[key], key, this);
  }

  keys(): string[] {
    return Object.keys(this.mapping());
  }

  items(): Field[] {
    if (!this.present) return [];
    if (!Array.isArray(this.value)) this.expected("a list");
    return this.value.map((item, index) => new Field(item, index, this));
  }

  text(): string {
    return typeof this.value === "string" ? this.value : this.expected("text, in quotes if it looks like a number");
  }

  integer(least: number, most: number): number {
    const { value } = this;
    const valid = typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
    return valid ? value : this.expected(`a number from ${least} to ${most}`);
  }

  oneOf<T extends string>(choices: readonly T[], fallback?: T): T {
    const value = this.value || fallback;
    return choices.find((choice) => choice === value) ?? this.expected(`one of ${choices.join(", ")}`);
  }

  labels(): Map<string, string> {
    return new Map(this.keys().map((key) => [key, this.get(key).present ? this.get(key).text() : ""]));
  }

  /** The fields that are set and are not among `known`. */
  others(known: readonly string[]): Field[] {
    return this.keys().flatMap((key) => (known.includes(key) || !this.get(key).present ? [] : this.get(key)));
  }

  expected(what: string): never {
    const found = this.present ? JSON.stringify(this.value).slice(0, 80) : "missing";
    throw new UserError(`${this.path} is ${found}, which Kubernetes would refuse. Make it ${what}.`);
  }

  private mapping(): Readonly<Record<string, unknown>> {
    if (!this.present) return {};
    if (typeof this.value !== "object" || Array.isArray(this.value)) this.expected("a mapping");
    return this.value as Record<string, unknown>;
  }
}
