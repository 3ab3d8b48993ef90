import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { ImageSourceError } from "./image-builds";

const LIMIT_GIB = 4;
const LIMIT_FILES = 200_000;

/** What a deploy writes would change the hash on every run, and state does not belong in an image. */
const ALWAYS_IGNORED = [".git", ".keelson", ".terraform", "cdktf.out", "*.tfstate", "*.tfstate.*", ".*.tfstate.*"];

/** Of a file's mode only the executable bit counts, as in Git, so that every checkout gives the same image. */
export type ImageFile = { readonly path: string; readonly source: string } & (
  { readonly type: "folder" | "file" | "executable" } | { readonly type: "link"; readonly target: string }
);

interface Rule {
  readonly keeps: boolean;
  /** Matches a path and everything below it. */
  readonly pattern: RegExp;
  /** The pattern up to its first wildcard. */
  readonly prefix: string;
}

/** A `.dockerignore` line. Unlike in Git, a pattern starts at the top folder, and `!` reaches into an ignored folder. */
function parseRule(line: string): Rule {
  const keeps = line.startsWith("!");
  const glob = line
    .slice(keeps ? 1 : 0)
    .trim()
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
  const source = glob.replace(/\*\*\/|\*\*|\\.|\[[^\]]+\]|[^\w/]/g, (part) => {
    const wildcard = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" }[part];
    return wildcard ?? (part.length > 2 ? part : part.slice(-1).replace(/\W/, "\\$&"));
  });
  try {
    return { keeps, pattern: new RegExp(`^${source}(?:/|$)`, "s"), prefix: glob.replace(/[*?[\\].*/, "") };
  } catch {
    throw new ImageSourceError(`.dockerignore has the pattern "${line}", which is not valid. Mend its [range].`);
  }
}

/** The lines of the ignore file that Docker would use: the Dockerfile's own, or else the context's. */
export function dockerignoreOf(context: string, dockerfile: string): string[] {
  const file = [`${dockerfile}.dockerignore`, join(context, ".dockerignore")].find((path) => existsSync(path));
  if (file === undefined) return [];
  const text = new TextDecoder().decode(readFileSync(file));
  if (text.includes("\0")) throw new ImageSourceError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text
    .split(/\r\n?|\n/)
    .filter((line) => !line.startsWith("#") && line.trim() !== "")
    .map((line) => line.trim());
}

/** What is below `root` and not ignored, parents first. Links stay links. The folder `outdir` is never entered. */
export function listImageFiles(root: string, ignore: readonly string[], outdir: string): ImageFile[] {
  const rules = [...ALWAYS_IGNORED.map((name) => `**/${name}`), ...ignore].map(parseRule);
  const exceptions = rules.filter((rule) => rule.keeps).map((rule) => rule.prefix);
  const files: ImageFile[] = [];
  let bytes = 0;

  const visit = (path: string): void => {
    const source = join(root, path);
    const kept = rules.findLast((rule) => rule.pattern.test(path))?.keeps ?? true;
    const mayHoldKept = () => exceptions.some((prefix) => prefix.startsWith(`${path}/`) || path.startsWith(prefix));
    if (source === outdir || !(kept || mayHoldKept())) return;
    const stats = lstatSync(source);
    if (stats.isDirectory()) {
      const length = files.push({ path, source, type: "folder" });
      const names = readdirSync(source).toSorted();
      for (const name of names) visit(`${path}/${name}`);
      // The first deploy makes the folder for local state.
      const onlyState = names.length > 0 && names.every((name) => name.includes(".tfstate"));
      if ((!kept || onlyState) && files.length === length) files.pop();
    } else if (kept && stats.isSymbolicLink()) {
      files.push({ path, source, type: "link", target: readlinkSync(source) });
    } else if (kept && stats.isFile()) {
      files.push({ path, source, type: fileType(stats.mode) });
      bytes += stats.size;
    }
    if (bytes > LIMIT_GIB * 2 ** 30 || files.length > LIMIT_FILES) {
      throw new ImageSourceError(
        `${root} holds more than ${LIMIT_GIB} GiB or ${LIMIT_FILES} files. ` +
          "Name a smaller folder, or list what a Dockerfile does not need in .dockerignore.",
      );
    }
  };
  for (const name of readdirSync(root).toSorted()) visit(name);
  return files;
}

/** One file, or a folder with all that it holds, placed at `path`. */
export function listCopied(path: string, source: string, outdir: string): ImageFile[] {
  const stats = statSync(source);
  if (!stats.isDirectory()) return [{ path, source, type: fileType(stats.mode) }];
  const inside = listImageFiles(source, [], outdir).map((file) => ({ ...file, path: `${path}/${file.path}` }));
  return [{ path, source, type: "folder" }, ...inside];
}

function fileType(mode: number): "file" | "executable" {
  return (mode & 0o100) === 0 ? "file" : "executable";
}
