import { checkDistinct } from "../terraform/checks";
import { InputError, requireLiteral } from "../terraform/errors";
import { isPlainObject } from "../terraform/plain-data";

/** Terraform fills in tokens in these. Everything else is parsed or compared during synth. */
const MAY_HOLD_TOKENS = ["content", "dropins", "hooks", "registry"];

/** Refuses, by the prop's name, a private key anywhere and a token where synth needs the value. */
export function checkPlainProps(value: unknown, prop = "", tokensAllowed = false): void {
  if (value instanceof Uint8Array) {
    checkPlainProps(Buffer.from(value).toString("latin1"), prop, true);
  } else if (typeof value === "string" && /-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File-/.test(value)) {
    throw new InputError(
      `${prop} holds a private key, which anyone with the generated files could read. ` +
        "Give only public keys, and copy private ones to the machine after it has booted.",
    );
  } else if (Array.isArray(value)) {
    value.forEach((item, index) => checkPlainProps(item, `${prop}[${index}]`, tokensAllowed));
    if (!tokensAllowed) requireLiteral(prop, value);
  } else if (isPlainObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      const inner = prop ? `${prop}.${key}` : key;
      const isText = MAY_HOLD_TOKENS.includes(key) && !/^k0sConfig|\.labels$/.test(prop);
      checkPlainProps(item, inner, tokensAllowed || isText);
    }
  } else if (!tokensAllowed) {
    requireLiteral(prop, value);
  }
}

/** The cluster's entries and the node's. Where both have a key, `combine` decides, and by default the node wins. */
export function mergeBy<T>(
  what: string,
  keyOf: (entry: T) => string,
  shared: readonly T[] = [],
  own: readonly T[] = [],
  combine: (shared: T, own: T) => T = (_, entry) => entry,
): T[] {
  checkDistinct(what, shared.map(keyOf));
  checkDistinct(what, own.map(keyOf));
  const merged = new Map(shared.map((entry) => [keyOf(entry), entry]));
  for (const entry of own) {
    const earlier = merged.get(keyOf(entry));
    merged.set(keyOf(entry), earlier === undefined ? entry : combine(earlier, entry));
  }
  return [...merged.values()];
}
