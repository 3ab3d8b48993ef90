import { hasToken, InputError, requireLiteral } from "../terraform/errors";

const LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;
const WORD = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const QUALIFIED = new RegExp(`^(${SUBDOMAIN}/)?${WORD}$`);
const LABEL_VALUE = new RegExp(`^(${WORD})?$`);

const NAME_RULES = {
  label: { pattern: new RegExp(`^${LABEL}$`), max: 63, use: 'lower-case letters, digits and inner "-"' },
  service: {
    pattern: new RegExp(`^(?=[a-z])${LABEL}$`),
    max: 63,
    use: 'a letter, then lower-case letters, digits and inner "-"',
  },
  subdomain: {
    pattern: new RegExp(`^${SUBDOMAIN}$`),
    max: 253,
    use: 'lower-case letters, digits and inner "-" or "."',
  },
  segment: { pattern: /^(?!\.\.?$)[^/%]+$/, max: 253, use: 'no "/" or "%"' },
  key: { pattern: /^(?!\.$|\.\.)[-.\w]+$/, max: 253, use: 'letters, digits, "-", "_" and "."' },
};

/** Which of Kubernetes' rules a name follows. */
export type NameRule = keyof typeof NAME_RULES;

/** A name is stored data, so a bad one is refused and never rewritten. */
export function checkName(prop: string, name: string, rule: NameRule, maxLength?: number): string {
  const { pattern, use, max } = NAME_RULES[rule];
  const limit = maxLength ?? max;
  if (typeof name !== "string" || requireLiteral(prop, name).length > limit || !pattern.test(name)) {
    throw new InputError(`${prop} ${JSON.stringify(name)} is not valid. Use ${use}, at most ${limit} characters.`);
  }
  return name;
}

export function checkKeys(prop: string, map: Readonly<Record<string, unknown>> | undefined): void {
  for (const key in map) {
    if (!hasToken(key) && (key.length > 317 || !QUALIFIED.test(key))) {
      throw new InputError(
        `${prop} has the key "${key}". Use up to 63 letters, digits, "-", "_" and ".", after an optional "domain/".`,
      );
    }
  }
}

export function checkLabels(prop: string, labels: Readonly<Record<string, string>> | undefined): void {
  checkKeys(prop, labels);
  for (const [key, value] of Object.entries(labels ?? {})) {
    if (!hasToken(value) && !LABEL_VALUE.test(value)) {
      throw new InputError(
        `${prop}["${key}"] is "${value}". Use up to 63 letters, digits and inner "-", "_" or ".", or an annotation.`,
      );
    }
  }
}

/** Selectors are compared during synth and stored, so they hold no token. */
export function checkSelector(prop: string, labels: Readonly<Record<string, string>>): void {
  requireLiteral(prop, JSON.stringify(labels));
  checkLabels(prop, labels);
}
