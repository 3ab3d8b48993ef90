// Synth may not start esbuild, which is a subprocess, so it finds a program's files by itself. It errs towards too
// many, which costs only a needless build; the command checks that esbuild read no file that is missing here.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join, resolve, sep } from "node:path";
import { CachedInputFileSystem, create } from "enhanced-resolve";
import { createPathsMatcher, getTsconfig } from "get-tsconfig";
import { ImageSourceError } from "./image-builds";
import { listImageFiles } from "./image-files";

const CODE = /\.[cm]?[jt]sx?$/;
const EXTENSIONS = [".tsx", ".ts", ".jsx", ".js", ".json"];
/** Spaces and comments. The bound keeps the search linear in text that only looks like a comment. */
const GAP = String.raw`(?:\s|/\*(?:[^*]|\*(?!/)){0,500}\*/|//[^\n]{0,500}\n){0,200}`;
/** Every string that follows `from`, `import` or `require`, and whether it is only the start of a computed path. */
const IMPORT = new RegExp(
  String.raw`\b(?:from|import|require)(?=${GAP}(?:\(${GAP})?["'\x60]([^"'\x60\n]{1,500}?)(?:(\$\{|["'\x60]\s*\+)|["'\x60]))`,
  "g",
);

export interface Program {
  /** Real paths of every file that the bundle can hold. */
  readonly files: ReadonlySet<string>;
  /** Of their names, contents and imports, and the settings that change how they compile; not of where they lie. */
  readonly hash: string;
}

/** Follows the imports of `entry`, into packages too. */
export function traceProgram(entry: string, external: readonly string[], outdir: string): Program {
  const project = new ImportResolver();
  const digest = createHash("sha256");
  const order = new Map([[fs.realpathSync(entry), 0]]);
  // A Map's iterator also visits what is added on the way.
  for (const file of order.keys()) {
    const content = fs.readFileSync(file);
    const imported = new Set<string>();
    for (const [, specifier = "", computed] of CODE.test(file) ? content.toString().matchAll(IMPORT) : []) {
      if (isBuiltin(specifier) || external.some((name) => `${specifier}/`.startsWith(`${name}/`))) continue;
      const targets = computed ? startingWith(file, specifier, outdir) : project.resolve(file, specifier);
      for (const target of targets) imported.add(target);
    }
    for (const target of imported) if (!order.has(target)) order.set(target, order.size);
    const edges = [...imported].map((target) => order.get(target));
    digest.update(JSON.stringify([basename(file), content.length, edges, project.settingsOf(file)])).update(content);
  }
  return { files: new Set(order.keys()), hash: digest.digest("hex") };
}

/** For an import such as `"./locale/" + name`, esbuild bundles every file that the path could name. */
function startingWith(importer: string, start: string, outdir: string): string[] {
  if (!/^\.\.?\//.test(start)) return [];
  const cut = start.lastIndexOf("/") + 1;
  const folder = resolve(dirname(importer), start.slice(0, cut));
  if (!fs.existsSync(folder)) return [];
  return listImageFiles(folder, ["**/node_modules"], outdir)
    .filter(({ type, path }) => type !== "folder" && type !== "link" && path.startsWith(start.slice(cut)))
    .map(({ source }) => fs.realpathSync(source));
}

/** Resolves as esbuild does for Node.js. It cannot tell `import` from `require`, so it gives the result of both. */
class ImportResolver {
  private readonly tsconfigFiles = new Map<string, unknown>();
  private readonly moduleTypes = new Map<string, string>();
  private readonly fileSystem = new CachedInputFileSystem(fs, Infinity);
  private readonly resolvers = ["import", "require"].map((kind) =>
    create.sync({
      fileSystem: this.fileSystem,
      conditionNames: ["node", "module", kind],
      mainFields: ["main", "module"],
      extensions: EXTENSIONS,
      extensionAlias: {
        ".js": [".js", ".ts", ".tsx"],
        ".jsx": [".jsx", ".tsx"],
        ".mjs": [".mjs", ".mts"],
        ".cjs": [".cjs", ".cts"],
      },
    }),
  );

  resolve(importer: string, specifier: string): string[] {
    const tsconfig = specifier.startsWith(".") ? null : this.tsconfigOf(importer);
    const aliases = (tsconfig && createPathsMatcher(tsconfig)?.(specifier)) ?? [];
    // In a package, esbuild prefers x.js to an x.ts beside it.
    const requests = [...aliases, specifier, ...(specifier.startsWith(".") ? [`${specifier}.js`] : [])];
    return requests.flatMap((request) =>
      this.resolvers.flatMap((resolver) => {
        try {
          return resolver(dirname(importer), request) || [];
        } catch {
          // Text that only looks like an import, or an optional one. esbuild reports those that matter.
          return [];
        }
      }),
    );
  }

  settingsOf(file: string): unknown {
    const options = this.tsconfigOf(file)?.config.compilerOptions;
    return [this.moduleType(dirname(file)), options && Object.entries(options).filter(changesOutput).toSorted()];
  }

  private tsconfigOf(file: string) {
    if (file.includes(`${sep}node_modules${sep}`)) return null;
    try {
      return getTsconfig(dirname(file), "tsconfig.json", this.tsconfigFiles);
    } catch (error) {
      throw new ImageSourceError(`The tsconfig.json of ${file} cannot be used: ${(error as Error).message}`);
    }
  }

  private moduleType(folder: string): string {
    let type = this.moduleTypes.get(folder);
    if (type === undefined) {
      const manifest = join(folder, "package.json");
      if (fs.existsSync(manifest)) type = String(/"type"\s*:\s*"module"/.test(fs.readFileSync(manifest, "utf8")));
      else type = folder === dirname(folder) ? "false" : this.moduleType(dirname(folder));
      this.moduleTypes.set(folder, type);
    }
    return type;
  }
}

/** The compiler options that esbuild reads, less those for resolving, whose effect the imports show. */
function changesOutput([option]: [string, unknown]): boolean {
  return /^(jsx.*|target|(alwaysS|s)trict|experimentalDecorators|useDefineForClassFields|verbatimModuleSyntax)$/.test(
    option,
  );
}
