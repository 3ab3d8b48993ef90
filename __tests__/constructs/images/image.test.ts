import { chmodSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { type Cluster, KubernetesStack, SecretValue } from "keelson";
import type { ImageSource } from "../../../constructs/images";
import { resolveImage } from "../../../constructs/images/image";
import { checked } from "../../../constructs/terraform/errors";
import { dockerignoreOf, listImageFiles } from "../../../constructs/terraform/formats/image-files";
import type { StackFile } from "../../../constructs/terraform/formats/stack-file";
import { Project } from "../../support/project";
import { REPOSITORY } from "../../support/scratch";

const CLUSTER: Cluster = {
  connection: { auth: { kind: "kubeconfig", path: "~/.kube/config", context: "dev" } },
  network: { cni: "calico" },
  registry: { server: "registry.test/acme" },
};

function reference(project: Project, source: ImageSource, cluster: Partial<Cluster> = {}): string | undefined {
  return project.synth((app) => {
    const backend = { kind: "local", directory: ".state" } as const;
    const stack = new KubernetesStack(app, "shop", { cluster: { ...CLUSTER, ...cluster }, backend });
    return checked(stack, () => resolveImage(stack, source, "web").reference);
  });
}

const CONTEXT = {
  "web/Dockerfile": "FROM scratch\nCOPY . /\n",
  "web/.dockerignore": "*.log\n",
  "web/run.sh": "echo",
  "web/debug.log": "1",
};

const PROGRAM = {
  "tsconfig.json": '\uFEFF{ // a comment\r\n "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } }, }',
  "package.json": JSON.stringify({ imports: { "#private": "./lib/private.ts" } }),
  "api/main.ts": `
    import { a } from "./plain";
    import "./suffixed.js";
    export * from '@lib/aliased';
    import "#private";
    import data from "./data.json";
    import "node:http";
    import { feature } from "package/feature";
    const lazy = () => import(/* a comment */ "./folder");
    const words = (name) => require("./locale/" + name + ".json");`,
  "api/plain.ts": 'import "./main"; import "../lib/deep";',
  "api/suffixed.ts": "",
  "api/data.json": "{}",
  "api/folder/index.ts": "",
  "api/locale/en.json": "{}",
  "api/unused.ts": "",
  "lib/deep.ts": "",
  "lib/aliased.ts": "",
  "lib/private.ts": "",
  "node_modules/package/package.json": JSON.stringify({ exports: { "./feature": { import: "./a.mjs" } } }),
  "node_modules/package/a.mjs": 'import "inner";',
  "node_modules/package/unused.js": "",
  "node_modules/inner/index.js": "",
};

describe("the tag of a Dockerfile image", () => {
  const before = reference(new Project({ files: CONTEXT }), { context: "web" });
  const after = (change: (project: Project) => void) => {
    const project = new Project({ files: CONTEXT });
    change(project);
    return reference(project, { context: "web" });
  };

  test("is a hash, below the cluster's registry", () => {
    expect(before).toMatch(/^registry\.test\/acme\/web:[0-9a-f]{20}$/);
  });

  test.each<[string, (project: Project) => void]>([
    ["a file's content", (project) => project.write({ "web/run.sh": "ohce" })],
    ["a file's name", (project) => renameSync(project.path("web/run.sh"), project.path("web/start.sh"))],
    ["the executable bit", (project) => chmodSync(project.path("web/run.sh"), 0o755)],
    ["a link, even a broken one", (project) => symlinkSync("nowhere", project.path("web/link"))],
    ["the Dockerfile", (project) => project.write({ "web/Dockerfile": "FROM scratch\n" })],
  ])("changes with %s", (_, change) => {
    expect(after(change)).not.toBe(before);
  });

  test.each<[string, (project: Project) => void]>([
    ["an ignored file", (project) => rmSync(project.path("web/debug.log"))],
    ["a file's time", (project) => utimesSync(project.path("web/run.sh"), 1, 1)],
    ["the umask", (project) => chmodSync(project.path("web/run.sh"), 0o600)],
    ["Git's files or state", (project) => project.write({ "web/.git/HEAD": "x", "web/a.tfstate": "{}" })],
  ])("does not change with %s", (_, change) => {
    expect(after(change)).toBe(before);
  });

  test("changes with the arguments, the stage and the architecture", () => {
    const project = new Project({ files: CONTEXT });
    const references = [
      before,
      reference(project, { context: { path: "web", args: { A: "1" } } }),
      reference(project, { context: { path: "web", target: "slim" } }),
      reference(project, { context: "web" }, { architecture: "arm64" }),
    ];
    expect(new Set(references).size).toBe(4);
  });

  test("survives a synth and a deploy when the context is the whole project", () => {
    const project = new Project({ files: { Dockerfile: "FROM scratch\n" } });
    const first = reference(project, { context: "." });
    project.write({ ".state/shop.tfstate": "{}", ".state/.shop.tfstate.lock.info": "{}" });
    expect(reference(project, { context: "." })).toBe(first);
  });
});

describe(".dockerignore", () => {
  const names = ["a.md", "README.md", "docs/b.md", "docs/keep/c.txt", "c++/x (1).o", "temp1", "constructor"];
  const kept = (ignore: string | Uint8Array, file = ".dockerignore") => {
    const project = new Project({ files: Object.fromEntries(names.map((name) => [`web/${name}`, ""])) });
    project.write({ "web/.dockerignore": "*", [`web/${file}`]: ignore });
    const rules = dockerignoreOf(project.path("web"), project.path("web/Dockerfile"));
    const files = listImageFiles(project.path("web"), rules, "").map(({ path }) => path);
    return names.filter((name) => files.includes(name));
  };
  const without = (...dropped: string[]) => names.filter((name) => !dropped.includes(name));

  test.each([
    ["*.md", without("a.md", "README.md")],
    ["**/*.md\n!README.md", without("a.md", "docs/b.md")],
    ["/docs/\n!docs/keep", without("docs/b.md")],
    ["*\n!**/*.txt", ["docs/keep/c.txt"]],
    ["./temp?\nreadme.md\n# a.md", without("temp1")],
    ["c++/x (1).[a-z]\nconstructor", without("c++/x (1).o", "constructor")],
    ["\uFEFFa.md\r\n\r\n  temp1  \r\n", without("a.md", "temp1")],
  ])("%j is read as Docker reads it", (ignore, expected) => {
    expect(kept(ignore)).toEqual(expected);
  });

  test("beside the Dockerfile wins over that of the context", () => {
    expect(kept("a.md", "Dockerfile.dockerignore")).toEqual(without("a.md"));
  });

  test("in UTF-16 is refused, because it would ignore nothing", () => {
    expect(() => kept(Buffer.from("\uFEFFa.md\n", "utf16le"))).toThrow("Save it as UTF-8");
  });
});

describe("the tag of a program's image", () => {
  const source = { main: "api/main.ts" };
  const before = reference(new Project({ files: PROGRAM }), source);
  const afterEditing = (file: string) => {
    const files: Record<string, string> = { ...PROGRAM };
    return reference(new Project({ files: { ...files, [file]: `${files[file]} ` } }), source);
  };

  test.each(Object.keys(PROGRAM).filter((file) => !/unused|package\.json|tsconfig/.test(file)))(
    "changes with %s, which it imports",
    (file) => {
      expect(afterEditing(file)).not.toBe(before);
    },
  );

  test.each(["api/unused.ts", "node_modules/package/unused.js", "package.json"])("does not change with %s", (file) => {
    expect(afterEditing(file)).toBe(before);
  });

  test("changes with the base image and the copied files", () => {
    const project = new Project({ files: PROGRAM });
    const withFiles = { main: { path: source.main, files: { public: "lib" } } };
    const references = [before, reference(project, { main: { path: source.main, base: "node:22" } })];
    references.push(reference(project, withFiles));
    project.write({ "lib/page.html": "" });
    expect(new Set([...references, reference(project, withFiles)]).size).toBe(4);
  });
});

describe("a stack with a built image", () => {
  test("is the same bytes from any folder", () => {
    const [first, second] = [new Project({ files: PROGRAM }), new Project({ files: PROGRAM })].map((project) => {
      symlinkSync(REPOSITORY, project.path("node_modules/keelson"));
      reference(project, { main: "api/main.ts" });
      return [project.stack("shop").json(), project.stack("shop").json("keelson.json")];
    });
    expect(first).toEqual(second);
    expect(JSON.stringify(first)).toContain('"../../../node_modules/keelson/dist/cli/main.js"');
  });

  test("runs no command on a Terraform Cloud worker, and lists the image once for `keelson images`", () => {
    const project = new Project({ files: CONTEXT });
    const images = project.synth((app) => {
      const auth = { kind: "token", token: SecretValue.variable("token") } as const;
      const stack = new KubernetesStack(app, "shop", {
        cluster: { ...CLUSTER, connection: { endpoint: "https://cluster.test", auth } },
        backend: { kind: "cloud", organization: "acme", remoteRuns: true },
      });
      return [1, 2].map(() => resolveImage(stack, { context: "web" }, "web"));
    });
    expect(images[0]?.dependsOn).toEqual([]);
    expect(JSON.stringify(project.stack("shop").json())).not.toContain("local-exec");
    expect(project.stack("shop").json<StackFile>("keelson.json").images).toHaveLength(1);
  });

  test.each<[string, unknown, Partial<Cluster>, RegExp]>([
    ["no registry", { context: "web" }, { registry: undefined }, /"dev" has no registry/],
    ["a URL as the registry", { context: "web" }, { registry: { server: "https://registry.test" } }, /no scheme/],
    ["a registry with no host", { context: "web" }, { registry: { server: "acme" } }, /Use a host/],
    ["two sources", { image: "a", context: "web" }, {}, /has image and context/],
    ["no source", {}, {}, /has no image/],
    ["a missing folder", { context: "wbe" }, {}, /context "wbe" cannot be read/],
    ["a missing Dockerfile", { context: { path: "web", dockerfile: "Other" } }, {}, /cannot be read.*Other/],
    ["a folder as the program", { main: "web" }, {}, /not a file/],
    ["an upper-case name", { context: { path: "web", name: "Web" } }, {}, /name "Web" is not valid/],
    ["a file outside /app", { main: { path: "web/run.sh", files: { "../etc": "web" } } }, {}, /below \/app/],
  ])("is refused for %s", (_, source, cluster, message) => {
    expect(() => reference(new Project({ files: CONTEXT }), source as ImageSource, cluster)).toThrow(message);
  });
});
