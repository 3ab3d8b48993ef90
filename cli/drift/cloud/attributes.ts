// Where a resource's attributes differ before and after a refresh.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../shared/json";

export type Path = readonly (string | number)[];

export interface AttributeChange {
  readonly path: Path;
  readonly before: unknown;
  readonly after: unknown;
}

/** The value at a path. In configuration, a block that occurs once may be written without its list. */
export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => {
    if (step === 0 && isObject(value)) return value;
    return typeof value === "object" && value !== null ? (value as Record<string | number, unknown>)[step] : undefined;
  }, root);
}

/** Providers read back an unset attribute as its zero value, and a JSON document in another layout. */
function normal(value: unknown): unknown {
  if (typeof value === "string" && value.startsWith("{")) {
    try {
      return JSON.parse(value);
    } catch {
      return value;
    }
  }
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map(normal);
  if (!isObject(value)) return value || undefined;
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const kept = normal(inner);
    return kept === undefined ? [] : [[key, kept] as const];
  });
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

const KEYED = /^(tags|labels|annotations)$/;

export function* attributeChanges(before: unknown, after: unknown, path: Path = []): Generator<AttributeChange> {
  const isMap = (value: unknown): boolean => isObject(value) || value === null || value === undefined;
  const isBlock = (value: unknown): value is unknown[] =>
    Array.isArray(value) && value.length === 1 && isObject(value[0]);
  if ((isObject(before) || isObject(after)) && isMap(before) && isMap(after)) {
    for (const key of new Set([...Object.keys(before ?? {}), ...Object.keys(after ?? {})])) {
      yield* attributeChanges(valueAt(before, [key]), valueAt(after, [key]), [...path, key]);
    }
  } else if (isBlock(before) && isBlock(after)) {
    yield* attributeChanges(before[0], after[0], [...path, 0]);
  } else {
    // A tag with an empty value is still a tag.
    const same = KEYED.test(String(path.at(-2))) ? before === after : isDeepStrictEqual(normal(before), normal(after));
    if (!same) yield { path, before, after };
  }
}

/** Whether a plan's mask of sensitive values marks anything at, above or below a path. */
export function isMarked(mask: unknown, path: Path): boolean {
  if (typeof mask !== "object" || mask === null) return mask === true;
  const [step, ...rest] = path;
  return step === undefined
    ? Object.values(mask).some((inner) => isMarked(inner, []))
    : isMarked(valueAt(mask, [step]), rest);
}
