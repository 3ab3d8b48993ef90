import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { builtCommand } from "../support/project";
import { run } from "../support/run";
import { scratchDirectory } from "../support/scratch";

/** Records its calls, and lays out a prefix as conda does. The real tool has installed what the other tests run. */
const CONDA = `#!/bin/sh
echo "$1" >> calls
prefix=$4; shift 7
/bin/mkdir -p "$prefix/bin" "$prefix/conda-meta" "$prefix/plugins/registry.terraform.io/hashicorp/helm/3.1.1/linux_amd64"
for pin; do : > "$prefix/conda-meta/\${pin%=*}-\${pin#*=}-build_0.json"; done
[ ! -e fail-once ] || { /bin/rm fail-once; exit 1; }
`;

async function setUp(files: Record<string, string> = {}) {
  const cwd = scratchDirectory("toolchain", {
    "one.yml": "dependencies: [etcd=3.4.16]",
    "two.yml": "dependencies: [crane=0.21.6]",
    ...files,
  });
  writeFileSync(join(cwd, "mamba"), CONDA, { mode: 0o755 });
  const sandbox = join(dirname(await builtCommand()), "sandbox");
  const install = (...environmentFiles: string[]) => {
    const script = `const toolchain = new (require(${JSON.stringify(`${sandbox}/toolchain`)}).Toolchain)(".");
      const { withProviderMirror } = require(${JSON.stringify(`${sandbox}/provider-mirror`)});
      toolchain.install(process.argv.slice(1)).then(() => {
        const { PATH, TF_CLI_CONFIG_FILE, TF_TOKEN_tfe__1_example_com } = withProviderMirror(toolchain, process.cwd());
        console.log(JSON.stringify({ PATH, TF_CLI_CONFIG_FILE, token: TF_TOKEN_tfe__1_example_com }));
      });`;
    const env = { PATH: cwd, HOME: cwd, KEELSON_TOOLCHAIN: undefined };
    return run([process.execPath, "-e", script, ...environmentFiles], { cwd, env });
  };
  return { cwd, install, calls: () => readFileSync(join(cwd, "calls"), "utf8").trim().split("\n") };
}

test("the toolchain is installed once, and added to only when a package is missing", async () => {
  const { install, calls } = await setUp();
  await Promise.all([install("one.yml"), install("one.yml")]);
  expect((await install("one.yml", "two.yml")).stderr).toMatch(/Installing into .*: crane=0.21.6\n/);
  expect((await install("one.yml")).stderr).toBe("");
  expect(calls()).toEqual(["create", "install"]);
});

test("an install that failed half way is never taken for a whole one", async () => {
  const { install, calls } = await setUp({ "fail-once": "" });
  expect((await install("one.yml")).stderr).toContain("could not install the toolchain");
  expect((await install("one.yml")).status).toBe(0);
  expect(calls()).toEqual(["create", "create"]);
});

test("the mirror serves both tools, leaves other providers to their registry, and keeps a saved login", async () => {
  const login = JSON.stringify({ credentials: { "tfe-1.example.com": { token: "saved" } } });
  const { cwd, install } = await setUp({ ".terraform.d/credentials.tfrc.json": login });
  const env = JSON.parse((await install("one.yml")).stdout);
  expect(env).toMatchObject({ PATH: `${cwd}/.keelson/toolchain/bin:${cwd}`, token: "saved" });
  expect(readFileSync(env.TF_CLI_CONFIG_FILE, "utf8")).toMatch(/direct \{\s+exclude = .*opentofu.org\/hashicorp\/helm/);
  expect(existsSync(join(cwd, "providers/registry.opentofu.org/hashicorp/helm/3.1.1/linux_amd64"))).toBe(true);
});
