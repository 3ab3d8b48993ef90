import { isObject } from "./json";

/** Stands for a value, a key or a whole block that only Terraform can compute. */
export const UNKNOWN = "(known after apply)";

export type Attributes = Readonly<Record<string, unknown>>;

/** Gives the value of an expression such as `var.region`, or undefined when that is not known. */
export type Resolver = (expression: string) => unknown;

/** Puts {@link UNKNOWN} into a plan's `after` wherever its `after_unknown` says so. */
export function withUnknowns(value: unknown, mask: unknown): unknown {
  if (mask === true) return UNKNOWN;
  if (Array.isArray(mask)) {
    const items: readonly unknown[] = Array.isArray(value) ? value : [];
    if (mask.length === 0) return value;
    const merged = [...items];
    for (let i = 0; i < mask.length; i++) merged[i] = withUnknowns(items[i], mask[i]);
    return merged;
  }
  if (!isObject(mask)) return value;
  let result: Record<string, unknown> | undefined;
  for (const key in mask) {
    const old = isObject(value) ? value[key] : undefined;
    const merged = withUnknowns(old, mask[key]);
    if (merged !== old) (result ??= isObject(value) ? { ...value } : {})[key] = merged;
  }
  return result ?? value;
}

/** The index of the brace that closes the interpolation whose body starts at `from`, or -1. */
function closingBrace(text: string, from: number): number {
  const open: string[] = ["{"];
  for (let i = from; i < text.length; i++) {
    const char = text[i];
    if (open.at(-1) === '"') {
      if (char === "\\") i++;
      else if (char === '"') open.pop();
      else if (text.startsWith("$${", i)) i += 2;
      else if (text.startsWith("${", i)) open.push(text.charAt(++i));
    } else if (char === '"' || char === "{") open.push(char);
    else if (char === "}" && open.pop() && open.length === 0) return i;
  }
  return -1;
}

function evaluate(template: string, resolve: Resolver | undefined): unknown {
  if (!template.includes("{")) return template;
  const marker = /\$\$\{|%%\{|[$%]\{/g;
  let text = "";
  let done = 0;
  for (let match = marker.exec(template); match !== null; match = marker.exec(template)) {
    text += template.slice(done, match.index);
    if (match[0].length === 3) {
      text += match[0].slice(1);
    } else {
      const end = match[0] === "${" ? closingBrace(template, marker.lastIndex) : -1;
      if (end === -1) return UNKNOWN;
      const expression = template.slice(marker.lastIndex, end).trim();
      const value = /^"([$%]*)"$/.exec(expression)?.[1] ?? resolve?.(expression);
      if (value === undefined || value === UNKNOWN) return UNKNOWN;
      if (match.index === 0 && end === template.length - 1) return value;
      if (typeof value === "object") return UNKNOWN;
      text += String(value);
      marker.lastIndex = end + 1;
    }
    done = marker.lastIndex;
  }
  return text + template.slice(done);
}

/**
 * What a piece of `cdk.tf.json` stands for: the escapes that keep text literal are undone, in keys too, and a string
 * that holds a real expression is {@link UNKNOWN} unless `resolve` knows it.
 */
export function configValue(config: unknown, resolve?: Resolver): unknown {
  if (typeof config === "string") return evaluate(config, resolve);
  if (Array.isArray(config)) return config.map((item) => configValue(item, resolve));
  if (!isObject(config)) return config;
  const result: Record<string, unknown> = {};
  for (const key in config) result[String(evaluate(key, resolve))] = configValue(config[key], resolve);
  return result;
}
