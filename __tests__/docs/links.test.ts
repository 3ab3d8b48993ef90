import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { REPOSITORY } from "../support/scratch";

const guides = readdirSync(join(REPOSITORY, "docs"))
  .filter((file) => file.endsWith(".md"))
  .map((file) => join("docs", file));

const prose = (page: string) => readFileSync(join(REPOSITORY, page), "utf8").replace(/^(`{3,}).*?^\1/gms, "");

function anchorsOf(page: string): string[] {
  return [...prose(page).matchAll(/^#+ (.+)$/gm)].map(([, title = ""]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page: string) {
  return [...prose(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, file, anchor]) => ({
    page,
    target: file ? join(dirname(page), file) : page,
    anchor,
  }));
}

const links = ["README.md", ...guides].flatMap(linksOf);

test("each link leads to a file, and to a heading in it", () => {
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(join(REPOSITORY, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("each guide is linked from another page", () => {
  expect(guides.filter((guide) => !links.some(({ page, target }) => target === guide && page !== guide))).toEqual([]);
});
