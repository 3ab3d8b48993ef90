import { chmodSync, constants, copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type ImageBuild, ImageSourceError, referenceOf } from "../../constructs/terraform/formats/image-builds";
import { type ImageContent, readImageContent } from "../../constructs/terraform/formats/image-content";
import type { ImageFile } from "../../constructs/terraform/formats/image-files";
import { withTemporaryFolder } from "../shared/cleanup";
import { messageOf, UserError } from "../shared/errors";
import type { Progress } from "../shared/progress";
import { buildDockerfile } from "./dockerfile";
import { buildProgram } from "./program";
import type { Registry } from "./registry";

export async function buildAndPush(
  build: ImageBuild,
  stackFolder: string,
  registry: Registry,
  progress: Progress,
): Promise<void> {
  const { source } = build;
  const reference = referenceOf(build);
  const content = unchangedContent(build, stackFolder);
  await withTemporaryFolder(async (work) => {
    const folder = join(work, "files");
    stage(content.files, folder);
    const job = { build, work, folder, registry, progress };
    const push =
      source.kind === "context"
        ? await buildDockerfile(job, { ...source, dockerfile: resolve(stackFolder, source.dockerfile) })
        : await buildProgram(job, { ...source, path: resolve(stackFolder, source.path) }, content.modules);
    // An image is never built twice, so one that was pushed under the wrong hash would stay wrong.
    unchangedContent(build, stackFolder);
    progress.update(`Pushing ${reference}`);
    await registry.crane(`push ${reference}`, push);
  });
}

function unchangedContent(build: ImageBuild, stackFolder: string): ImageContent {
  let content: ImageContent;
  try {
    content = readImageContent(build, stackFolder);
  } catch (error) {
    if (!(error instanceof ImageSourceError) && (error as NodeJS.ErrnoException).syscall === undefined) throw error;
    throw new UserError(`Cannot read the sources of ${referenceOf(build)}: ${messageOf(error)}`);
  }
  if (content.tag !== build.tag) {
    throw new UserError(
      `The sources of ${referenceOf(build)} have changed since synth. Synthesize and run again. If it keeps ` +
        "happening, something writes into the context, such as a log: list that in .dockerignore.",
    );
  }
  return content;
}

/** A build sees a copy of exactly what was hashed, with modes that do not depend on the user's umask. */
function stage(files: readonly ImageFile[], folder: string): void {
  const makeFolder = (path: string): void => {
    if (path !== folder) makeFolder(dirname(path));
    if (mkdirSync(path, { recursive: true })) chmodSync(path, 0o755);
  };
  makeFolder(folder);
  for (const file of files) {
    const target = join(folder, file.path);
    makeFolder(file.type === "folder" ? target : dirname(target));
    if (file.type === "link") {
      symlinkSync(file.target, target);
    } else if (file.type !== "folder") {
      copyFileSync(file.source, target, constants.COPYFILE_FICLONE);
      chmodSync(target, file.type === "executable" ? 0o755 : 0o644);
    }
  }
}
