// GitHub-flavoured Markdown. `text`, `code`, `fenced` and the summary of `details` take users' text; the rest take Markdown.

/** GitHub refuses a comment or an issue of 65,536 characters. The difference is room for the marker that names it. */
export const COMMENT_LIMIT = 65_000;

/** Shows as nothing. GitHub looks for mentions and links after it has undone escapes, so an escape would not stop them. */
const BREAK = "&#8203;";
const LINK_START = /@|#(?=\d)|:(?=\/\/|[\w+-]+:)|\bwww(?=\.)|\bGH(?=-\d)/gi;
const INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;
const NOT_PLAIN = /[^ -~]/g;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** One line, with control characters and changes of writing direction spelt out. */
export function oneLine(value: string): string {
  if (value.search(NOT_PLAIN) === -1) return value;
  return value.replace(
    INVISIBLE,
    (char) => SHORT_ESCAPES[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Cuts long text, and says how much is missing. */
export function shorten(value: string, most: number): string {
  if (value.length <= most) return value;
  const kept = value.slice(0, most).replace(/[\ud800-\udbff]$/, "");
  return `${kept}… (${value.length - kept.length} more characters)`;
}

/** Text that shows as it is, in Markdown or in HTML: it makes no markup and no link, and mentions nobody. */
export function text(value: string): string {
  const special = /[\\`*[\]<>&|~$]|(?<![a-z\d])_|_(?![a-z\d])|^[ #+=-]|(?<=^\d{1,9})[.)](?!\d)/gi;
  return oneLine(value)
    .replace(LINK_START, "$&\0")
    .replace(special, (char) => `&#${char.charCodeAt(0)};`)
    .replaceAll("\0", BREAK);
}

function backticksAround(value: string, least: number): string {
  let length = least;
  for (const run of value.match(/`+/g) ?? []) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

/** A code span. Nothing inside one is markup or a mention. */
export function code(value: string): string {
  const line = oneLine(value) || '""';
  const ticks = backticksAround(line, 1);
  const pad = /^[` ]|[` ]$/.test(line) ? " " : "";
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

/** A code block. */
export function fenced(lines: readonly string[], language = "text"): string {
  const joined = lines.join("\n");
  // One search of the whole is much quicker than one of each line: nothing to spell out but the breaks between them.
  const isPlain = joined.match(NOT_PLAIN)?.length === lines.length - 1;
  const body = isPlain ? joined : lines.map(oneLine).join("\n");
  const fence = backticksAround(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

export function tableRow(cells: readonly string[]): string {
  // A bar ends a cell even inside a code span. Parsers disagree on one that follows a backslash, so part the two.
  return `| ${cells.map((cell) => cell.replaceAll("\\|", "\\\u200b|").replaceAll("|", "\\|")).join(" | ")} |`;
}

export function tableHead(titles: readonly string[]): string {
  return `${tableRow(titles)}\n${tableRow(titles.map(() => "---"))}`;
}

/** The `head` and `tail` of a folded {@link Section}. */
export function details(summary: string): { readonly head: string; readonly tail: string } {
  return { head: `<details><summary>${text(summary)}</summary>\n`, tail: "\n</details>" };
}

/** `1 stack`, `2 stacks`. */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount.toLocaleString("en-US")} ${amount === 1 ? singular : plural}`;
}

/** Part of a document. Head, items and tail each start on a new line; a section with no item is not shown. */
export interface Section {
  readonly head?: string;
  /** Most important first. Each is shown whole or not at all. */
  readonly items: readonly string[];
  readonly tail?: string;
  /** What an item is, in the singular, for the note on what was left out. */
  readonly noun: string;
  /** Gets all the room that it needs before any other section gets some. */
  readonly essential?: boolean;
}

export interface Budget {
  /** In characters. */
  readonly limit: number;
  /** Markdown that says where the whole document is. */
  readonly whereIsTheRest: string;
}

/** Joins sections. Past the budget it drops items, keeps the markup whole, and ends with a count of what it dropped. */
export function joinSections(sections: readonly Section[], budget?: Budget): string {
  const all = sections.filter((section) => section.items.length > 0);
  const frame = ({ head = "", tail = "" }: Section) => head.length + tail.length + 4;
  const size = all.reduce((sum, each) => each.items.reduce((n, item) => n + item.length + 1, sum + frame(each)), 0);
  if (budget === undefined || size <= budget.limit)
    return `${all.map((each) => show(each, each.items)).join("\n\n")}\n`;

  const parts = all.map((section) => ({ section, kept: section.items.map(() => false), isOpen: false }));
  const longestNote = omissionNote(
    all.map(({ noun, items }) => [noun, items.length]),
    budget,
  );
  let room = budget.limit - longestNote.length - 1;
  const fill = (part: (typeof parts)[number], share: number) => {
    const floor = Math.max(0, room - share);
    for (const [index, item] of part.section.items.entries()) {
      const cost = item.length + 1 + (part.isOpen ? 0 : frame(part.section));
      if (part.kept[index]) continue;
      // Only an item that could never fit is stepped over: otherwise what is shown is what comes first.
      if (cost > budget.limit / 2 && room - cost < floor) continue;
      if (room - cost < floor) return;
      room -= cost;
      part.kept[index] = part.isOpen = true;
    }
  };
  for (const part of parts) if (part.section.essential) fill(part, Infinity);
  // Every section gets a little first, so that one long list cannot push out all that follows it.
  const share = room / 2 / parts.length;
  for (const part of parts) fill(part, share);
  for (const part of parts) fill(part, Infinity);

  const shown = parts
    .filter((part) => part.isOpen)
    .map(({ section, kept }) =>
      show(
        section,
        section.items.filter((_, index) => kept[index]),
      ),
    );
  const dropped = parts.map(({ section, kept }) => [section.noun, kept.filter((isKept) => !isKept).length] as const);
  return `${[...shown, omissionNote(dropped, budget)].join("\n\n")}\n`;
}

function show({ head, tail }: Section, items: readonly string[]): string {
  return [head, items.join("\n"), tail].filter((piece) => piece !== undefined).join("\n");
}

function omissionNote(dropped: readonly (readonly [noun: string, amount: number])[], budget: Budget): string {
  const totals = new Map<string, number>();
  for (const [noun, amount] of dropped) if (amount > 0) totals.set(noun, (totals.get(noun) ?? 0) + amount);
  const list = [...totals].map(([noun, amount]) => count(amount, noun)).join(", ");
  return `**Left out for length:** ${list}. ${budget.whereIsTheRest}`;
}
