import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const REPOSITORY = dirname(require.resolve("keelson/package.json"));

/** The folder of this Jest run. When the run ends, every sandbox in it is stopped and it is deleted. */
export function runDirectory(): string {
  const directory = process.env.KEELSON_TEST_RUN;
  if (!directory) throw new Error("KEELSON_TEST_RUN is unset: run the tests with the project's jest.config.js.");
  return directory;
}

/** A new folder with these files, deleted when the run ends. */
export function scratchDirectory(label = "scratch", files: Readonly<Record<string, string>> = {}): string {
  const directory = mkdtempSync(join(runDirectory(), `${label}-`));
  writeFiles(directory, files);
  return directory;
}

export function writeFiles(directory: string, files: Readonly<Record<string, string | Uint8Array>>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
}
