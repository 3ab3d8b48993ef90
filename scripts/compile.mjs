import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const FOLDERS = ["constructs", "cli", "stacks", "bench", ".gen"];
const SETTINGS = ["tsconfig.json", "package.json", "package-lock.json"];
const stamp = join(root, "dist", ".sources");

/** Contents, not times: a checkout or a restored backup can carry old times on new code. */
function sourceHash() {
  const sources = FOLDERS.filter((folder) => existsSync(join(root, folder))).flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
      .filter((file) => /\.([cm]?ts|json)$/.test(file))
      .map((file) => join(folder, file)),
  );
  const hash = createHash("sha256");
  for (const file of [...SETTINGS, ...sources].toSorted()) {
    if (existsSync(join(root, file))) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  }
  return hash.digest("hex");
}

/** Type-checks and compiles into dist/, unless that is up to date. Exits on a type error. */
export function compile() {
  const hash = sourceHash();
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  rmSync(join(root, "dist"), { recursive: true, force: true });
  const tsc = join(root, "node_modules", "typescript", "bin", "tsc");
  const { status } = spawnSync(process.execPath, [tsc], { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(1);
  chmodSync(join(root, "dist", "cli", "main.js"), 0o755);
  writeFileSync(stamp, hash);
}
