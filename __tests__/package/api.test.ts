// After a change to the API: `npm run api-reference`, and if names were added or removed, `npm test -- api -u`.
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import type { Declaration, EntryPoint } from "../../scripts/api-reference/model";
import { filesUnder } from "../support/fixtures";
import { output } from "../support/run";
import { REPOSITORY } from "../support/scratch";

let entryPoints: readonly EntryPoint[];
let pages: Record<string, string>;
let declarations: Declaration[];

beforeAll(async () => {
  const script = join(REPOSITORY, "scripts", "api-reference.mjs");
  ({ entryPoints, pages } = JSON.parse(await output([process.execPath, script, "--json"])));
  declarations = entryPoints.flatMap((entryPoint) => entryPoint.declarations);
});

function summaryOf({ name, kind, exported, bases, members }: Declaration): string {
  const parents = bases.map((base) => base.map((part) => (typeof part === "string" ? part : part.name)).join(""));
  const names = members.map(
    (member) => `${member.name}${member.optional ? "?" : ""}${member.kind === "property" ? "" : "()"}`,
  );
  return [
    name,
    exported === "value" ? `(${kind})` : "",
    parents.length > 0 ? `extends ${parents.join(", ").replaceAll('"', "'")}` : "",
    names.length > 0 ? `{ ${names.toSorted().join(" ")} }` : "",
  ]
    .filter(Boolean)
    .join(" ");
}

test("the exports and their members are those that users rely on", () => {
  for (const entryPoint of entryPoints) {
    const lines = entryPoint.declarations.filter(({ exported }) => exported !== "none").map(summaryOf);
    expect(`\n${lines.toSorted().join("\n")}\n`).toMatchSnapshot(entryPoint.name);
  }
});

test("docs/api is what `npm run api-reference` writes", () => {
  expect(filesUnder(join(REPOSITORY, "docs", "api"))).toEqual(pages);
});

test("each link of the reference leads to one heading", () => {
  const links = Object.entries(pages).flatMap(([file, text]) =>
    [...text.matchAll(/\]\(([\w-]+\.md)?#([\w-]+)\)/g)].map(([, page = file, anchor]) => `${page}#${anchor}`),
  );
  const headings = Object.entries(pages).flatMap(([file, text]) =>
    [...text.matchAll(/^##+ (.+)$/gm)].map(([, title = ""]) => `${file}#${title.toLowerCase().replaceAll(" ", "-")}`),
  );
  expect(links).toContain("keelson.md#deploymentprops");
  expect(links.filter((link) => headings.filter((heading) => heading === link).length !== 1)).toEqual([]);
});

test("a class or interface that a public signature names is exported", () => {
  // Aliases and constants may stay private: a user can write such a type without its name.
  const hidden = declarations.filter(({ kind, exported }) => exported === "none" && /class|interface/.test(kind));
  expect(hidden.map(({ name }) => name)).toEqual([]);
});

test("every class, function and member has a comment, and every optional prop a default", () => {
  const gaps = declarations.flatMap(({ name, kind, exported, comment, members }) => [
    ...(exported === "value" && comment === "" ? [`${name} has no comment`] : []),
    ...members.flatMap((member) => {
      const isProp = kind !== "class" && member.kind === "property";
      if (isProp && member.optional) return member.default ? [] : `${name}.${member.name} has no @default`;
      const speaksForItself = member.kind === "constructor" || member.name === "kind";
      return speaksForItself || member.comment ? [] : `${name}.${member.name} has no comment`;
    }),
  ]);
  expect(gaps).toEqual([]);
});
