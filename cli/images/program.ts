import { chmodSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type ProgramSource, referenceOf } from "../../constructs/terraform/formats/image-builds";
import { UserError } from "../shared/errors";
import { bundle } from "./bundle";
import type { Job, Push } from "./job";

const APP = "app";
/** A number, because Kubernetes cannot tell that a name is not root. It is `node` in the official images. */
const USER = "1000:1000";

interface ImageConfig {
  readonly os?: string;
  readonly architecture?: string;
  readonly config?: { readonly Entrypoint?: readonly string[] | null; readonly Env?: readonly string[] | null };
}

/** Bundles the program into one layer, which crane adds to the base image with no daemon. */
export async function buildProgram(job: Job, source: ProgramSource, modules: ReadonlySet<string>): Promise<Push> {
  const { build, work, folder, registry } = job;
  const platform = `linux/${build.architecture}`;
  const { entry, files } = await bundle(source, modules);
  for (const { path, contents } of files) {
    writeFileSync(join(folder, basename(path)), contents);
    chmodSync(join(folder, basename(path)), 0o644);
  }

  const root = join(work, "root");
  const layer = join(work, "layer.tar");
  mkdirSync(root);
  renameSync(folder, join(root, APP));
  const tar = require("tar") as typeof import("tar");
  await tar.create({ file: layer, cwd: root, portable: true, noMtime: true }, [APP]);

  const read = ["config", `--platform=${platform}`, source.base];
  const base = JSON.parse(await registry.crane(`read the base image ${source.base}`, read)) as ImageConfig;
  // crane applies --platform only where there is a choice.
  if (`${base.os}/${base.architecture}` !== platform) {
    throw new UserError(
      `The base image ${source.base} is for ${base.os}/${base.architecture}, and the cluster runs ${platform}. ` +
        "Give main.base an image for that platform.",
    );
  }
  // A distroless image has Node.js as its entry point and not on its path.
  const node = base.config?.Entrypoint?.find((word) => word.endsWith("/node")) ?? "node";
  return [
    "mutate",
    source.base,
    `--platform=${platform}`,
    `--append=${layer}`,
    // This also clears the base image's command.
    `--entrypoint=${node},--enable-source-maps,/${APP}/${entry}`,
    `--workdir=/${APP}`,
    `--user=${USER}`,
    ...(base.config?.Env?.some((pair) => pair.startsWith("NODE_ENV=")) ? [] : ["--env=NODE_ENV=production"]),
    `--tag=${referenceOf(build)}`,
  ];
}
