import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { debianPackages } from "../../../support/debian";
import { output } from "../../../support/run";
import { REPOSITORY, scratchDirectory } from "../../../support/scratch";

/**
 * The root filesystem of the shipped Dockerfile, as a cached tar file. No Docker engine or public image is needed:
 * mmdebstrap makes the release that FROM names, and the RUN instruction then runs in it.
 */
export async function sambaRootFilesystem(): Promise<string> {
  const dockerfile = readFileSync(join(REPOSITORY, "assets", "samba", "image", "Dockerfile"), "utf8");
  const instructions = dockerfile.replace(/^#.*\n|\\\n/gm, "").trim();
  const [, release, command] = /^FROM debian:(\w+)-slim\nRUN (.*)$/.exec(instructions) ?? [];
  if (!release) throw new Error("This builds only a Dockerfile with one FROM debian:…-slim and one RUN.");
  const cache = join(REPOSITORY, ".keelson", "samba");
  const archive = join(cache, `${createHash("sha256").update(instructions).digest("hex").slice(0, 12)}.tar.gz`);
  if (existsSync(archive)) return archive;

  const debian = await debianPackages(["mmdebstrap", "debian-archive-keyring"]);
  const work = scratchDirectory("samba-image");
  const layer = join(work, "layer.tar");
  await output(
    // In a mount namespace of its own, so that an interrupted build leaves nothing mounted.
    ["unshare", "--mount", "mmdebstrap", "--variant=apt", "--mode=root", "--dpkgopt=force-unsafe-io"]
      .concat(["--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/locale/*"])
      .concat([`--keyring=${join(debian.root, "usr/share/keyrings/debian-archive-keyring.gpg")}`])
      .concat(['--customize-hook=chroot "$1" sh -c "$INSTRUCTION"', release, layer]),
    { env: { ...debian.env, INSTRUCTION: command, TMPDIR: work } },
  );
  mkdirSync(cache, { recursive: true });
  const partial = `${archive}.${process.pid}`;
  try {
    await output(["sh", "-c", 'gzip --fast <"$1" >"$2"', "sh", layer, partial]);
    renameSync(partial, archive);
  } finally {
    rmSync(partial, { force: true });
    rmSync(layer);
  }
  return archive;
}
