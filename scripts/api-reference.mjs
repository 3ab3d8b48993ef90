// Writes docs/api/ from the built type declarations. With --json it prints the pages and their source instead.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readEntryPoints } from "./api-reference/declarations.mjs";
import { pagesOf } from "./api-reference/pages.mjs";
import { compile } from "./compile.mjs";
import { root } from "./process.mjs";

await compile();
const entryPoints = readEntryPoints();
const pages = pagesOf(entryPoints);

if (process.argv.includes("--json")) {
  process.stdout.write(JSON.stringify({ entryPoints, pages }));
} else {
  const folder = join(root, "docs", "api");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const [file, text] of Object.entries(pages)) writeFileSync(join(folder, file), text);
}
