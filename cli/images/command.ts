import { type Command, Option } from "commander";
import type { ImagesOptions } from "./images";

export function imagesCommand(program: Command): void {
  program
    .command("images")
    .description("build and push the images that the stacks refer to")
    .argument("[stacks...]", "stack names or globs (default: all)")
    .option("--check", "build nothing, and exit with 2 if an image is missing from its registry")
    .option("--json", "print the result as JSON")
    .option("--skip-synth", "use the stacks that were last synthesized")
    .addOption(new Option("--for-deploy <reference>").hideHelp())
    .addHelpText(
      "after",
      "\nSet KEELSON_IMAGE_BUILDER to docker, podman or buildah to choose what builds a Dockerfile.",
    )
    .action(async (stacks: string[], options: ImagesOptions & { forDeploy?: string }) => {
      const { pushForDeploy, pushImages } = require("./images") as typeof import("./images");
      if (options.forDeploy === undefined) process.exitCode = await pushImages(stacks, options);
      else await pushForDeploy();
    });
}
