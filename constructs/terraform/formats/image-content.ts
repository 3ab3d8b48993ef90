import { createHash, type Hash } from "node:crypto";
import { closeSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type ImageBuild, ImageSourceError } from "./image-builds";
import { dockerignoreOf, type ImageFile, listCopied, listImageFiles } from "./image-files";

/** Raise it when the same sources would give an image that behaves differently. Every built image then changes. */
const RECIPE_VERSION = 1;

export interface ImageContent {
  /** The content hash. */
  readonly tag: string;
  /** The build context, or the files that go beside a program. */
  readonly files: readonly ImageFile[];
  /** The files that a program's bundle may hold. */
  readonly modules: ReadonlySet<string>;
}

/** Reads an image's sources. Synth names the image by this, and the command builds it from this. */
export function readImageContent(
  { source, architecture }: Pick<ImageBuild, "source" | "architecture">,
  stackFolder: string,
): ImageContent {
  const outdir = resolve(stackFolder, "..", "..");
  const locate = (path: string) => realpathSync(resolve(stackFolder, path));
  const digest = createHash("sha256").update(JSON.stringify([RECIPE_VERSION, architecture, source.kind]));
  const path = locate(source.path);
  let files: ImageFile[];
  let modules: ReadonlySet<string> = new Set();

  if (source.kind === "context") {
    const dockerfile = locate(source.dockerfile);
    requireFile("context.dockerfile", dockerfile);
    files = listImageFiles(path, dockerignoreOf(path, dockerfile), outdir);
    digest.update(JSON.stringify([Object.entries(source.args).toSorted(), source.target]));
    addFile(digest, dockerfile);
  } else {
    requireFile("main", path);
    // The resolver is large, and most apps have no program.
    const { traceProgram } = require("./image-imports") as typeof import("./image-imports");
    const program = traceProgram(path, source.external, outdir);
    modules = program.files;
    files = Object.entries(source.files)
      .toSorted()
      .flatMap(([inImage, given]) => listCopied(inImage, locate(given), outdir));
    digest.update(JSON.stringify([source.base, source.external.toSorted(), program.hash]));
  }

  for (const file of files) {
    digest.update(JSON.stringify([file.path, file.type, file.type === "link" && file.target]));
    if (file.type === "file" || file.type === "executable") addFile(digest, file.source);
  }
  return { tag: digest.digest("hex").slice(0, 20), files, modules };
}

function requireFile(prop: string, path: string): void {
  if (!statSync(path).isFile()) throw new ImageSourceError(`${prop} is ${path}, which is not a file. Name a file.`);
}

const chunk = Buffer.allocUnsafe(2 ** 18);

function addFile(digest: Hash, path: string): void {
  const content = createHash("sha256");
  const descriptor = openSync(path, "r");
  try {
    for (let size; (size = readSync(descriptor, chunk)) > 0;) content.update(chunk.subarray(0, size));
  } finally {
    closeSync(descriptor);
  }
  digest.update(content.digest());
}
