import { hasToken, InputError } from "../terraform/errors";
import { mapValues } from "../terraform/plain-data";

/** An amount in Kubernetes' notation, such as `"100m"`, `"1.5Gi"` or `2`. */
export type Quantity = string | number;

const DECIMAL = ["m", "", "k", "M", "G", "T", "P", "E"];
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/** The amount in thousandths, the finest that Kubernetes keeps. */
export function parseQuantity(prop: string, quantity: Quantity): bigint {
  const [, whole = "", fraction = "", suffix = "", power] =
    /^(?=\.?\d)(\d{0,24})(?:\.(\d{0,24}))?(?:([KMGTPE]i|[mkMGTPE])|[eE](\d{1,2}))?$/.exec(String(quantity)) ?? [];
  if (whole + fraction === "") {
    throw new InputError(`${prop} is ${JSON.stringify(quantity)}. Use a quantity such as "250m", "2" or "512Mi".`);
  }
  const unit = suffix.endsWith("i")
    ? 1000n * 1024n ** BigInt(BINARY.indexOf(suffix))
    : 1000n ** BigInt(DECIMAL.indexOf(suffix)) * 10n ** BigInt(power ?? 0);
  const [scaled, divisor] = [BigInt(whole + fraction) * unit, 10n ** BigInt(fraction.length)];
  return (scaled + divisor - 1n) / divisor;
}

/** The spelling that the API server answers with. Any other would show as a change in every plan. */
export function canonicalQuantity(prop: string, quantity: Quantity): string {
  if (hasToken(quantity)) return String(quantity);
  let amount = parseQuantity(prop, quantity);
  const binary = String(quantity).endsWith("i") && amount % 1000n === 0n && amount >= 1024_000n;
  const [suffixes, step] = binary ? [BINARY, 1024n] : [DECIMAL, 1000n];
  if (binary) amount /= 1000n;
  if (amount === 0n) return "0";
  let index = 0;
  for (; amount % step === 0n && index < suffixes.length - 1; index++) amount /= step;
  return `${amount}${suffixes[index]}`;
}

export function canonicalBytes(prop: string, quantity: Quantity): string {
  if (!hasToken(quantity) && String(quantity).endsWith("m")) {
    const meant = `${String(quantity).slice(0, -1)}Mi`;
    throw new InputError(`${prop} is "${quantity}", which means thousandths of a byte. Did you mean "${meant}"?`);
  }
  return canonicalQuantity(prop, quantity);
}

/** For a map from resource names, such as `cpu` or `requests.memory`, to amounts. */
export function canonicalAmounts(
  prop: string,
  amounts: Readonly<Record<string, Quantity | undefined>>,
): Record<string, string> {
  const given = Object.entries(amounts).filter((entry): entry is [string, Quantity] => entry[1] !== undefined);
  return mapValues(Object.fromEntries(given), (amount, name) =>
    (/(memory|storage)$|hugepages-/.test(name) ? canonicalBytes : canonicalQuantity)(`${prop}.${name}`, amount),
  );
}
