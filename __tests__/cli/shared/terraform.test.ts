import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { HttpBackend, TerraformStack } from "cdktf";
import { RandomProvider } from "../../../.gen/providers/random/provider";
import { builtCommand, Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { eventually } from "../../support/run";
import { scratchDirectory } from "../../support/scratch";
import { drift } from "../drift/support";

const STATE = {
  version: 4,
  terraform_version: "1.11.0",
  serial: 1,
  lineage: "a",
  resources: [],
  outputs: { a: { value: 1, type: "number" } },
};

describeWith([needs.terraform(), needs.linux()], "Terraform under the keelson command", () => {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    if (request.method !== "GET") response.writeHead(423).end("{}");
    else if (request.url !== "/silent") response.end(JSON.stringify(STATE));
  });

  function plainStacks(project: Project, names: readonly string[], folder = ""): void {
    project.synth((app) => {
      for (const name of names) {
        const stack = new TerraformStack(app, name);
        const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${folder}${name}`;
        new HttpBackend(stack, { address, lockAddress: address });
        new RandomProvider(stack, "random");
      }
    });
  }

  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });

  test("stacks that initialise at once, from two commands, take turns at the plugin cache and take no state lock", async () => {
    const files = { "logging.sh": '#!/bin/sh\necho "start $1" >> "$LOG"\nterraform "$@" && echo "end $1" >> "$LOG"\n' };
    const project = new Project({ files });
    await project.run(["chmod", "+x", "logging.sh"]);
    const env = {
      TF_PLUGIN_CACHE_DIR: scratchDirectory("cache"),
      TERRAFORM_BINARY_NAME: project.path("logging.sh"),
      LOG: project.path("log"),
    };
    plainStacks(project, ["a", "b", "c"]);
    const checks = await Promise.all([drift(project, ["a", "b"], { env }), drift(project, ["b", "c"], { env })]);
    await drift(project, [], { env });
    expect(checks.flatMap(({ stacks }) => stacks.map(({ status }) => status))).toEqual(Array(4).fill("clean"));
    expect(readFileSync(env.LOG, "utf8").match(/.* init/g)).toEqual(
      [1, 2, 3].flatMap(() => ["start init", "end init"]),
    );
    expect(requests.filter((request) => !request.startsWith("GET"))).toEqual([]);
  });

  test("a changed backend is read, and cdktf can still see that it has changed", async () => {
    const project = new Project();
    plainStacks(project, ["a"]);
    await project.stack("a").init();
    await drift(project);
    plainStacks(project, ["a"], "moved/");
    expect((await drift(project)).status).toBe(0);
    expect(requests).toContain("GET /moved/a");
    await expect(project.stack("a").init()).rejects.toThrow("Backend configuration changed");
  });

  test("an interruption ends Terraform and leaves no file or lock", async () => {
    const project = new Project({ files: { "pid.sh": '#!/bin/sh\necho $$ > "$PID"\nexec terraform "$@"\n' } });
    await project.run(["chmod", "+x", "pid.sh"]);
    plainStacks(project, ["silent"]);
    const env = {
      ...process.env,
      TMPDIR: scratchDirectory("t"),
      TERRAFORM_BINARY_NAME: project.path("pid.sh"),
      PID: project.path("pid"),
    };
    const child = spawn(process.execPath, [await builtCommand(), "drift", "--skip-synth"], {
      cwd: project.directory,
      env,
      stdio: "ignore",
    });
    await eventually(() => expect(requests).toContain("GET /silent"));
    child.kill("SIGINT");
    await once(child, "exit");
    const commandLine = `/proc/${readFileSync(env.PID, "utf8").trim()}/cmdline`;
    await eventually(() => expect(existsSync(commandLine) ? readFileSync(commandLine, "utf8") : "").toBe(""), 10);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
    expect(readdirSync(`${project.stack("silent").directory}/.terraform/keelson`)).not.toContain("initialised.lock");
  });
});
