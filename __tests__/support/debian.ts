// Debian packages for tests, unpacked into a cache. Nothing is installed, so no service starts and no root is needed.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { machine } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { REPOSITORY } from "./scratch";

const run = promisify(execFile);
const CACHE = join(REPOSITORY, ".keelson", "debian");

export interface DebianPackages {
  /** The folder that stands for `/`: a package's `/usr/bin/runc` is `<root>/usr/bin/runc`. */
  readonly root: string;
  /** Search paths under which the packages' programs and libraries are found. Spread it over `process.env`. */
  readonly env: { readonly PATH: string; readonly LD_LIBRARY_PATH: string };
}

/** Whether {@link debianPackages} can work on this machine. */
export function hasApt(): boolean {
  return existsSync("/usr/bin/apt-get") && existsSync("/usr/bin/dpkg-deb");
}

/** Unpacks the named packages, and those of their dependencies that the machine lacks, unless they are cached. */
export async function debianPackages(names: readonly string[]): Promise<DebianPackages> {
  const key = createHash("sha256")
    .update(readFileSync("/etc/os-release"))
    .update(names.toSorted().join(" "))
    .digest("hex");
  const root = join(CACHE, `${names[0]}-${key.slice(0, 12)}`);
  if (!existsSync(root)) await unpack(names, root);

  const libraries = ["usr/lib", "lib"].flatMap((lib) => [`${lib}/${machine()}-linux-gnu`, lib]);
  const searchPath = (folders: string[], inherited = "") =>
    [...folders.map((folder) => join(root, folder)), inherited].filter(Boolean).join(delimiter);
  return {
    root,
    env: {
      PATH: searchPath(["usr/sbin", "usr/bin", "sbin", "bin"], process.env.PATH),
      LD_LIBRARY_PATH: searchPath(libraries, process.env.LD_LIBRARY_PATH),
    },
  };
}

/** Works in a folder of its own and publishes with one rename, so concurrent or interrupted runs need no lock. */
async function unpack(names: readonly string[], root: string): Promise<void> {
  await mkdir(CACHE, { recursive: true });
  const work = await mkdtemp(join(CACHE, "partial-"));
  try {
    const [lists, archives, tree] = [join(work, "lists"), join(work, "archives"), join(work, "tree")];
    for (const folder of [lists, archives]) await mkdir(join(folder, "partial"), { recursive: true });
    // Private package lists: a fresh machine has none, and another apt may hold the lock on the machine's own.
    const options = [`Dir::State::Lists=${lists}`, `Dir::Cache=${work}`, "Debug::NoLocking=1", "Acquire::Retries=3"];
    const apt = (...args: string[]) => run("apt-get", ["-qq", ...options.flatMap((option) => ["-o", option]), ...args]);

    // One unreachable source fails the update though the others arrived, so only the download decides.
    const updateFailure = await apt("update").then(() => "", String);
    await apt("install", "--yes", "--download-only", "--reinstall", "--no-install-recommends", ...names).catch(
      (error: unknown) => {
        throw new Error(`Could not download ${names.join(", ")}: ${String(error)}\n${updateFailure}`);
      },
    );
    for (const file of await readdir(archives)) {
      if (file.endsWith(".deb")) await run("dpkg-deb", ["--extract", join(archives, file), tree]);
    }
    await rename(tree, root).catch((error: unknown) => {
      if (!existsSync(root)) throw error;
    });
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
