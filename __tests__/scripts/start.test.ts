import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { stopSandbox } from "../../cli/sandbox/sandbox";
import { findProgram, Toolchain } from "../../cli/sandbox/toolchain";
import { ClusterClient } from "../support/control-plane";
import { freshCheckout } from "../support/fixtures";
import { describeWith, needs } from "../support/requirements";
import { eventually, run, succeeded } from "../support/run";
import { REPOSITORY, scratchDirectory, writeFiles } from "../support/scratch";

const toolchain = new Toolchain(REPOSITORY);

/** A machine with no conda, whose PATH has only Node, a shell and these programs. */
function machineWith(...programs: string[]): NodeJS.ProcessEnv {
  const bin = scratchDirectory("bin");
  for (const name of ["node", "npm", "sh", ...programs]) symlinkSync(findProgram(name) ?? name, join(bin, name));
  return { PATH: bin, KEELSON_TOOLCHAIN: undefined, MAMBA_EXE: undefined, CONDA_EXE: undefined };
}

const requirements = [needs.that(toolchain.exists, "there is no toolchain"), needs.programs("tofu", "npm", "git")];

describeWith(requirements, "a fresh checkout", () => {
  let cwd: string;
  let sandbox: string;
  let cluster: ClusterClient;

  /** As on a user's machine, the scripts must find the tools and the providers themselves. */
  const pinned = () => ({ ...machineWith(), KEELSON_TOOLCHAIN: toolchain.prefix, TF_CLI_CONFIG_FILE: "/missing" });
  const npm = (args: string[], env: NodeJS.ProcessEnv = pinned()) => run(["npm", "--silent", ...args], { cwd, env });

  beforeAll(async () => {
    cwd = await freshCheckout();
    symlinkSync(join(REPOSITORY, "node_modules"), join(cwd, "node_modules"));
    sandbox = join(cwd, ".keelson", "sandbox");
    cluster = new ClusterClient(join(sandbox, "kubeconfig"), "keelson-sandbox");
  });

  afterAll(() => stopSandbox(sandbox));

  test("with no conda, `npm start` synthesizes and says what to install", async () => {
    expect(await npm(["start"], machineWith())).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/without terraform, etcd[^]*Install micromamba[^]*--context NAME/),
    });
    expect(existsSync(join(cwd, "cdktf.out/stacks/local-shop/cdk.tf.json"))).toBe(true);
  });

  test("`npm start` deploys the shop, whose pods the restricted level admits", async () => {
    const { stdout } = succeeded(await npm(["start"]), "npm start");
    expect(stdout).toMatch(/Deployment +shop\/api, shop\/web[^]*no pods run[^]*Try next/);
    expect((await cluster.get("namespace", "shop")).metadata.labels).toMatchObject({
      "pod-security.kubernetes.io/enforce": "restricted",
    });
    // Admission judges a pod when its controller creates it.
    await eventually(async () => expect(await cluster.list("pods", "shop")).toHaveLength(3));
    for (const { spec } of await cluster.list("pods", "shop")) {
      expect(spec).toMatchObject({
        automountServiceAccountToken: false,
        containers: [{ securityContext: { readOnlyRootFilesystem: true } }],
      });
    }
  });

  test("`npm run diff` shows an edit, and nothing else", async () => {
    const shop = readFileSync(join(cwd, "stacks/shop.ts"), "utf8");
    writeFiles(cwd, { "stacks/shop.ts": shop.replace('PGUSER: "api"', 'PGUSER: "edited"') });
    const { stdout } = succeeded(await npm(["run", "diff"]), "npm run diff");
    expect(stdout).toMatch(/"edited"[^]*0 to add, 1 to change, 0 to destroy/);
  });

  test("`npm run destroy` names the data, and deletes it only with --release-data", async () => {
    expect(
      await npm(["run", "destroy", "--", "--auto-approve"], { ...pinned(), KEELSON_RELEASE_DATA: "all" }),
    ).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Nothing was destroyed[^]*Secret\/shop\/db-admin[^]*--release-data/),
    });
    expect(await cluster.exists("deployment", "web", "shop")).toBe(true);

    succeeded(await npm(["run", "destroy", "--", "--auto-approve", "--release-data"]), "npm run destroy");
    expect(await cluster.exists("namespace", "shop")).toBe(false);
    const synthesized = readFileSync(join(cwd, "cdktf.out/stacks/local-shop/cdk.tf.json"), "utf8");
    expect(synthesized).not.toContain('"prevent_destroy": false');
  });

  test("with OpenTofu, a cluster of one's own and no conda, --context deploys with a state of its own", async () => {
    const own = readFileSync(cluster.kubeconfig, "utf8").replaceAll(cluster.context, "admin@Own");
    const kube = scratchDirectory("kube", { first: "\uFEFFcontexts:\r\n- name: other\r\n", second: own });
    const env = { ...machineWith("tofu", "kubectl"), HOME: kube, KUBECONFIG: `${kube}/first:${kube}/second` };

    const mistyped = await npm(["start", "--", "--context", "own"], env);
    expect(mistyped).toMatchObject({ status: 1, stderr: expect.stringContaining("contexts are: other, admin@Own") });

    const { stdout } = succeeded(await npm(["start", "--", "--context", "admin@Own"], env), "npm start");
    expect(stdout).toContain("OpenTofu");
    expect(await cluster.exists("statefulset", "db", "shop")).toBe(true);
    expect(readdirSync(join(cwd, ".state")).filter((file) => file.endsWith(".tfstate"))).toEqual([
      expect.stringMatching(/^local-admin-own_\w+-shop.tfstate$/),
      "local-shop.tfstate",
    ]);
  });

  test("an unknown environment is named, with those that exist", async () => {
    expect(await npm(["run", "diff", "--", "--env", "prod"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/"prod", which is not an environment. Use .*local/),
    });
  });
});
