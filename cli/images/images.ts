import { IMAGE_BUILD_VARIABLE, type ImageBuild, referenceOf } from "../../constructs/terraform/formats/image-builds";
import { ExitStatus, messageOf, UserError } from "../shared/errors";
import { parseJsonObject } from "../shared/json";
import { type Progress, withProgress } from "../shared/progress";
import { loadProject, type ProjectStack, selectStacks } from "../shared/project";
import { buildAndPush } from "./build";
import { Registry } from "./registry";
import { buildsOf } from "./stack-builds";

export interface ImagesOptions {
  readonly check?: boolean;
  readonly json?: boolean;
  readonly skipSynth?: boolean;
}

type Status = "present" | "pushed" | "missing" | "failed";

interface ImageResult {
  /** Absent when the stack's registry is not known yet. */
  readonly reference?: string;
  readonly stacks: string[];
  readonly status: Status;
  readonly reason?: string;
}

/** One failure does not keep the other images from being pushed. Returns the exit status. */
export async function pushImages(patterns: readonly string[], options: ImagesOptions): Promise<number> {
  const results = await withProgress(async (progress) => {
    const project = await loadProject({ skipSynth: options.skipSynth, progress });
    return visitStacks(selectStacks(project, patterns), options.check ?? false, progress);
  });
  if (options.json) {
    process.stdout.write(`${JSON.stringify({ schemaVersion: 1, images: results }, null, 2)}\n`);
  } else {
    if (results.length === 0) process.stderr.write("These stacks build no images.\n");
    for (const { status, reference, stacks, reason } of results) {
      process.stdout.write(`${status.padEnd(8)}${reference ?? `the images of ${stacks.join(", ")}`}\n`);
      if (reason) process.stderr.write(`${reason}\n`);
    }
  }
  if (results.some(({ status }) => status === "failed")) return ExitStatus.error;
  return results.some(({ status }) => status === "missing") ? ExitStatus.findings : ExitStatus.ok;
}

/** What a deploy runs for one image, in the stack's folder. The build comes from the plan, not from a later synth. */
export async function pushForDeploy(): Promise<void> {
  const text = process.env[IMAGE_BUILD_VARIABLE] ?? "";
  const build = parseJsonObject<ImageBuild>(text, IMAGE_BUILD_VARIABLE, "Only a deploy may pass --for-deploy.");
  const status = await withProgress((progress) => ensureImage(build, process.cwd(), false, progress));
  process.stdout.write(`${status} ${referenceOf(build)}\n`);
}

async function visitStacks(
  stacks: readonly ProjectStack[],
  check: boolean,
  progress: Progress,
): Promise<ImageResult[]> {
  const results = new Map<string, ImageResult>();
  const failure = (error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    return { status: "failed", reason: messageOf(error) } as const;
  };
  for (const stack of stacks) {
    const builds = await buildsOf(stack).catch((error: unknown) => {
      results.set(stack.name, { stacks: [stack.name], ...failure(error) });
      return [];
    });
    for (const build of builds) {
      const reference = referenceOf(build);
      const result = results.get(reference) ?? {
        reference,
        stacks: [],
        ...(await ensureImage(build, stack.directory, check, progress).then((status) => ({ status }), failure)),
      };
      results.set(reference, { ...result, stacks: [...result.stacks, stack.name] });
    }
  }
  return [...results.values()];
}

async function ensureImage(
  build: ImageBuild,
  stackFolder: string,
  check: boolean,
  progress: Progress,
): Promise<Status> {
  const registry = new Registry(build);
  const reference = referenceOf(build);
  progress.update(`Looking for ${reference}`);
  if (await registry.has(reference, { refusalMeansNo: !check })) return "present";
  if (check) return "missing";
  progress.update(`Building ${reference}`);
  await buildAndPush(build, stackFolder, registry, progress);
  return "pushed";
}
