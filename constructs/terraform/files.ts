import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "./errors";

/** Turns a failure to read a user's file into an error that names the prop. */
export function reading<T>(prop: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw new InputError(`${prop} cannot be read (${message}). A relative path starts at the folder of cdktf.json.`);
  }
}

export function readUserFile(prop: string, path: string, limitBytes: number): Buffer {
  return reading(prop, () => {
    const { size } = statSync(path);
    if (size > limitBytes) {
      throw new InputError(`${prop} has ${size} bytes, and the limit is ${limitBytes}. Use a smaller file.`);
    }
    return readFileSync(path);
  });
}

/** The files below `folder`, as sorted paths with `/`. Links are followed. `skip` sees files and folders. */
export function listFiles(folder: string, skip: (path: string) => boolean = () => false, prefix = ""): string[] {
  return readdirSync(join(folder, prefix))
    .toSorted()
    .map((name) => prefix + name)
    .filter((path) => !skip(path))
    .flatMap((path) => (statSync(join(folder, path)).isDirectory() ? listFiles(folder, skip, `${path}/`) : [path]));
}
