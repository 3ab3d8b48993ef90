import { symlinkSync } from "node:fs";
import { Repository } from "../../support/repository";
import { describeWith, needs } from "../../support/requirements";
import { TerraformCloud } from "../../support/terraform-cloud";

const program = (body: string) => `
  import { App, DataResource, TerraformOutput, TerraformStack } from "cdktf";
  import { Stack } from "keelson";
  const app = new App();
  const backend = { kind: "local", directory: ".state" };
  ${body}
  app.synth();`;

const statuses = (json: string) =>
  Object.fromEntries(JSON.parse(json).stacks.map(({ name, status }: Record<string, string>) => [name, status]));

describeWith([needs.terraform(), needs.programs("git", "openssl")], "the two trees of a review", () => {
  test("a stack that reads a changed one's outputs is planned, and a workspace's package is the base's own", async () => {
    const source = program(`
      const data = new DataResource(new Stack(app, "upstream", { backend }), "data", { input: { v: require("settings") } });
      new TerraformOutput(new Stack(app, "reader", { backend }), "id", { value: data.id });
      new Stack(app, "follower", { backend }).addDependency(data.cdktfStack);
      new DataResource(new TerraformStack(app, "plain"), "data");`);
    const repository = await Repository.create(source, { files: { "settings/index.js": 'module.exports = "one";' } });
    symlinkSync("../settings", repository.path("node_modules/settings"));
    await repository.deploy("upstream", "reader");
    repository.write({ "settings/index.js": 'module.exports = "two";' });

    const { stdout, status } = await repository.review(source, ["--json"]);
    expect(statuses(stdout)).toEqual({
      upstream: "planned",
      reader: "planned",
      follower: "unchanged",
      plain: "unchanged",
    });
    expect(stdout).toContain("may change after the deploy of upstream");
    expect(status).toBe(0);

    const moved = await repository.review(source.replace(".state", ".other"), ["upstream"]);
    expect(moved.stdout).toContain("`upstream` gets another backend, and its old state holds 1 resource.");
    expect(moved.status).toBe(2);
  });

  test("offline, the files show nodes to reprovision and removed stacks; new packages or a broken base are said", async () => {
    const machines = (hash: string) => `
      const stack = new Stack(app, "edge", { backend });
      stack.record("machines", { cluster: "edge", name: "a", ignitionHash: "same" });
      stack.record("machines", { cluster: "edge", name: "b", ignitionHash: "${hash}" });
      new Stack(app, "quiet", { backend });`;
    const base = program(`${machines("old")} new Stack(app, "gone", { backend });`);
    const repository = await Repository.create(base, { files: { "package-lock.json": "{}" } });
    repository.write({ "package-lock.json": "{ }" });
    const offline = { env: { TERRAFORM_BINARY_NAME: "false" } };

    const { stdout, status } = await repository.review(program(machines("new")), ["--offline"], offline);
    expect(stdout.match(/`\S+` needs reprovisioning/g)).toEqual(["`edge/b` needs reprovisioning"]);
    expect(stdout).toContain("`gone` is gone from the code, but its state could not be read");
    expect(stdout).toContain("`package-lock.json` changed");
    expect(stdout).toContain("| `quiet` | not planned (offline) |");
    expect(status).toBe(2);

    repository.write({ "main.js": "process.exit(3)" });
    await repository.commit("Break");
    await repository.git("branch", "--force", "main");
    expect((await repository.review(base, ["--offline"], offline)).stdout).toContain(
      "The base could not be synthesized",
    );
    expect((await repository.keelson(["review", "--base", "absent"])).stderr).toContain('Git has no commit "absent"');
  });

  test("in Terraform Cloud the run is speculative, and one that the guard stops is read too", async () => {
    const cloud = await TerraformCloud.start();
    try {
      const workspace = cloud.workspace("shop", { remoteRuns: true });
      const source = (input: string, guarded: boolean) =>
        program(`
          const stack = new Stack(app, "shop", {
            backend: { kind: "cloud", hostname: "${cloud.hostname}", organization: "acme", remoteRuns: true },
          });
          new DataResource(stack, "data", { input: { v: "${input}" } });
          if (${guarded}) stack.dataGuard.guard("Domain/ad", []);`);
      const repository = await Repository.create(source("one", true), { env: cloud.env });
      await repository.deploy("shop");
      const states = workspace.states.length;

      const changed = await repository.review(source("two", true));
      expect(changed.stdout).toContain('- input.v: "one"\n+ input.v: "two"');
      expect(changed.stdout).toContain("| `shop` | planned |");
      const stopped = await repository.review(source("one", false));
      expect(stopped.stdout).toContain('`stack.releaseData("Domain/ad")`');
      expect([changed.status, stopped.status]).toEqual([0, 2]);
      expect(cloud.runs.map(({ speculative }) => speculative)).toEqual([false, true, true]);
      expect(workspace.states).toHaveLength(states);
    } finally {
      await cloud.stop();
    }
  });
});
