// Each page's ```ts blocks are joined, in order, into one program, which must type-check and synthesize.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { Project } from "../support/project";
import { run } from "../support/run";
import { REPOSITORY } from "../support/scratch";

const FILES = join(__dirname, "files");

/** For a page that makes no App of its own. They are globals, so that a page may still declare one of the names. */
const PREDEFINED = `
import { App } from "cdktf";
import { KubernetesStack, Namespace } from "keelson";

declare global {
  var app: App;
  var stack: KubernetesStack;
  var shop: Namespace;
}

export function predefine(): void {
  globalThis.app = new App();
  globalThis.stack = new KubernetesStack(app, "example", {
    cluster: {
      connection: { auth: { kind: "kubeconfig", context: "example" } },
      network: { cni: "cilium", apiServer: { addresses: ["192.0.2.1/32"] } },
      registry: { server: "registry.example.com/acme" },
    },
    backend: { kind: "local", directory: ".state" },
  });
  globalThis.shop = new Namespace(stack, "shop");
}
`;

/** Runs all pages in one process, which loads the bindings once, and prints each page's error. */
const RUNNER = `
const { App } = require("cdktf");
const { synth } = App.prototype;
const errors = {};
for (const name of process.argv.slice(2)) {
  let synthesized = false;
  App.prototype.synth = function () {
    synthesized = true;
    synth.call(this);
  };
  process.env.CDKTF_OUTDIR = "out-" + name;
  try {
    require("./predefined.js").predefine();
    require("./" + name + ".js");
    if (!synthesized) throw new Error("The page never calls app.synth().");
  } catch (error) {
    errors[name] = error.message;
  }
}
require("node:fs").writeFileSync("errors.json", JSON.stringify(errors));
`;

/** Everything outside the ts blocks becomes an empty line, so that the compiler's line numbers are the page's. */
function programOf(markdown: string): string {
  let fence: { marks: string; isCode: boolean } | undefined;
  const lines = markdown.split(/\r?\n/).map((line) => {
    const [, marks, language] = /^\s*(`{3,})(\S*)/.exec(line) ?? [];
    if (marks && !fence) fence = { marks, isCode: language === "ts" };
    else if (marks && fence && marks.length >= fence.marks.length) fence = undefined;
    else if (fence?.isCode) return line;
    return "";
  });
  const code = lines.join("\n");
  return code.trim() === "" ? "" : `${code}\n${/^app\.synth\(\)/m.test(code) ? "" : "app.synth();"}\nexport {};\n`;
}

const pages = ["README.md", ...readdirSync(join(REPOSITORY, "docs"), { recursive: true }).map((file) => `docs/${file}`)]
  .filter((path) => path.endsWith(".md") && !path.startsWith("docs/api/") && existsSync(join(REPOSITORY, path)))
  .map((path) => ({
    path,
    name: path.replace(/\.md$/, "").replaceAll("/", "-"),
    program: programOf(readFileSync(join(REPOSITORY, path), "utf8")),
  }))
  .filter(({ program }) => program !== "");

const broken = {
  mistyped: programOf("Text.\n\n```ts\nshop.name.toFixed();\n```\n\n```text\nnot code\n```"),
  refused: programOf('```ts\nimport { ConfigMap } from "keelson";\nnew ConfigMap(shop, "Bad_Name");\n```'),
};

let typeErrors: string[];
let synthErrors: Record<string, string>;

function errorsOf(name: string): string[] {
  const own = typeErrors.filter((error) => error.startsWith(`${name}.ts(`));
  return own.length > 0 ? own : [synthErrors[name] ?? []].flat();
}

beforeAll(async () => {
  const programs = { ...broken, ...Object.fromEntries(pages.map(({ name, program }) => [name, program])) };
  const { compilerOptions } = JSON.parse(readFileSync(join(REPOSITORY, "tsconfig.json"), "utf8"));
  const typeRoots = [join(REPOSITORY, "node_modules", "@types")];
  const overrides = { outDir: undefined, paths: undefined, declaration: false, noEmitOnError: false, typeRoots };
  const project = new Project({
    files: {
      "predefined.ts": PREDEFINED,
      ...Object.fromEntries(Object.entries(programs).map(([name, program]) => [`${name}.ts`, program])),
      "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, ...overrides }, include: ["*.ts"] }),
    },
  });
  cpSync(FILES, project.directory, { recursive: true });
  await project.program(RUNNER);
  const compiled = await project.run([project.path("node_modules", ".bin", "tsc"), "--pretty", "false"]);
  typeErrors = compiled.stdout.split(/\n(?! )/).filter(Boolean);
  const { stderr } = await run([process.execPath, "main.js", ...Object.keys(programs)], { cwd: project.directory });
  if (!existsSync(project.path("errors.json"))) throw new Error(stderr);
  synthErrors = JSON.parse(readFileSync(project.path("errors.json"), "utf8"));
});

test.each(pages)("the examples in $path compile and synthesize", ({ name }) => {
  expect(errorsOf(name)).toEqual([]);
});

test("a wrong example is caught, at its line of the page", () => {
  expect(errorsOf("mistyped")).toEqual([expect.stringMatching(/^mistyped\.ts\(4,.*toFixed/)]);
  expect(errorsOf("refused")).toEqual([expect.stringContaining('"Bad_Name" is not valid')]);
  expect(typeErrors.filter((error) => error.startsWith("predefined") || error.startsWith("error"))).toEqual([]);
});
