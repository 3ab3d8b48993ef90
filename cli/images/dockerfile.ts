import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type ContextSource, referenceOf } from "../../constructs/terraform/formats/image-builds";
import { UserError } from "../shared/errors";
import { run, start } from "../shared/subprocess";
import type { Job, Push } from "./job";

const BUILDER_VARIABLE = "KEELSON_IMAGE_BUILDER";
const SHOWN_LINES = 40;

/** How each builder writes an image to an archive. crane pushes that, so a builder never sees the password. */
const SAVE: Readonly<Record<string, (image: string, archive: string) => string[]>> = {
  docker: (image, archive) => ["save", "--output", archive, image],
  podman: (image, archive) => ["save", "--output", archive, image],
  buildah: (image, archive) => ["push", image, `docker-archive:${archive}`],
};

export async function buildDockerfile(job: Job, source: ContextSource): Promise<Push> {
  const { build, work, folder, progress } = job;
  const [builder, save] = await chooseBuilder();
  const reference = referenceOf(build);
  const image = `localhost/keelson/${build.name}:${build.tag}`;
  const archive = join(work, "image.tar");
  const dockerfile = join(work, "Dockerfile");
  copyFileSync(source.dockerfile, dockerfile);
  // The copy of the context is filtered already. A builder prefers this file to the context's own.
  writeFileSync(`${dockerfile}.dockerignore`, "# Nothing is ignored.\n");

  const step = async (args: readonly string[]): Promise<void> => {
    const secretless = Object.entries(process.env).filter(([name]) => !name.startsWith("TF_VAR_"));
    const { child, finished } = start(builder, args, { env: { ...Object.fromEntries(secretless), TMPDIR: work } });
    const lines: string[] = [];
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        lines.push(line);
        if (/^(step \d|\[\d+\/\d+\] step|#\d+ \[)/i.test(line)) progress.update(`${build.name}: ${line}`);
      });
    }
    if ((await finished).status !== 0) {
      throw new UserError(`${builder} ${args[0]} failed for ${reference}:\n${lines.slice(-SHOWN_LINES).join("\n")}`);
    }
  };
  await step([
    "build",
    `--platform=linux/${build.architecture}`,
    `--file=${dockerfile}`,
    `--tag=${image}`,
    ...(source.target === undefined ? [] : [`--target=${source.target}`]),
    ...Object.entries(source.args).map(([name, value]) => `--build-arg=${name}=${value}`),
    folder,
  ]);
  await step(save(image, archive));
  return ["push", archive, reference];
}

/** Being installed is not enough: a `docker` client is often there without an engine. */
async function chooseBuilder() {
  const builders = Object.entries(SAVE);
  const wanted = process.env[BUILDER_VARIABLE];
  if (wanted) {
    const builder = builders.find(([name]) => name === wanted);
    if (!builder) throw new UserError(`${BUILDER_VARIABLE} is "${wanted}". Use docker, podman or buildah.`);
    return builder;
  }
  const reasons: string[] = [];
  for (const builder of builders) {
    const probe = await run(builder[0], ["info"]).catch(() => undefined);
    if (probe?.status === 0) return builder;
    reasons.push(`  ${builder[0]}: ${probe ? probe.stderr.trim().split("\n")[0] : "not installed"}`);
  }
  throw new UserError(`A Dockerfile needs docker, podman or buildah. Install or start one.\n${reasons.join("\n")}`);
}
