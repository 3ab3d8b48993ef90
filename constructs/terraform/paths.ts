import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { App, TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { perApp } from "./per-app";

const projectFolder = perApp((app) => {
  const given: unknown = app.node.tryGetContext("cdktfJsonPath");
  if (typeof given === "string") return realpathSync(dirname(resolve(given)));
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "cdktf.json"))) return folder;
  }
  return process.cwd();
});

/** Where synth finds a user's path: relative ones start at the folder of cdktf.json. */
export function projectPath(scope: IConstruct, path: string): string {
  return resolve(projectFolder(scope), path);
}

export function outputFolder(scope: IConstruct): string {
  return realpathSync(App.of(scope).outdir);
}

/** The folder in which Terraform runs. */
export function stackFolder(scope: IConstruct): string {
  return join(outputFolder(scope), "stacks", TerraformStack.of(scope).node.id);
}

/** How Terraform finds a user's path. A relative one stays relative, so that the output is the same in any checkout. */
export function pathFromStack(scope: IConstruct, path: string): string {
  if (isAbsolute(path) || path.startsWith("~/")) return path;
  return relative(stackFolder(scope), projectPath(scope, path)).split(sep).join("/");
}

/** A file or folder in Keelson's own `assets/`, whether this code runs from its source or from dist/. */
export function shippedPath(...segments: string[]): string {
  return join(dirname(require.resolve("keelson/package.json")), "assets", ...segments);
}
