// Most of a plan is three more copies of every resource. Finding the members of the outer containers in the bytes,
// and parsing only those that are needed, one at a time, takes a fraction of the time and memory of parsing it whole.
import type { Bytes } from "./bytes";

export const DEEPEST_NESTING = 200;

export class MalformedJson extends Error {
  constructor(
    readonly problem: "truncated" | "too-deep" | "invalid",
    readonly offset: number,
  ) {
    super(problem);
  }
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const SPACE = 0x20;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
/** One JSON value inside the input, not yet parsed. */
export class JsonSlice {
  constructor(
    private readonly bytes: Bytes,
    private readonly start: number,
    private readonly end = bytes.length,
    private readonly knownItems?: readonly JsonSlice[],
  ) {}

  parse(): unknown {
    try {
      return JSON.parse(this.bytes.text(this.start, this.end));
    } catch {
      // The parser's message quotes the text, which may be a secret.
      throw new MalformedJson("invalid", this.start);
    }
  }

  /** The members of an object. */
  members(): Map<string, JsonSlice> {
    const { children, end } = childrenAt(this.bytes, this.start, OPEN_OBJECT, CLOSE_OBJECT);
    if (end < this.end) throw new MalformedJson("invalid", end);
    return new Map(children);
  }

  /** The items of a member that is a list. Null counts as an empty one. */
  items(): readonly JsonSlice[] {
    if (this.knownItems) return this.knownItems;
    if (this.end - this.start === "null".length && this.parse() === null) return [];
    throw new MalformedJson("invalid", this.start);
  }
}

/** `end` is past the container and the space after it. */
function childrenAt(bytes: Bytes, start: number, open: number, close: number) {
  const children: [string, JsonSlice][] = [];
  let at = start;
  const skipSpace = () => {
    while ((bytes.at(at) ?? Infinity) <= SPACE) at++;
  };
  const take = (byte: number) => {
    skipSpace();
    if (bytes.at(at) !== byte) throw new MalformedJson(at >= bytes.length ? "truncated" : "invalid", at);
    at++;
    skipSpace();
  };
  const next = (): JsonSlice => {
    const from = at;
    if (open === OPEN_LIST || bytes.at(at) !== OPEN_LIST)
      return new JsonSlice(bytes, from, (at = endOfValue(bytes, at)));
    // Finding a list's end finds its items too, which saves a second pass.
    const list = childrenAt(bytes, at, OPEN_LIST, CLOSE_LIST);
    return new JsonSlice(
      bytes,
      from,
      (at = list.end),
      list.children.map(([, item]) => item),
    );
  };
  take(open);
  while (bytes.at(at) !== close) {
    if (children.length > 0) take(COMMA);
    const key = open === OPEN_OBJECT ? String(next().parse()) : "";
    if (open === OPEN_OBJECT) take(COLON);
    children.push([key, next()]);
    skipSpace();
  }
  take(close);
  return { children, end: at };
}

function endOfValue(bytes: Bytes, start: number): number {
  let depth = 0;
  let inString = false;
  for (let base = start, window = bytes.from(base); window.length > 0; window = bytes.from(base)) {
    const { length } = window;
    // An escape in a window's last byte takes `at` past its end, and so skips the first byte of the next.
    let at = 0;
    for (; at < length; at++) {
      const byte = window[at] as number;
      if (inString) {
        if (byte === BACKSLASH) at++;
        else if (byte === QUOTE) {
          if (depth === 0) return base + at + 1;
          inString = false;
        }
      } else if (byte === QUOTE) {
        inString = true;
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        if (++depth > DEEPEST_NESTING) throw new MalformedJson("too-deep", base + at);
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (depth === 0) return base + at;
        if (--depth === 0) return base + at + 1;
      } else if (depth === 0 && (byte === COMMA || byte <= SPACE)) {
        return base + at;
      }
    }
    base += at;
  }
  throw new MalformedJson("truncated", bytes.length);
}
