import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { BuildFailure, Message, OutputFile } from "esbuild";
import type { ProgramSource } from "../../constructs/terraform/formats/image-builds";
import { UserError } from "../shared/errors";

/** A container's first process ignores a signal that it has no handler for, and would hold up every rollout. */
const STOP_ON_SIGTERM =
  'process.prependOnceListener("SIGTERM", () => process.listenerCount("SIGTERM") || process.exit(143));';

/** What CommonJS packages expect to find, in a bundle that is an ES module. */
const COMMONJS_NAMES =
  'import { createRequire as __keelsonRequire } from "node:module"; ' +
  "globalThis.require = __keelsonRequire(import.meta.url); " +
  'globalThis.__filename = "/app/main.mjs"; globalThis.__dirname = "/app";';

const FORMATS = {
  // A banner would displace "use strict".
  cjs: { outfile: "main.cjs", footer: { js: STOP_ON_SIGTERM } },
  // A footer would wait for a top-level await.
  esm: { outfile: "main.mjs", banner: { js: `${COMMONJS_NAMES} ${STOP_ON_SIGTERM}` } },
};

export interface Bundle {
  readonly entry: string;
  readonly files: readonly OutputFile[];
}

/** CommonJS, unless the program uses what only an ES module has. `hashed` is every file that the tag covers. */
export async function bundle(source: ProgramSource, hashed: ReadonlySet<string>): Promise<Bundle> {
  const esbuild = require("esbuild") as typeof import("esbuild");
  const entryPoint = realpathSync(source.path);
  const folder = dirname(entryPoint);
  const build = async (format: keyof typeof FORMATS): Promise<Bundle> => {
    const { outputFiles, metafile } = await esbuild.build({
      absWorkingDir: folder,
      entryPoints: [entryPoint],
      ...FORMATS[format],
      bundle: true,
      platform: "node",
      target: "node20",
      format,
      external: [...source.external],
      keepNames: true,
      sourcemap: "linked",
      sourcesContent: false,
      metafile: true,
      write: false,
      logLevel: "silent",
      logOverride: { "empty-import-meta": "error" },
    });
    const unhashed = Object.keys(metafile.inputs)
      .map((input) => resolve(folder, input))
      .find((input) => existsSync(input) && !hashed.has(realpathSync(input)));
    if (unhashed) {
      throw new UserError(
        `${entryPoint} loads ${unhashed} in a way that synth cannot follow, so a change to it would not rebuild the ` +
          "image. Import it by a plain string, or build the program from a Dockerfile.",
      );
    }
    return { entry: FORMATS[format].outfile, files: outputFiles };
  };

  try {
    return await build("cjs").catch((error: unknown) => {
      if (errorsOf(error).some(({ text }) => /top-level await|import\.meta/i.test(text))) return build("esm");
      throw error;
    });
  } catch (error) {
    const errors = errorsOf(error);
    if (errors.length === 0) throw error;
    const lines = await esbuild.formatMessages(errors, { kind: "error" });
    const native = errors.some(({ text }) => text.includes('".node"'))
      ? "A native add-on cannot be bundled. Name its package in main.external, or use a Dockerfile."
      : "";
    throw new UserError(`Cannot bundle ${entryPoint}:\n${lines.join("")}${native}`.trim());
  }
}

function errorsOf(error: unknown): Message[] {
  return (error as Partial<BuildFailure>).errors ?? [];
}
