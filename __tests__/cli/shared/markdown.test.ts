import fc from "fast-check";
import { code, details, fenced, joinSections, oneLine, tableRow, text } from "../../../cli/shared/markdown";
import { decodeHtml, proseOf, renderMarkdown } from "../../support/markdown";

const PIECES =
  "`,```,</details>,<!--,@name,#12,GH-3,[a](b),*,_,__,|,\\,\n,\r,&amp;,$,~, ,a,1.,-,=,:x:,https://a.b,www.a.b";
const hostile = fc.array(fc.constantFrom(...PIECES.split(",")), { minLength: 1 }).map((pieces) => pieces.join(""));
const always = (check: (value: string) => void) => fc.assert(fc.property(hostile, check), { seed: 8, numRuns: 500 });
const inside = (html: string, pattern: RegExp) => decodeHtml(pattern.exec(html)?.[1] ?? `no match in ${html}`);

test("text renders as itself, and as no markup, mention or link", () => {
  always((value) => {
    const shown = inside(renderMarkdown(`${text(value)}.`), /^<p>([^<]*)\.<\/p>\n$/);
    expect(shown.replaceAll("\u200b", "")).toBe(oneLine(value));
    expect(proseOf(text(value))).not.toMatch(/@\w|#\d|\bGH-\d|:\/\/|\bwww\.|:x:/);
  });
});

test("a code span and a code block hold all of their text", () => {
  always((value) => {
    expect(inside(renderMarkdown(code(value)), /^<p><code>([^<]*)<\/code><\/p>\n$/).trim()).toBe(oneLine(value).trim());
    expect(inside(renderMarkdown(fenced([value])), /^<pre><code[^>]*>([^<]*)\n<\/code><\/pre>\n$/)).toBe(
      oneLine(value),
    );
  });
});

test("a code block has one line for each that it is given", () => {
  expect(fenced(["a", "b"], "diff")).toBe("```diff\na\nb\n```");
  expect(fenced(["a\n+ forged", "b\u202e"], "diff")).toBe("```diff\na\\n+ forged\nb\\u202e\n```");
});

test("a table row keeps its number of cells", () => {
  always((value) => {
    const bars = tableRow([code(value), text(value)])
      .replace(/\\./g, "")
      .match(/\|/g);
    expect(bars).toHaveLength(3);
  });
});

test("a document stays within its budget, keeps its folds closed, and counts what it left out", () => {
  const lengths = fc.array(fc.array(fc.integer({ min: 1, max: 900 }), { maxLength: 30 }), { maxLength: 12 });
  fc.assert(
    fc.property(lengths, fc.integer({ min: 200, max: 6000 }), (sections, limit) => {
      const document = joinSections(
        sections.map((sizes) => ({ ...details("fold"), noun: "row", items: sizes.map((size) => "x".repeat(size)) })),
        { limit, whereIsTheRest: "See the file." },
      );
      const dropped = Number(/Left out for length:\*\* (\d+) row/.exec(document)?.[1] ?? 0);
      expect(document.length).toBeLessThanOrEqual(limit);
      expect(document.split("<details>").length).toBe(document.split("</details>").length);
      expect((document.match(/^x+$/gm)?.length ?? 0) + dropped).toBe(sections.flat().length);
    }),
    { seed: 8 },
  );
});

test("a long list does not push out the sections after it, unless it is essential", () => {
  const join = (essential: boolean) =>
    joinSections(
      [
        { noun: "risk", essential, items: Array.from({ length: 500 }, () => "risk") },
        { noun: "total", items: ["the totals"] },
      ],
      { limit: 1000, whereIsTheRest: "" },
    );
  expect(join(false)).toContain("the totals");
  expect(join(true)).not.toContain("the totals");
});
