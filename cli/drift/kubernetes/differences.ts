// Finds where two objects differ, and who owns each place. Whether a difference is drift is for the caller's judge.
import { extendPath } from "../../shared/field-path";
import { isObject, type JsonObject } from "../../shared/json";
import { isMeaningfulWhenEmpty, isSameScalar, ORDERED_LISTS, USER_MAPS } from "../../shared/server-defaults";
import { type Claim, claimsOnField, claimsOnItem } from "./writers";

/** A place in the live object. */
export interface Place {
  readonly up?: Place;
  /** The field's name; for an item of a list, the list's. */
  readonly key: string;
  /** For an item of a list. */
  readonly index?: number;
  /** The field that tells an item from the others, and its value. */
  readonly identity?: readonly [field: string, value: string];
  /** What the live object has here. */
  readonly live: unknown;
  readonly claims: readonly Claim[];
}

export interface Difference {
  readonly place: Place;
  /** Undefined when the live value should not be there. */
  readonly expected: unknown;
}

export interface Judge {
  /** Only some items of each list are declared, so their order and number say nothing. */
  readonly partial: boolean;
  /** Whether `false`, `0`, `""` and the order of lists are stored as they were declared, as in a custom resource. */
  readonly verbatim: boolean;
  /** Whether to leave out a place and all that is below it. */
  skips(place: Place): boolean;
  /** Whether it counts that a declared value is different or gone. */
  countsChange(place: Place): boolean;
  /** Whether an undeclared value counts. It is a scalar, a list of them, or empty. */
  countsAddition(place: Place): boolean;
}

const IDENTITY_FIELDS = ["mountPath", "name", "topologyKey"];

export const parentKeyOf = (place: Place): string => place.up?.key ?? "";
export const stepsTo = (place: Place): Place[] => (place.up ? [...stepsTo(place.up), place] : []);

/** As in `spec.containers[name=web].image`. */
export function pathOf(place: Place): string {
  return stepsTo(place).reduce(
    (path, { key, index, identity }) => (identity ? `${path}[${identity.join("=")}]` : extendPath(path, index ?? key)),
    "",
  );
}

const own = (object: unknown, key: string): unknown =>
  (isObject(object) && Object.hasOwn(object, key) ? object[key] : undefined) ?? undefined;

function field(up: Place, key: string): Place {
  return { up, key, live: own(up.live, key), claims: claimsOnField(up.claims, key) };
}

function item(up: Place, index: number, live: JsonObject, by?: string): Place {
  const identity = by === undefined ? undefined : ([by, String(live[by])] as const);
  return { up, key: up.key, index, identity, live, claims: claimsOnItem(up.claims, live) };
}

const isObjectList = (value: unknown): value is JsonObject[] => Array.isArray(value) && value.every(isObject);

/** Whether the server stores nothing for this declared value. */
function isDropped(parentKey: string, key: string, value: unknown): boolean {
  if (value === null || value === undefined) return true;
  if (USER_MAPS.has(parentKey) || isMeaningfulWhenEmpty(parentKey, key)) return false;
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.entries(value).every(([name, inner]) => isDropped(key, name, inner)) : !value;
}

/** In the order in which a JSON patch can undo them. */
export function differences(expected: JsonObject, live: JsonObject, claims: readonly Claim[], judge: Judge) {
  return [...compare(expected, { key: "", live, claims }, judge)];
}

function* compare(expected: unknown, place: Place, judge: Judge): Generator<Difference> {
  const { live, key } = place;
  if (judge.skips(place)) return;
  const inUserMap = USER_MAPS.has(parentKeyOf(place));
  const byKey = !inUserMap && (USER_MAPS.has(key) || key === "metadata");
  const mapOrAbsent = (value: unknown): boolean => isObject(value) || (byKey && !value);
  if (mapOrAbsent(expected) && mapOrAbsent(live)) {
    for (const name of new Set([...Object.keys(expected ?? {}), ...Object.keys(live ?? {})])) {
      yield* compare(own(expected, name), field(place, name), judge);
    }
  } else if (expected === undefined || (expected === "" && live !== "" && !inUserMap && !judge.verbatim)) {
    if (live !== undefined && isAdded(place, judge)) yield { place, expected: undefined };
  } else if (live === undefined) {
    const isStored = (judge.verbatim && typeof expected !== "object") || !isDropped(parentKeyOf(place), key, expected);
    if (isStored && judge.countsChange(place)) yield { place, expected };
  } else if (isObjectList(expected) && isObjectList(live)) {
    yield* compareItems(expected, live, place, judge);
  } else if (!isSame(expected, place, judge) && judge.countsChange(place)) {
    yield { place, expected };
  }
}

function isSame(expected: unknown, place: Place, { verbatim }: Judge): boolean {
  const { live, key } = place;
  if (Array.isArray(expected) && Array.isArray(live)) {
    const texts = (list: unknown[]): string[] =>
      list.map((v) => (typeof v === "object" ? JSON.stringify(v ?? "") : JSON.stringify(String(v))));
    const normal = (list: unknown[]) =>
      verbatim || ORDERED_LISTS.has(key) ? texts(list) : [...new Set(texts(list))].toSorted();
    return normal(expected).join() === normal(live).join();
  }
  return (
    typeof expected !== "object" && typeof live !== "object" && isSameScalar(parentKeyOf(place), key, expected, live)
  );
}

/** Whether anything in an undeclared value counts. The value is then reported, and removed, as a whole. */
function isAdded(place: Place, judge: Judge): boolean {
  const { live } = place;
  if (judge.skips(place) || live === undefined) return false;
  if (isObjectList(live)) return live.some((each, index) => isAdded(item(place, index, each), judge));
  const keys = isObject(live) ? Object.keys(live) : [];
  return keys.length > 0 ? keys.some((key) => isAdded(field(place, key), judge)) : judge.countsAddition(place);
}

function* compareItems(expected: JsonObject[], live: JsonObject[], list: Place, judge: Judge): Generator<Difference> {
  const identifies = (name: string, items: JsonObject[]): boolean =>
    items.every((each) => typeof each[name] === "string") && new Set(items.map((e) => e[name])).size === items.length;
  const by = IDENTITY_FIELDS.find((name) => identifies(name, expected) && identifies(name, live));
  if (judge.partial && by === undefined) return;
  const whole = (): Difference[] => (judge.countsChange(list) ? [{ place: list, expected }] : []);
  const identityOf = (each: JsonObject, index: number): unknown => (by === undefined ? index : each[by]);
  // With nothing to tell items apart, only an addition at the end can be told from a change to all that follow.
  const agrees = (each: JsonObject, index: number): boolean =>
    compare(each, item(list, index, live[index] ?? {}), judge).next().done === true;
  if (
    by === undefined &&
    expected.length !== live.length &&
    (expected.length > live.length || !expected.every(agrees))
  ) {
    return yield* whole();
  }
  const wanted = new Map(expected.map((each, index) => [identityOf(each, index), each]));
  const places = new Map(live.map((each, index) => [identityOf(each, index), item(list, index, each, by)]));
  const liveOrder = [...places.keys()].filter((identity) => wanted.has(identity));
  const wantedOrder = [...wanted.keys()].filter((identity) => places.has(identity));
  if (!judge.partial && wantedOrder.some((identity, at) => identity !== liveOrder[at])) return yield* whole();
  for (const [identity, place] of places) if (wanted.has(identity)) yield* compare(wanted.get(identity), place, judge);
  for (const [identity, place] of [...places].toReversed()) {
    if (!wanted.has(identity) && isAdded(place, judge)) yield { place, expected: undefined };
  }
  for (const [index, each] of expected.entries()) {
    const place = { ...item(list, index, each, by), live: undefined };
    if (!places.has(identityOf(each, index)) && judge.countsChange(place)) yield { place, expected: each };
  }
}
