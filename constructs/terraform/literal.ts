import { type IResolveContext, Token, Tokenization } from "cdktf";
import { InputError } from "./errors";
import { isPlainObject } from "./plain-data";

const TOKEN = /(\$\{TfToken\[[\w:.-]+\]\}|-1\.\d{10,16}e\+289)/;
const NEEDS_A_LOOK = /[$%]|e\+289|[^\0-\x7f]/; // oxlint-disable-line no-control-regex

/** Whether Terraform would alter this text: it brings every string into Unicode form NFC. */
export function changedByTerraform(text: string): boolean {
  return text.normalize("NFC") !== text || /\p{Surrogate}/u.test(text);
}

/** Splits text so that the odd elements are its tokens, number tokens turned into string tokens. */
export function splitOnTokens(text: string): string[] {
  const parts = [""];
  for (const [index, part] of text.split(TOKEN).entries()) {
    const number = index % 2 === 1 && part.startsWith("-") ? Tokenization.reverseNumber(Number(part)) : undefined;
    // cdktf takes a dash before a number token as part of it.
    if (number) parts.push(Token.asString(number), "");
    else if (index % 2 === 1 && part.startsWith("$")) parts.push(part, "");
    else parts[parts.length - 1] += part;
  }
  return parts;
}

function literalText(text: string, path: string): string {
  if (!NEEDS_A_LOOK.test(text)) return text;
  if (changedByTerraform(text)) {
    throw new InputError(
      `${path} holds text that is not in Unicode form NFC, which Terraform would alter. ` +
        `Call .normalize("NFC") on it, or mount it from a ConfigMap, which keeps the bytes.`,
    );
  }
  // Terraform's template scanner drops a byte order mark at the start.
  if (text.startsWith("\ufeff")) return `\${"\\ufeff"}${literalText(text.slice(1), path)}`;
  // The usual `$${` escape breaks a token that follows a `$`. An interpolated string is safe anywhere.
  return splitOnTokens(text)
    .map((part, index, parts) =>
      index % 2 === 1
        ? part
        : part.replace(/[$%]+/g, (run, at: number) => {
            const next = part[at + run.length];
            return next === "{" || (next === undefined && index < parts.length - 1) ? `\${"${run}"}` : run;
          }),
    )
    .join("");
}

/**
 * Escapes every string and key in `value`, so that Terraform takes it as text, while cdktf tokens stay live.
 * It must run exactly once on a value: `declare`, `KubernetesObject` and `Stack.addBlock` call it.
 */
export function literal<T>(value: T, path = ""): T {
  if (typeof value === "string") return literalText(value, path || "A value") as T;
  if (Array.isArray(value)) return value.map((item: unknown) => literal(item, path)) as T;
  if (!isPlainObject(value) || Token.isUnresolved(value)) return value;
  const result: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    const inner = path ? `${path}.${key}` : key;
    if (key === "__proto__") throw new InputError(`${inner}: cdktf drops a key named __proto__. Use another key.`);
    if (value[key] !== undefined) result[literalText(key, inner)] = literal(value[key], inner);
  }
  return result as T;
}

class Expression {
  readonly creationStack = [];
  constructor(private readonly source: string) {}
  resolve(context: IResolveContext): string {
    return context.suppressBraces ? this.source : `\${${this.source}}`;
  }
}

/** A Terraform expression as a string token, which {@link literal} leaves live. Users' text goes in through {@link quote}. */
export function expression(source: string): string {
  return Token.asString(new Expression(source));
}

/** As HCL, JSON and YAML all read it. */
export const unicodeEscape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text with no tokens as a quoted string inside an {@link expression}. */
export function quote(text: string): string {
  return `"${text.replace(/["\\$%{}\p{Cc}]/gu, unicodeEscape)}"`;
}
