/** Code as it is written, cut where it names a declaration of this package. */
export type Code = readonly (string | Reference)[];

export interface Reference {
  readonly name: string;
  /** Tells apart two declarations of one name. */
  readonly id: string;
}

export interface Member {
  readonly kind: "property" | "method" | "constructor";
  /** A documented field of an inline type is `parent.field`. */
  readonly name: string;
  readonly isStatic: boolean;
  readonly optional: boolean;
  /** A property's type, or a method's parameters and result. */
  readonly code: Code;
  readonly comment: string;
  readonly default?: string;
}

export interface Declaration extends Reference {
  readonly kind: "class" | "interface" | "type" | "function" | "constant";
  /** What an import of its name gives. With `none`, it is here because a public signature names it. */
  readonly exported: "value" | "type" | "none";
  /** The folder of the library that it belongs to. */
  readonly topic: string;
  readonly comment: string;
  /** What it extends. The members of a base that is not exported count as its own. */
  readonly bases: readonly Code[];
  /** The definition of a type, or the signature of a function. */
  readonly code: Code;
  readonly members: readonly Member[];
}

export interface EntryPoint {
  /** As it is imported. */
  readonly name: string;
  readonly declarations: readonly Declaration[];
}
