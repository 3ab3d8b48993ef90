import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageCommand, root, run, say } from "./process.mjs";

const FOLDERS = ["constructs", "cli", "stacks", "bench", ".gen", "__tests__/support"];
const SETTINGS = ["tsconfig.json", "package.json", "package-lock.json"];
const STAMP = ".sources";
const dist = join(root, "dist");
/** The compiler's own output, kept for the next build. dist/ changes only by whole files, as others may be reading it. */
const staging = join(root, ".keelson", "build");

/** @param {string} folder */
function filesIn(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
    statSync(join(folder, file), { throwIfNoEntry: false })?.isFile(),
  );
}

/** @param {string} path */
function contentOf(path) {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

/** Contents, not times: a checkout or a restored backup can carry old times on new code. */
function readSources() {
  const code = FOLDERS.flatMap((folder) => filesIn(join(root, folder)).map((file) => join(folder, file)));
  const files = [...SETTINGS, ...code.filter((file) => /\.([cm]?ts|json)$/.test(file))].toSorted();
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file}\0${contentOf(join(root, file))}\0`);
  return { names: files.join("\n"), hash: hash.digest("hex") };
}

/**
 * @param {string} file
 * @param {string} content
 */
function publish(file, content) {
  const path = join(dist, file);
  if (contentOf(path) === content) return;
  const temporary = join(dist, ".next");
  mkdirSync(dirname(path), { recursive: true });
  rmSync(temporary, { force: true });
  writeFileSync(temporary, content, { mode: content.startsWith("#!") ? 0o777 : 0o666 });
  renameSync(temporary, path);
}

/** @returns {Promise<boolean>} Whether the code is free of type errors. */
async function rebuild() {
  const { names, hash } = readSources();
  if (contentOf(join(dist, STAMP)) === hash) return true;

  // The compiler never deletes the output of a source that is gone, nor mends what an interrupted run left.
  const namesFile = join(staging, "names");
  if (contentOf(namesFile) !== names) rmSync(staging, { recursive: true, force: true });
  rmSync(namesFile, { force: true });
  const output = join(staging, "out");
  const flags = ["--outDir", output, "--incremental", "--tsBuildInfoFile", join(staging, "tsbuildinfo")];
  if ((await run([...packageCommand("typescript", "tsc"), ...flags], { stdio: ["ignore", 2, 2] })) !== 0) return false;
  writeFileSync(namesFile, names);

  rmSync(join(dist, STAMP), { force: true });
  const built = new Set(filesIn(output));
  for (const file of built) publish(file, readFileSync(join(output, file), "utf8"));
  for (const file of filesIn(dist)) if (!built.has(file)) rmSync(join(dist, file));
  // A file that was saved meanwhile may or may not be in this build.
  if (readSources().hash !== hash) return rebuild();
  publish(STAMP, hash);
  return true;
}

/** Type-checks and compiles into dist/, unless that is up to date. Exits on a type error. */
export async function compile() {
  if (contentOf(join(dist, STAMP)) === readSources().hash) return;
  if (!existsSync(join(root, "node_modules", "typescript"))) {
    say("The npm packages are not installed. Run `npm ci`, or `npm start`, which does that too.");
    process.exit(1);
  }
  const { lock } = await import("proper-lockfile");
  mkdirSync(dirname(staging), { recursive: true });
  const retries = { retries: 3000, factor: 1, minTimeout: 200 };
  const release = await lock(staging, { realpath: false, stale: 20_000, update: 2000, retries });
  if (!(await rebuild().finally(release))) process.exit(1);
}
