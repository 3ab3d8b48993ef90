import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { GitHubStandIn } from "../../support/github";
import { builtCommand } from "../../support/project";
import { Repository } from "../../support/repository";
import { describeWith, needs } from "../../support/requirements";
import { eventually } from "../../support/run";
import { scratchDirectory } from "../../support/scratch";

interface Variant {
  readonly image?: string;
  readonly database?: boolean;
  readonly billing?: boolean;
  readonly parent?: string;
  readonly cluster?: object;
  readonly more?: string;
}

describeWith([needs.controlPlane(), needs.programs("git")], "keelson review --base", () => {
  const [shop, billing] = [uniqueName("shop"), uniqueName("billing")];
  const claim = `PersistentVolumeClaim/${shop}/data-db`;
  const release = `stack.releaseData("${claim}", "Namespace/${shop}");`;
  let plane: ControlPlane;
  let repository: Repository;

  const program = ({ image = "1.4.2", database = true, parent = "shop", more = "", ...rest }: Variant = {}) => `
    import { App, TerraformOutput } from "cdktf";
    import { Construct } from "constructs";
    import * as k from "keelson";
    const app = new App();
    const props = {
      cluster: ${JSON.stringify(rest.cluster ?? plane.cluster)},
      backend: { kind: "local", directory: ".state" },
      waitForReady: false,
    };
    const stack = new k.KubernetesStack(app, "shop", props);
    const shop = new k.Namespace(stack, "${shop}");
    const licence = new k.Secret(shop, "licence", { data: { key: k.SecretValue.variable("licence") } });
    const web = new k.Deployment(${parent}, "web", {
      containers: [{ image: "ghcr.io/acme/web:${image}", ports: [{ port: 8080 }], env: { KEY: licence.key("key") } }],
    });
    if (${database}) {
      web.allowTo(new k.StatefulSet(shop, "db", {
        containers: [{ image: "ghcr.io/acme/db:17", ports: [{ port: 5432 }], mounts: { "/data": { claim: { size: "1Gi" } } } }],
      }));
    }
    const api = ${rest.billing ?? true} && new k.Deployment(
      new k.Namespace(new k.KubernetesStack(app, "billing", props), "${billing}"),
      "api",
      { containers: [{ image: "ghcr.io/acme/api:3", ports: [{ port: 9000 }] }] },
    );
    ${more}
    app.synth();`;

  beforeAll(async () => {
    plane = await sharedControlPlane();
    repository = await Repository.create(program());
    await repository.deploy("billing");
    await repository.stack("shop").apply({ env: { TF_VAR_licence: "licence-value-0451" } });
  });
  afterEach(() => repository.git("reset", "--hard", "main"));

  test("an image bump plans one stack, with no secret and past a lock, and goes to a comment and the summary", async () => {
    const github = await GitHubStandIn.start();
    const summary = join(scratchDirectory(), "summary.md");
    const state = readFileSync(repository.path(".state/shop.tfstate"), "utf8");
    // An apply that waits for its approval holds the lock.
    await repository.program(program({ image: "0.0.1" }));
    await repository.deploy();
    const apply = spawn("terraform", ["apply", "-no-color"], { cwd: repository.stack("shop").directory });
    try {
      let said = "";
      apply.stdout.on("data", (chunk) => (said += chunk));
      await eventually(() => expect(said).toContain("Enter a value"));
      const env = { ...github.env, GITHUB_STEP_SUMMARY: summary };
      const flags = ["--comment", "7", "--summary"];
      const { status, stdout } = await repository.review(program({ image: "1.5.0" }), flags, { env });

      expect(stdout).toContain("## Keelson review: no blocking risks\n");
      expect(stdout).toContain(
        `| \`Deployment/${shop}/web\` | \`shop\` | image \`ghcr.io/acme/web:1.4.2\` → \`ghcr.io/acme/web:1.5.0\` |`,
      );
      expect(stdout.match(/^[-+!] .*/gm)).toEqual([
        '- spec.template.spec.containers[web].image: "ghcr.io/acme/web:1.4.2"',
        '+ spec.template.spec.containers[web].image: "ghcr.io/acme/web:1.5.0"',
      ]);
      expect(stdout).toContain("Unchanged, and so not planned: `billing`.");
      expect(stdout).not.toMatch(/Connections|outside/);
      expect(status).toBe(0);
      expect(github.comments.map(({ body }) => body.endsWith(stdout))).toEqual([true]);
      expect(readFileSync(summary, "utf8")).toBe(stdout);
    } finally {
      apply.stdin.end("no\n");
      await Promise.all([once(apply, "close"), github.stop()]);
    }
    expect(readFileSync(repository.path(".state/shop.tfstate"), "utf8")).toBe(state);
    expect(await repository.git("status", "--porcelain")).toBe(" M main.js\n");
  });

  test("a new allow names the other stack that must be deployed, and an edit by hand is told apart", async () => {
    const edit = (label: string) => plane.kubectl(["label", "service", "api", "--namespace", billing, label]);
    await edit("edited=by-hand");
    const { status, stdout } = await repository.review(program({ more: "web.allowTo(api);" }), ["billing"]);
    await edit("edited-");

    expect(stdout.match(/^\| (Newly allowed|Lost) .*/gm)).toEqual([
      `| Newly allowed | \`${shop}/web\` | \`${billing}/api\` | TCP/9000 | \`billing\` **and** \`shop\` |`,
    ]);
    expect(stdout).toContain(`n0["${shop}/web"] -->|"new: TCP/9000"| n1["${billing}/api"]`);
    expect(stdout).toContain("| `shop` | not planned: changed, but not selected |");
    expect(stdout).toContain(
      `**Changed outside Terraform** \`Service/${billing}/api\`\n\n\`\`\`diff\n+ metadata.labels:\n+   edited: "by-hand"\n\`\`\``,
    );
    expect(stdout).not.toContain("Restarts");
    expect(status).toBe(0);
  });

  test("a removed database is stopped by the guard, which says how to release it and cannot be accepted", async () => {
    const { status, stdout } = await repository.review(program({ database: false }), [
      "--accept",
      `shop:guard:${claim}`,
    ]);
    expect(stdout).toContain(`**Stopped by the data guard** in \`shop\`: \`StatefulSet/${shop}/db\` is deleted.`);
    expect(stdout).toContain(`\`stack.releaseData("${claim}")\``);
    expect(stdout).toContain(`| Lost | \`${shop}/web\` | \`${shop}/db\` | TCP/5432 |`);
    expect(stdout).toContain(`**Delete** \`Service/${shop}/db\``);
    expect(stdout).not.toContain("Accepted");
    expect(status).toBe(2);
  });

  test("a released database blocks until a commit accepts it, and the saved plan gives the same name", async () => {
    const name = `shop:data:StatefulSet/${shop}/db`;
    const refused = await repository.review(program({ database: false, more: release }));
    expect(refused.stdout.match(/Accept-Risk: [^`]+/g)).toEqual([`Accept-Risk: ${name}`]);
    expect(refused.status).toBe(2);

    await repository.commit(`Retire the database\n\nAccept-Risk: ${name}`);
    repository.write({ "cdktf.out/shop.json": JSON.stringify(await repository.stack("shop").plan()) });
    const gate = (...args: string[]) => repository.keelson(["review", "--plan", "cdktf.out/shop.json", ...args]);
    expect((await gate()).status).toBe(2);
    const accepted = await gate("--accept-since", "main");
    expect(accepted.stdout).toMatch(new RegExp(`\`${name}\` was accepted in commit \\w+ by Tester`));
    expect(accepted.stdout).toContain(`| Lost | \`${shop}/web\` | \`${shop}/db\` | TCP/5432 |`);
    expect(accepted.status).toBe(0);
  });

  test("a pure refactoring has no changes and runs no Terraform", async () => {
    const source = program({ parent: 'new Construct(shop, "frontend")' });
    const { status, stdout } = await repository.review(source, [], { env: { TERRAFORM_BINARY_NAME: "false" } });
    expect(stdout).toContain("## Keelson review: no changes\n");
    expect(stdout).toContain("Unchanged, and so not planned: `billing`, `shop`.");
    expect(status).toBe(0);
  });

  test("a deleted stack that has state blocks, and a stack that needs a new output waits", async () => {
    const more = `new TerraformOutput(new k.Stack(app, "later", props), "id", {
      value: new (require("cdktf").DataResource)(stack, "source").id,
    });`;
    const { status, stdout } = await repository.review(program({ billing: false, more }), ["billing", "later"]);
    expect(stdout).toMatch(/`billing` is gone from the code, but its state holds \d+ resources/);
    expect(stdout).toContain("| `later` | not planned: waiting for upstream (shop) |");
    expect(status).toBe(2);
  });

  test("with no credentials it reports from the two trees, and says so", async () => {
    const cluster = { ...plane.cluster, connection: { auth: { ...plane.cluster.connection.auth, path: "absent" } } };
    const source = program({ cluster, image: "1.5.0", database: false });
    const { status, stdout } = await repository.review(source);
    expect(stdout).toContain("**Nothing was planned.**");
    expect(stdout).toContain("| `shop` | not planned (no credentials) |");
    expect(stdout).toContain("`ghcr.io/acme/web:1.4.2` → `ghcr.io/acme/web:1.5.0`");
    expect(stdout).toContain(`\`stack.releaseData("${claim}")\``);
    expect(status).toBe(2);
    expect((await repository.review(source, ["--require-plans", "--skip-synth"])).status).toBe(1);
  });

  test("credentials that the server refuses are a failure, never a clean report", async () => {
    repository.write({ "cdktf.out/stale": readFileSync(plane.kubeconfig, "utf8").replace(plane.token, "expired") });
    const auth = { ...plane.cluster.connection.auth, path: "cdktf.out/stale" };
    const { status, stdout } = await repository.review(
      program({ cluster: { ...plane.cluster, connection: { auth } } }),
      ["billing"],
    );
    expect(stdout).toContain("## Keelson review: 1 stack failed");
    expect(stdout).toContain("Unauthorized");
    expect(status).toBe(1);
  });

  test("an interrupted review leaves no worktree, process or temporary file", async () => {
    const temporary = scratchDirectory("t");
    const tools = scratchDirectory("tools");
    const started = join(tools, "started");
    const slow = `#!/bin/sh\n[ "$1" = plan ] || exec terraform "$@"\nsleep 600 &\necho $$ $! > ${started}\nwait\n`;
    writeFileSync(join(tools, "slow-terraform"), slow, { mode: 0o755 });
    await repository.program(program({ image: "1.5.0" }));
    const review = spawn(process.execPath, [await builtCommand(), "review", "--base", "main"], {
      cwd: repository.directory,
      env: { ...process.env, TMPDIR: temporary, TERRAFORM_BINARY_NAME: join(tools, "slow-terraform") },
    });
    const pids = await eventually(() => /^(\d+) (\d+)\n/.exec(readFileSync(started, "utf8"))!.slice(1));
    expect(readdirSync(temporary)).not.toEqual([]);
    review.kill("SIGINT");
    await once(review, "close");

    expect(readdirSync(temporary)).toEqual([]);
    const isRunning = (pid: string) =>
      existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]), 20);
    expect((await repository.git("worktree", "list")).trim().split("\n")).toHaveLength(1);
    expect(await repository.git("status", "--porcelain")).toBe(" M main.js\n");
  });
});
