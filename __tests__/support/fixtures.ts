import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { builtCommand } from "./project";
import { output } from "./run";
import { REPOSITORY, scratchDirectory } from "./scratch";

/** For an `npm install` that asks the registry for no more than it must. */
export const NPM_SETTINGS = { npm_config_prefer_offline: "true", npm_config_audit: "false", npm_config_fund: "false" };

/** A chart whose ConfigMap `<release>-values` holds the values that Helm gave it, as JSON under the key `values`. */
export function echoChart(folder: string): Record<string, string> {
  const chart = filesUnder(join(__dirname, "..", "docs", "files", "charts", "cache"));
  return Object.fromEntries(Object.entries(chart).map(([path, content]) => [join(folder, path), content]));
}

/** The text of every regular file below a folder, by relative path. Links are not followed. */
export function filesUnder(folder: string, from = folder): Record<string, string> {
  const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return Object.entries(filesUnder(path, from));
    return entry.isFile() ? [[relative(from, path), readFileSync(path, "utf8")]] : [];
  });
  return Object.fromEntries(entries);
}

/** The project as a clone would have it, with uncommitted work, and nothing that Git ignores. */
export async function freshCheckout(): Promise<string> {
  const checkout = scratchDirectory("checkout");
  const listing = await output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: REPOSITORY,
  });
  for (const file of listing.split("\0")) {
    if (file !== "" && existsSync(join(REPOSITORY, file))) cpSync(join(REPOSITORY, file), join(checkout, file));
  }
  return checkout;
}

/** The path of the package as `npm pack` writes it. */
export async function tarball(): Promise<string> {
  await builtCommand();
  const folder = scratchDirectory("pack");
  await output(["npm", "pack", "--pack-destination", folder], { cwd: REPOSITORY });
  return join(folder, readdirSync(folder)[0] ?? "");
}

/** Synthesizes every example environment, and gives the folder that holds a folder for each stack. */
export async function synthesizedExamples(nodeFlags: readonly string[] = []): Promise<string> {
  await builtCommand();
  const outdir = scratchDirectory("examples");
  await output([process.execPath, ...nodeFlags, join("dist", "stacks", "main.js")], {
    cwd: REPOSITORY,
    env: { KEELSON_ENV: "all", CDKTF_OUTDIR: outdir },
  });
  return join(outdir, "stacks");
}
