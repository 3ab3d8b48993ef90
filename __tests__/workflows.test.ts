import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "yaml";
import { sharedControlPlane, uniqueName } from "./support/control-plane";
import { builtCommand } from "./support/project";
import { Repository } from "./support/repository";
import { needs, testWith } from "./support/requirements";
import { run } from "./support/run";
import { REPOSITORY, scratchDirectory } from "./support/scratch";

const FOLDER = join(REPOSITORY, ".github", "workflows");
const script = (name: string) => join(REPOSITORY, ".github", "scripts", name);
const files = readdirSync(FOLDER).map((name) => join(FOLDER, name));

testWith([needs.programs("actionlint")], "the workflows pass actionlint", async () => {
  expect(await run(["actionlint", "-no-color", ...files], { cwd: REPOSITORY })).toMatchObject({
    output: "",
    status: 0,
  });
});

test("no workflow has the default permissions, or runs a fork's code with the repository's", () => {
  for (const { on, permissions } of files.map((file) => parse(readFileSync(file, "utf8")))) {
    expect(on).not.toHaveProperty("pull_request_target");
    expect("workflow_call" in on || typeof permissions === "object").toBe(true);
  }
  const { compare } = parse(readFileSync(join(FOLDER, "review.yml"), "utf8")).jobs;
  expect(compare.permissions).toEqual({ contents: "read" });
  expect(JSON.stringify(compare)).not.toMatch(/secrets\.|aws-role/);
});

testWith(
  [needs.controlPlane(), needs.programs("git", "bash")],
  "a deploy goes in order, stops at a risk until it is accepted, and checks its result",
  async () => {
    const plane = await sharedControlPlane();
    const namespace = uniqueName("deploy");
    const program = (more = "") => `
    import { App } from "cdktf";
    import { KubernetesStack, Namespace, Stack } from "keelson";
    const app = new App();
    const backend = { kind: "local", directory: ".state" };
    const stack = new KubernetesStack(app, "shop", { cluster: ${JSON.stringify(plane.cluster)}, backend, waitForReady: false });
    const [last, middle] = ["last", "middle", "apart"].map((name) => new Stack(app, name, { backend }));
    middle.addDependency(stack);
    last.addDependency(middle);
    last.addDependency(stack);
    ${more}
    app.synth();`;
    const bin = scratchDirectory("bin");
    symlinkSync(await builtCommand(), join(bin, "keelson"));
    const env = { PATH: bin + delimiter + process.env.PATH, ACCEPT_SINCE: "main" };
    const repository = await Repository.create(program(`new Namespace(stack, "${namespace}");`), { env });
    const waves = (most: string) => repository.run([process.execPath, script("waves.mjs"), most]);
    const deploy = (more?: NodeJS.ProcessEnv) => repository.run([script("deploy-stack.sh"), "shop"], { env: more });
    const isLive = async () => {
      const [found] = (await plane.list("namespaces")).filter(({ metadata }) => metadata.name === namespace);
      return found !== undefined && found.metadata.deletionTimestamp === undefined;
    };

    expect((await waves("2")).stderr).toContain("need 3 waves");
    expect((await waves("6")).stdout).toBe('waves=[["apart","shop"],["middle"],["last"]]\n');
    expect(await deploy()).toMatchObject({ status: 0, stdout: expect.stringMatching(/Apply complete[^]*clean/) });

    await repository.program(program());
    await repository.deploy();
    const name = `shop:data:Namespace/${namespace}`;
    const stopped = await deploy({ ACCEPT: "shop:data:other, shop:data:another" });
    expect(stopped).toMatchObject({ status: 2, stdout: expect.stringContaining(`Accept-Risk: ${name}`) });
    expect(await isLive()).toBe(true);

    await repository.commit(`Remove the shop (#7)\n\n* Remove it\n\nAccept-Risk: ${name}\n\n* Tidy up`);
    expect(await deploy()).toMatchObject({ status: 0, stdout: expect.stringContaining("was accepted in commit") });
    expect(await isLive()).toBe(false);
  },
);
