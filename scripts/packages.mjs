import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, say } from "./process.mjs";

/**
 * @param {string} file
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(file) {
  const path = join(root, file);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/** Installs the locked npm packages, unless they are there. Exits if that fails. */
export async function installPackages() {
  // A linked folder belongs to someone else too, and `npm ci` would empty it.
  if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  // npm writes this record last, so an interrupted install has none.
  const installed = packagesIn("node_modules/.package-lock.json");
  const locked = Object.entries(packagesIn("package-lock.json")).filter(([path, { optional }]) => path && !optional);
  if (locked.every(([path, { version }]) => installed[path]?.version === version)) return;

  say("Installing the npm packages…");
  const flags = ["--include=dev", "--no-audit", "--no-fund", "--loglevel=error"];
  if ((await run(["npm", "ci", ...flags], { stdio: ["ignore", 2, 2] })) !== 0) {
    say("npm could not install the packages: see above.");
    process.exit(1);
  }
}
