import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { TerraformStack } from "cdktf";
import type { IConstruct } from "constructs";
import { stableName } from "./address";
import { InputError } from "./errors";
import { listFiles, reading } from "./files";
import { projectPath } from "./paths";
import { oncePer } from "./per-app";

const ASSET_FOLDER = "keelson-assets";
const LIMIT_MIB = 512;

export interface AssetFile {
  /** Inside the asset, with `/`. */
  readonly path: string;
  readonly content: string | Uint8Array;
  readonly executable?: boolean;
}

/** A folder that travels inside the stack's folder, and so reaches a remote run. */
export interface Asset {
  /** Relative to the stack's folder. It holds the hash, so any change is a diff. */
  readonly path: string;
  /** Of names and contents. cdktf's own asset hash misses a renamed file. */
  readonly hash: string;
}

const assetsOf = oncePer((_stack: TerraformStack) => new Map<string, readonly AssetFile[]>());

export function addAsset(scope: IConstruct, name: readonly string[], files: readonly AssetFile[]): Asset {
  const digest = createHash("sha256");
  for (const { path, content, executable = false } of files) {
    digest.update(JSON.stringify([path, Buffer.byteLength(content), executable])).update(content);
  }
  const hash = digest.digest("hex").slice(0, 16);
  const path = `./${ASSET_FOLDER}/${stableName(name)}/${hash}`;
  assetsOf(TerraformStack.of(scope)).set(path, files);
  return { path, hash };
}

/** The files of a user's folder, for {@link addAsset}. `prop` names it in errors. */
export function readFolder(
  scope: IConstruct,
  prop: string,
  folder: string,
  skip?: (path: string) => boolean,
): AssetFile[] {
  const root = projectPath(scope, folder);
  const subject = `${prop} "${folder}"`;
  return reading(subject, () => {
    const files = listFiles(root, skip).map((path) => ({ path, stats: statSync(join(root, path)) }));
    if (files.reduce((sum, { stats }) => sum + stats.size, 0) > LIMIT_MIB * 2 ** 20) {
      throw new InputError(`${subject} holds more than ${LIMIT_MIB} MiB. Name a folder with only what is needed.`);
    }
    return files
      .filter(({ stats }) => stats.isFile())
      .map(({ path, stats }) => ({
        path,
        content: readFileSync(join(root, path)),
        executable: (stats.mode & 0o100) !== 0,
      }));
  });
}

export function writeAssets(stack: TerraformStack, folder: string): void {
  rmSync(join(folder, ASSET_FOLDER), { recursive: true, force: true });
  for (const [asset, files] of assetsOf(stack)) {
    for (const { path, content, executable } of files) {
      const target = join(folder, asset, path);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content, { mode: executable ? 0o755 : 0o644 });
    }
  }
}
