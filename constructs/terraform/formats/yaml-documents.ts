import type * as JsYaml from "js-yaml";

/** What is read at most. Each is far above what a cluster would accept. */
export const MANIFEST_LIMITS = {
  /** For a file, or all the files of a folder together. */
  bytes: 256 * 1024 * 1024,
  depth: 100,
  /** How many values and characters aliases may add to one file. */
  aliasGrowth: 5_000_000,
} as const;

/** Input that cannot be read. The message names the file, the line where it is known, and the remedy. */
export class ManifestError extends Error {}

/** Faults that are hard to see, or that the parser's message does not explain. */
const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/^```/m, "Remove the Markdown fence."],
  [/^ *\t/m, "Indent with spaces, not tabs."],
  [/\u00A0/, "Replace the no-break space with an ordinary one."],
  [/^ *\/\//m, "Remove the // comment."],
];

export interface Documents {
  readonly values: readonly unknown[];
  /** The line on which a document, or a mapping with a `metadata` key, starts. JSON has no lines. */
  readonly lines: ReadonlyMap<unknown, number>;
}

/**
 * Reads JSON, or YAML as kubectl does. With `warn`, a repeated key is reported and its last value wins, as in kubectl;
 * without, it is an error, because the usual cause is a forgotten `---` that would hide a whole object.
 */
export function parseDocuments(source: string, file: string, warn?: (message: string) => void): Documents {
  // Files that were joined with `cat` have a byte order mark at the start of each part.
  const text = source.replace(/^\uFEFF/gm, "");
  const json = parseJson(text);
  if (json !== undefined) {
    for (const value of json) checkDepth(value, 0, file);
    return { values: json, lines: new Map() };
  }
  const attempt = (repeatedKeys: boolean): Documents => {
    try {
      return parseYaml(text, file, repeatedKeys);
    } catch (error) {
      if ((error as Error).name !== "YAMLException") throw error;
      const { mark, reason } = error as JsYaml.YAMLException;
      const place = `${file}:${mark.line + 1}`;
      if (reason !== "duplicated mapping key") {
        const nearby = text
          .split("\n", mark.line + 1)
          .slice(-3)
          .join("\n");
        const remedy = REMEDIES.find(([sign]) => sign.test(nearby))?.[1] ?? "Correct the syntax.";
        throw new ManifestError(`${place}: this is not valid YAML or JSON (${reason}). ${remedy}`);
      }
      const problem = `${place}: a key is given twice. Remove one, or add the "---" that separates two objects.`;
      if (warn === undefined) throw new ManifestError(problem);
      warn(`${problem} The last value counts.`);
      return attempt(true);
    }
  };
  return attempt(false);
}

/** Undefined when the text is not JSON. YAML is a superset, and its parser names the line of a fault. */
function parseJson(text: string): unknown[] | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  try {
    // kubectl takes a stream of objects, as `jq` prints them. One JSON value never has a brace right after a brace.
    return text.split(/(?<=\})\s*\n(?=\{)/).map((part): unknown => JSON.parse(part));
  } catch {
    return undefined;
  }
}

function tooDeep(place: string): ManifestError {
  return new ManifestError(
    `${place}: values are nested more than ${MANIFEST_LIMITS.depth} levels deep, or an alias contains itself. Flatten them.`,
  );
}

function checkDepth(value: unknown, depth: number, file: string): void {
  if (typeof value !== "object" || value === null) return;
  if (depth >= MANIFEST_LIMITS.depth) throw tooDeep(file);
  for (const item of Array.isArray(value) ? value : Object.values(value)) checkDepth(item, depth + 1, file);
}

// js-yaml 4, because it accepts the loosely indented brackets and quotes that kubectl accepts, and that strict parsers
// of YAML 1.2 refuse.
function parseYaml(text: string, file: string, repeatedKeys: boolean): Documents {
  const yaml = require("js-yaml") as typeof JsYaml;
  const parsedLines = new Map<unknown, number>();
  const openLines: number[] = [];
  const options = {
    schema: (schema ??= kubectlSchema(yaml)),
    json: repeatedKeys,
    maxDepth: 2 * MANIFEST_LIMITS.depth,
    maxTotalMergeKeys: MANIFEST_LIMITS.aliasGrowth,
    listener(event: JsYaml.EventType, state: JsYaml.State): void {
      if (event === "open") {
        if (openLines.push(state.line + 1) > MANIFEST_LIMITS.depth + 2) throw tooDeep(`${file}:${state.line + 1}`);
        return;
      }
      const line = openLines.pop() ?? 1;
      if (state.kind !== "mapping") return;
      const mapping = state.result as object;
      // This is how the parser spells a mapping that is used as a key, as in `name: {{ .Values.name }}`.
      if ("[object Object]" in mapping) {
        throw new ManifestError(`${file}:${line}: "{{ … }}" is a template, not YAML. Render the file first.`);
      }
      if (openLines.length === 0 || "metadata" in mapping) parsedLines.set(mapping, line);
    },
  };

  const lines = new Map<unknown, number>();
  let budget = 2 * text.length + MANIFEST_LIMITS.aliasGrowth;
  let place = file;
  /** Gives each alias a copy of its own, within the limits. */
  function expand(value: unknown, depth: number): unknown {
    budget -= typeof value === "string" ? value.length + 1 : 1;
    if (budget < 0) {
      throw new ManifestError(
        `${place}: aliases add more than ${MANIFEST_LIMITS.aliasGrowth} values and characters. Use fewer aliases.`,
      );
    }
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new ManifestError(`${place}: Kubernetes has no number ${value}. Put the value in quotes.`);
    }
    if (typeof value !== "object" || value === null) return value;
    if (depth >= MANIFEST_LIMITS.depth) throw tooDeep(place);
    if (Array.isArray(value)) return value.map((item) => expand(item, depth + 1));

    const copy: Record<string, unknown> = { ...value };
    const line = parsedLines.get(value);
    if (line !== undefined) {
      lines.set(copy, line);
      place = `${file}:${line}`;
    }
    for (const key of Object.keys(copy)) {
      budget -= key.length;
      copy[key] = expand(copy[key], depth + 1);
    }
    return copy;
  }
  return { values: yaml.loadAll(text, null, options).map((value) => expand(value, 0)), lines };
}

let schema: JsYaml.Schema | undefined;

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const INTEGER = /^[-+]?(?:0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** The number that kubectl reads in a plain scalar: `0644` is octal and `1_000` a thousand, but `1:30` is text. */
function numberIn(text: string | null): number | undefined {
  if (text === null || !/^[-+.\d]/.test(text)) return undefined;
  if (NOT_FINITE.test(text)) return Number(text.replace(/\.inf/i, "Infinity"));
  const digits = text.replaceAll("_", "");
  if (INTEGER.test(digits)) {
    const size = Number(digits.replace(/^[-+]/, "").replace(/^0(?=\d)/, "0o"));
    return digits.startsWith("-") ? 0 - size : size;
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** kubectl's dialect: the booleans and numbers of YAML 1.1, merge keys, and dates left as text. */
function kubectlSchema(yaml: typeof JsYaml): JsYaml.Schema {
  const type = (name: string, options: JsYaml.TypeConstructorOptions) =>
    new yaml.Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", ...options });
  const number = { resolve: (text: string | null) => numberIn(text) !== undefined, construct: numberIn };
  return new yaml.Schema({
    implicit: [
      type("null", { resolve: (text: string | null) => NULL.test(text ?? ""), construct: () => null }),
      type("bool", {
        resolve: (text: string) => TRUE.test(text) || FALSE.test(text),
        construct: (text: string) => TRUE.test(text),
      }),
      type("float", number),
      type("merge", { resolve: (text: string | null) => text === "<<" }),
    ],
    explicit: [
      type("int", number),
      type("str", { construct: (text: string | null) => text ?? "" }),
      type("timestamp", {}),
      type("binary", { construct: (text: string | null) => Buffer.from(text ?? "", "base64").toString() }),
      type("seq", { kind: "sequence", construct: (items: unknown) => items ?? [] }),
      type("map", { kind: "mapping", construct: (mapping: unknown) => mapping ?? {} }),
    ],
  });
}
