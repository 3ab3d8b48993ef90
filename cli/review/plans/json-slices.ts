// Most of a plan is three more copies of every resource. Finding the members of the outer containers in the bytes,
// and parsing only those that are needed, one at a time, takes a fraction of the time and memory of parsing it whole.

export const DEEPEST_NESTING = 200;

export class MalformedJson extends Error {
  constructor(
    readonly problem: "truncated" | "too-deep" | "invalid",
    readonly offset: number,
  ) {
    super(problem);
  }
}

const [QUOTE, BACKSLASH, COMMA, COLON, SPACE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** One JSON value inside a buffer, not yet parsed. */
export class JsonSlice {
  constructor(
    private readonly bytes: Buffer,
    private readonly start: number,
    private readonly end = bytes.length,
  ) {}

  parse(): unknown {
    try {
      return JSON.parse(this.bytes.toString("utf8", this.start, this.end));
    } catch {
      // The parser's message quotes the text, which may be a secret.
      throw new MalformedJson("invalid", this.start);
    }
  }

  /** The members of an object. */
  members(): Map<string, JsonSlice> {
    return new Map(this.children(OPEN_OBJECT, CLOSE_OBJECT));
  }

  /** The items of a list. Null counts as an empty one. */
  items(): JsonSlice[] {
    if (this.end - this.start === "null".length && this.parse() === null) return [];
    return this.children(OPEN_LIST, CLOSE_LIST).map(([, item]) => item);
  }

  private children(open: number, close: number): [string, JsonSlice][] {
    const { bytes } = this;
    const children: [string, JsonSlice][] = [];
    let at = this.start;
    const skipSpace = () => {
      while ((bytes[at] ?? Infinity) <= SPACE) at++;
    };
    const take = (byte: number) => {
      skipSpace();
      if (bytes[at] !== byte) throw new MalformedJson(at >= bytes.length ? "truncated" : "invalid", at);
      at++;
      skipSpace();
    };
    const next = () => new JsonSlice(bytes, at, (at = endOfValue(bytes, at)));
    take(open);
    while (bytes[at] !== close) {
      if (children.length > 0) take(COMMA);
      const key = open === OPEN_OBJECT ? String(next().parse()) : "";
      if (open === OPEN_OBJECT) take(COLON);
      children.push([key, next()]);
      skipSpace();
    }
    take(close);
    if (at < this.end) throw new MalformedJson("invalid", at);
    return children;
  }
}

function endOfValue(bytes: Buffer, start: number): number {
  const { length } = bytes;
  let depth = 0;
  for (let at = start; at < length; at++) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      for (at++; at < length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      if (depth === 0 && at < length) return at + 1;
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (++depth > DEEPEST_NESTING) throw new MalformedJson("too-deep", at);
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      if (depth === 0) return at;
      if (--depth === 0) return at + 1;
    } else if (depth === 0 && (byte === COMMA || byte <= SPACE)) {
      return at;
    }
  }
  throw new MalformedJson("truncated", length);
}
