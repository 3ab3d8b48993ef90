import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { DataResource } from "cdktf";
import { type Cluster, KubernetesStack, SecretValue, Stack } from "keelson";
import { findProgram } from "../../../cli/sandbox/toolchain";
import type { ImageSource } from "../../../constructs/images";
import { resolveImage } from "../../../constructs/images/image";
import { BUSYBOX_IMAGE, PRIVATE_REGISTRY, REGISTRY, TestNode, whyNoNode } from "../../support/node";
import { buildahEnvironment } from "../../support/node/buildah";
import { Project } from "../../support/project";
import { describeWith } from "../../support/requirements";
import { output } from "../../support/run";
import { scratchDirectory } from "../../support/scratch";

const backend = { kind: "local", directory: ".state" } as const;
const program = (name: string, base = BUSYBOX_IMAGE) => ({ main: { path: "main.ts", name, base } });

describeWith([whyNoNode()], "keelson images", () => {
  let node: TestNode;
  let buildah: NodeJS.ProcessEnv;
  beforeAll(async () => {
    [node, buildah] = await Promise.all([TestNode.start(), buildahEnvironment()]);
  });
  afterAll(() => node?.stop());

  function create(files: Record<string, string>, sources: ImageSource[], cluster: Partial<Cluster> = {}) {
    const env = { ...buildah, DOCKER_CONFIG: scratchDirectory("docker", { "config.json": "{}" }) };
    const project = new Project({ prefix: node.prefix, env, files });
    const references = project.synth((app) => {
      const stack = new KubernetesStack(app, "shop", { cluster: { ...node.cluster, ...cluster }, backend });
      return sources.map((source) => resolveImage(stack, source, "web").reference);
    });
    const images = (flags: string[] = [], more?: NodeJS.ProcessEnv) =>
      project.keelson(["images", "--skip-synth", ...flags], { env: more });
    return { project, references, reference: references[0] ?? "", images };
  }

  async function unpack(reference: string): Promise<string> {
    const folder = scratchDirectory("image");
    await node.run(["sh", "-c", 'crane export "$0" - | tar --extract --directory "$1"', reference, folder]);
    return folder;
  }

  test("builds a Dockerfile from exactly the hashed files, once", async () => {
    const { project, reference, images } = create(
      {
        "web/build/Containerfile": `\uFEFFFROM ${BUSYBOX_IMAGE} AS first\r
          ARG TEXT\r
          USER 0\r
          COPY . /context\r
          RUN printf %s "$TEXT" > /text\r
          FROM first\r
          RUN false\r\n`,
        "web/.dockerignore": "build\n**/*.key\n.dockerignore\n",
        "web/site/page.html": "",
        "web/site/private.key": "",
      },
      [{ context: { path: "web", dockerfile: "build/Containerfile", target: "first", args: { TEXT: "${a}, 'b'" } } }],
    );
    chmodSync(project.path("web/site/page.html"), 0o600);

    expect(await images(["--check"])).toMatchObject({ status: 2, stdout: `missing ${reference}\n` });
    expect(await images()).toMatchObject({ status: 0, stdout: `pushed  ${reference}\n` });
    const root = await unpack(reference);
    expect(readFileSync(join(root, "text"), "utf8")).toBe("${a}, 'b'");
    const listing = await output(["find", join(root, "context"), "-mindepth", "1", "-printf", "%P %m\n"]);
    expect(listing).toBe("site 755\nsite/page.html 644\n");

    const again = await images(["--json"], { KEELSON_IMAGE_BUILDER: "none" });
    expect(JSON.parse(again.stdout)).toEqual({
      schemaVersion: 1,
      images: [{ reference, stacks: ["shop"], status: "present" }],
    });
  });

  test("reports each failure with its cause, and pushes the other images", async () => {
    const { references, images } = create(
      {
        Dockerfile: `FROM ${BUSYBOX_IMAGE}\nRUN echo the reason && false\n`,
        "main.ts": "",
        "broken.ts": 'import "./absent";',
      },
      [{ context: "." }, { main: "broken.ts" }, program("baseless", `${REGISTRY}/absent:1`), program("sound")],
    );
    const { status, stdout } = await images(["--json"]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).images).toMatchObject([
      { status: "failed", reason: expect.stringMatching(/^the reason$/m) },
      { status: "failed", reason: expect.stringContaining('Could not resolve "./absent"') },
      { status: "failed", reason: expect.stringContaining("Cannot read the base image") },
      { status: "pushed", reference: references[3] },
    ]);
  });

  test("pushes nothing under a hash that the sources no longer have", async () => {
    const { project, images } = create({ "main.ts": "// first" }, [program("stale")]);
    project.write({ "main.ts": "// second" });
    expect(await images()).toMatchObject({ status: 1, stderr: expect.stringContaining("have changed since synth") });
    expect((await images(["--check"])).status).toBe(2);
  });

  test("refuses a bundle with a file that the hash missed", async () => {
    const files = { "main.ts": 'import "./\\u0068idden";', "hidden.ts": "console.log(1)" };
    const { stderr } = await create(files, [program("hidden")]).images();
    expect(stderr).toMatch(/loads .*hidden\.ts in a way that synth cannot follow/);
  });

  test.each([
    ["main.cjs", "if (require.main === module) console.log(require('./old.cjs'));"],
    ["main.mjs", "import old from './old.cjs'; console.log(await Promise.resolve(old));"],
  ])("bundles a program that runs as %s, with its files", async (entry, code) => {
    const files = { "main.ts": code, "old.cjs": "module.exports = require('node:os').EOL.length", "site/a.txt": "a" };
    const source = { main: { ...program("formats").main, files: { "static/site": "site" } } };
    const { reference, images } = create(files, [source]);
    expect((await images()).status).toBe(0);
    const root = await unpack(reference);
    expect(await output([process.execPath, join(root, "app", entry)])).toBe("1\n");
    expect(readFileSync(join(root, "app/static/site/a.txt"), "utf8")).toBe("a");
    const { config } = JSON.parse(await node.run(["crane", "config", reference]));
    expect(config).toMatchObject({ User: "1000:1000", Entrypoint: ["node", "--enable-source-maps", `/app/${entry}`] });
    expect(config.Cmd).toBeUndefined();
  });

  test("builds for the cluster's architecture, and refuses a base image for another", async () => {
    const architecture = node.cluster.architecture === "amd64" ? "arm64" : "amd64";
    const [other, both] = [`${REGISTRY}/busybox:other`, `${REGISTRY}/busybox:both`];
    await node.run(["crane", "mutate", BUSYBOX_IMAGE, `--set-platform=linux/${architecture}`, `--tag=${other}`]);
    await node.run(["crane", "index", "append", `--manifest=${BUSYBOX_IMAGE},${other}`, `--tag=${both}`]);
    const { references, images } = create(
      { "main.ts": "", Dockerfile: `FROM ${both}\nCOPY main.ts /\n` },
      [program("right", both), { context: "." }, program("wrong")],
      { architecture },
    );
    expect((await images()).stderr).toContain(`and the cluster runs linux/${architecture}`);
    for (const reference of references.slice(0, 2)) {
      expect(JSON.parse(await node.run(["crane", "config", reference])).architecture).toBe(architecture);
    }
  });

  test("signs in with the given credentials, and says what to do without them", async () => {
    const { server, username, password } = PRIVATE_REGISTRY;
    const credentials = { username, password: SecretValue.variable("registry") };
    const { project, images } = create({ "main.ts": "" }, [program("given")], { registry: { server, credentials } });
    expect((await images()).stderr).toContain("Set TF_VAR_registry");
    expect((await images([], { TF_VAR_registry: "mistyped" })).stderr).toContain("password in TF_VAR_registry");

    const pushed = await images([], { TF_VAR_registry: password });
    expect(pushed.stdout).toMatch(/^pushed/);
    expect(pushed.output).not.toContain(password);
    expect((await project.run(["grep", "--recursive", "--fixed-strings", "w0rd", "."])).status).toBe(1);
  });

  test("signs in with the machine's Docker login", async () => {
    const { server, username, password } = PRIVATE_REGISTRY;
    const { project, images } = create({ "main.ts": "" }, [program("login")], { registry: { server } });
    expect((await images()).stderr).toContain(`crane auth login ${server}`);
    await project.run(["crane", "auth", "login", server, "-u", username, "--password-stdin"], { input: password });
    expect((await images()).stdout).toMatch(/^pushed/);
  });

  test("takes the registry from an earlier stack, ahead of its own stack's first run", async () => {
    const project = new Project({ prefix: node.prefix, files: { "main.ts": "" } });
    project.synth((app) => {
      const address = new DataResource(new Stack(app, "cluster", { backend }), "registry", { input: { at: REGISTRY } });
      const registry = { server: `${address.getStringAttribute("output.at")}/team` };
      const stack = new KubernetesStack(app, "shop", { cluster: { ...node.cluster, registry }, backend });
      resolveImage(stack, program("early"), "web");
    });
    const images = () => project.keelson(["images", "--skip-synth"]);
    expect(await images()).toMatchObject({ status: 1, stderr: expect.stringContaining("cdktf deploy cluster") });
    await project.stack("cluster").apply();
    expect((await images()).stdout).toContain(`pushed  ${REGISTRY}/team/early:`);
  });

  test("passes over a docker that has no engine", async () => {
    const bin = scratchDirectory("bin", {
      docker: "#!/bin/sh\necho Cannot connect to the Docker daemon >&2; exit 1",
      podman: '#!/bin/sh\necho podman "$@"; [ "$1" = info ]',
    });
    for (const name of ["nsenter", "env", "crane"]) symlinkSync(findProgram(name) ?? "", join(bin, name));
    const { images } = create({ Dockerfile: "FROM scratch\n" }, [{ context: "." }]);
    const env = { KEELSON_IMAGE_BUILDER: undefined, PATH: bin };

    chmodSync(join(bin, "docker"), 0o755);
    expect((await images([], env)).stderr).toContain(
      "docker: Cannot connect to the Docker daemon\n  podman: not installed",
    );
    chmodSync(join(bin, "podman"), 0o755);
    expect((await images([], env)).stderr).toContain(`podman build --platform=linux/${node.cluster.architecture}`);
  });
});
