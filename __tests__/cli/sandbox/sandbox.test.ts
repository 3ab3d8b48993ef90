import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { SANDBOX_PROGRAMS } from "../../../cli/sandbox/sandbox";
import { findProgram } from "../../../cli/sandbox/toolchain";
import { ClusterClient } from "../../support/control-plane";
import { sharedLibrariesOfNode } from "../../support/node/root-filesystems";
import { builtCommand } from "../../support/project";
import { describeWith, needs, testWith } from "../../support/requirements";
import { eventually, output, run, succeeded } from "../../support/run";
import { REPOSITORY, scratchDirectory } from "../../support/scratch";

const NOBODY = 65534;
const uid = process.getuid?.() === 0 ? NOBODY : undefined;

/** The command and its programs in a folder that any user can read, wherever the checkout and Node are. */
async function portableCommand(): Promise<string> {
  const folder = scratchDirectory("command");
  fs.chmodSync(folder, 0o755);
  const programs = { node: process.execPath, ...Object.fromEntries(SANDBOX_PROGRAMS.map((p) => [p, findProgram(p)])) };
  for (const [name, path = name] of Object.entries(programs)) {
    fs.copyFileSync(path, join(folder, name), fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(join(folder, name), 0o755);
  }
  // conda's Node is linked against libraries of its own.
  for (const library of sharedLibrariesOfNode().filter((path) => !/^\/(usr\/)?lib/.test(path))) {
    fs.copyFileSync(library, join(folder, basename(library)), fs.constants.COPYFILE_FICLONE);
  }
  fs.copyFileSync(join(REPOSITORY, "package.json"), join(folder, "package.json"));
  const entry = `const program = new (require("commander").Command)();
    require("./cli/sandbox/command").sandboxCommand(program);
    program.parseAsync();`;
  const esbuild = join(REPOSITORY, "node_modules", ".bin", "esbuild");
  const bundle = ["--bundle", "--platform=node", "--external:keelson", `--outfile=${folder}/keelson.js`];
  await output([esbuild, ...bundle], { cwd: REPOSITORY, input: entry });
  return folder;
}

/** A process that has ended has no command line, even before its parent collects it. */
function isRunning(pid: number): boolean {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8") !== "";
  } catch {
    return false;
  }
}

const pidsIn = (sandbox: string) =>
  SANDBOX_PROGRAMS.map((program) => Number(fs.readFileSync(join(sandbox, `${program}.pid`), "utf8")));

describeWith([needs.controlPlane(), needs.linux()], "a sandbox of a user who is not root", () => {
  let project: string;
  let sandbox: string;
  let tools: string;
  let first: { endpoint: string; kubeconfig: string; context: string };
  let cluster: ClusterClient;

  const keelson = async (...args: string[]) => {
    const env = { PATH: tools, LD_LIBRARY_PATH: tools, HOME: project, KEELSON_TOOLCHAIN: undefined };
    const result = await run([`${tools}/node`, `${tools}/keelson.js`, "sandbox", ...args], { cwd: project, env, uid });
    return succeeded(result, args.join(" ")).stdout;
  };

  /** As `address:port` in the kernel's hexadecimal. */
  async function listeningSockets(pid: number): Promise<string[]> {
    const descriptors = await output(["ls", "-l", `/proc/${pid}/fd`], { uid });
    return ["tcp", "tcp6"]
      .flatMap((table) =>
        (fs.existsSync(`/proc/net/${table}`) ? fs.readFileSync(`/proc/net/${table}`, "utf8") : "").split("\n"),
      )
      .map((line) => line.trim().split(/\s+/))
      .filter((fields) => fields[3] === "0A" && descriptors.includes(`socket:[${fields[9]}]`))
      .map((fields) => fields[1] ?? "");
  }

  beforeAll(async () => {
    tools = await portableCommand();
    project = scratchDirectory("a project with spaces", { ".kube/config": "untouched" });
    sandbox = join(project, ".keelson", "sandbox");
    if (uid) for (const path of ["", ".kube", ".kube/config"]) fs.chownSync(join(project, path), uid, uid);
    const [one, other] = await Promise.all([keelson("up", "--json"), keelson("up", "--json")]);
    expect(other).toBe(one);
    first = JSON.parse(one);
    cluster = new ClusterClient(first.kubeconfig, first.context);
    await cluster.kubectl(["create", "configmap", "kept", "--from-literal=colour=red"]);
  });

  afterAll(() => keelson("down"));

  test("says that no pods run, and starts nothing a second time", async () => {
    const before = pidsIn(sandbox);
    expect(await keelson("up")).toMatch(/already up[^]*no pods run/);
    expect(pidsIn(sandbox)).toEqual(before);
    for (const pid of before) expect(fs.readFileSync(`/proc/${pid}/status`, "utf8")).not.toMatch(/^Uid:\s+0\s/m);
  });

  test("listens on one loopback port, and etcd on none", async () => {
    const port = Number(new URL(first.endpoint).port).toString(16).toUpperCase().padStart(4, "0");
    expect(await Promise.all(pidsIn(sandbox).map(listeningSockets))).toEqual([[], [`0100007F:${port}`], []]);
  });

  test("keeps every file and socket to its owner, and refuses a stranger's token", async () => {
    const paths = ["", ...fs.readdirSync(sandbox, { recursive: true, encoding: "utf8" })];
    expect(paths).toContain("kubeconfig");
    expect(paths.filter((path) => fs.statSync(join(sandbox, path)).mode & 0o077)).toEqual([]);
    expect((await cluster.tryKubectl(["get", "--raw=/api", "--token=guess"])).stderr).toMatch(/logged in/);
  });

  test("recovers from being killed, with its data, on another port if its own is taken", async () => {
    const pids = pidsIn(sandbox);
    // The controller manager survives, and etcd's id has since gone to an unrelated process.
    for (const pid of pids.slice(0, 2)) process.kill(pid, "SIGKILL");
    await eventually(() => expect(pids.slice(0, 2).filter(isRunning)).toEqual([]));
    const bystander = spawn("sleep", ["300"], { uid, gid: uid, cwd: "/" });
    fs.writeFileSync(join(sandbox, "etcd.pid"), String(bystander.pid));
    const squatter = createServer((socket) => socket.destroy());
    await eventually(() => once(squatter.listen(Number(new URL(first.endpoint).port), "127.0.0.1"), "listening"));
    try {
      expect(JSON.parse(await keelson("up", "--json")).endpoint).not.toBe(first.endpoint);
      expect((await cluster.get("configmap", "kept")).data).toEqual({ colour: "red" });
      expect(pids.filter(isRunning)).toEqual([]);
      expect(isRunning(bystander.pid ?? 0)).toBe(true);
    } finally {
      squatter.close();
      bystander.kill();
    }
  });

  test("stops every process, and keeps its data and credentials over a restart", async () => {
    const pids = pidsIn(sandbox);
    const kubeconfig = fs.readFileSync(first.kubeconfig, "utf8");
    expect(await keelson("down")).toContain("is stopped");
    expect(pids.filter(isRunning)).toEqual([]);
    expect(await keelson("down")).toContain("was not running");
    await keelson("up");
    expect(JSON.parse(fs.readFileSync(first.kubeconfig, "utf8")).users).toEqual(JSON.parse(kubeconfig).users);
    expect(await cluster.exists("configmap", "kept")).toBe(true);
  });

  test("deletes its data when asked, and has never touched ~/.kube/config", async () => {
    await keelson("down", "--delete-data");
    expect(fs.existsSync(sandbox)).toBe(false);
    expect(fs.readdirSync(join(project, ".kube"))).toEqual(["config"]);
    expect(fs.readFileSync(join(project, ".kube", "config"), "utf8")).toBe("untouched");
  });
});

describe("keelson sandbox", () => {
  const keelson = async (cwd: string, args: string[], env?: NodeJS.ProcessEnv) =>
    run([process.execPath, await builtCommand(), "sandbox", ...args], { cwd, env });

  test("says what to install when it has neither its programs nor conda", async () => {
    const env = { PATH: "", KEELSON_TOOLCHAIN: undefined, MAMBA_EXE: undefined, CONDA_EXE: undefined };
    expect(await keelson(scratchDirectory(), ["up"], env)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Cannot find etcd, kube-apiserver.*Install micromamba/),
    });
  });

  testWith([needs.controlPlane()], "neither uses nor deletes a folder that holds other files", async () => {
    const project = scratchDirectory("project", { "notes/todo.txt": "mine" });
    expect((await keelson(project, ["up", "--dir=notes"])).stderr).toContain("it holds other files");
    expect((await keelson(project, ["down", "--dir=notes", "--delete-data"])).stdout).toContain("no sandbox");
    expect(fs.readdirSync(join(project, "notes"))).toEqual(["todo.txt"]);
  });

  testWith(
    [needs.controlPlane(), needs.linux()],
    "shows the log of a program that fails, and stops the rest",
    async () => {
      const project = scratchDirectory("project");
      fs.writeFileSync(join(project, "etcd"), "#!/bin/sh\necho 'no space left' >&2; exit 1\n", { mode: 0o755 });
      const failed = await keelson(project, ["up"], { PATH: `${project}:${process.env.PATH}`, KEELSON_TOOLCHAIN: "" });
      expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/etcd stopped[^]*no space left/) });
      expect(fs.readdirSync(join(project, ".keelson", "sandbox")).filter((file) => file.endsWith(".pid"))).toEqual([]);
    },
  );

  testWith([needs.controlPlane(), needs.linux()], "leaves no process behind when it is interrupted", async () => {
    const project = scratchDirectory("project");
    const sandbox = join(project, ".keelson", "sandbox");
    const command = spawn(process.execPath, [await builtCommand(), "sandbox", "up"], {
      cwd: project,
      env: process.env,
    });
    const pids = await eventually(() =>
      ["etcd", "kube-apiserver"].map((name) => Number(fs.readFileSync(join(sandbox, `${name}.pid`), "utf8"))),
    );
    command.kill("SIGINT");
    await once(command, "exit");
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]), 20);
  });
});
