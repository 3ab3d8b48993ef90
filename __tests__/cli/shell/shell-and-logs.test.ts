// The two commands share a file, because they share a node and its pods.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { KubernetesStack } from "keelson";
import { BUSYBOX_IMAGE, TestNode, whyNoNode } from "../../support/node";
import { builtCommand, Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { eventually, output } from "../../support/run";

const container = (name: string, script: string, image = BUSYBOX_IMAGE) => ({
  name,
  image,
  command: ["sh", "-c", script],
  env: [{ name: "WHO", value: name }],
});

function workload(kind: string, name: string, containers: object[], spec: object = {}) {
  const labels = { app: name };
  const isJob = kind === "Job";
  const pod = { containers, terminationGracePeriodSeconds: 0, restartPolicy: isJob ? "Never" : "Always" };
  return {
    apiVersion: isJob ? "batch/v1" : "apps/v1",
    kind,
    metadata: { name, namespace: "default" },
    spec: {
      selector: isJob ? undefined : { matchLabels: labels },
      template: { metadata: { labels }, spec: pod },
      ...spec,
    },
  };
}

describeWith([whyNoNode(), needs.programs("script")], "on a node", () => {
  let node: TestNode;
  let project: Project;
  const keelson = (command: string, args: string[], input?: string) =>
    project.keelson([command, "--skip-synth", ...args], { input });

  beforeAll(async () => {
    node = await TestNode.start();
    project = new Project({ prefix: node.prefix });
    project.synth((app) => {
      new KubernetesStack(app, "shop", { cluster: node.cluster, backend: { kind: "local", directory: ".state" } });
    });
    const app = container("app", "echo started $HOSTNAME; until [ -e /tmp/end ]; do sleep 0.2; done; echo ending");
    const report = workload("Job", "report", [container("report", "printf 'one\\ntwo \\377\\nthree'")]);
    await node.client.apply([
      workload("Deployment", "web", [app, container("proxy", "echo proxying; sleep 999")], { replicas: 2 }),
      // Its pod has the labels that the Deployment selects.
      workload("Job", "web", [container("migrate", "echo migrated")]),
      workload("Deployment", "typo", [container("app", "", `${BUSYBOX_IMAGE}-absent`)]),
      workload("StatefulSet", "db", [app]),
      {
        ...report,
        kind: "CronJob",
        spec: { schedule: "@yearly", suspend: true, jobTemplate: { spec: report.spec } },
      },
    ]);
    await node.kubectl("create", "job", "report-1", "--from=cronjob/report");
    await node.kubectl("rollout", "status", "deployment/web", "statefulset/db");
    await node.kubectl("wait", "--for=condition=Complete", "--timeout=120s", "job/web", "job/report-1");
  });
  afterAll(() => node?.stop());

  describe("keelson shell", () => {
    test("runs a command as it is, with its input, output and exit status", async () => {
      const script = 'cat; echo "$0" >&2; exit 7';
      const result = await keelson("shell", ["default/db", "--", "sh", "-c", script, "$HOME --help"], "a\nb");
      expect(result).toMatchObject({ status: 7, stdout: "a\nb" });
      expect(result.stderr).toContain("test-node: default/db-0, container app\n$HOME --help\n");
    });

    test("starts the chosen shell in the chosen container", async () => {
      const args = ["default/web", "--kind=deployment", "--container=proxy", "--shell=ash"];
      expect((await keelson("shell", args, "echo $0 $WHO")).stdout).toBe("ash proxy\n");
    });

    test("gives the shell a terminal when it has one", async () => {
      const command = `${process.execPath} ${await builtCommand()} shell --skip-synth default/db`;
      const result = await project.run(["script", "--quiet", "--return", "--command", command, "/dev/null"], {
        input: "tty; exit 3\n",
      });
      expect(result).toMatchObject({ status: 3, stdout: expect.stringContaining("/dev/pts/") });
    });

    test.each([
      [["default/web"], /is a Deployment and a Job. Choose with --kind/],
      [["default/wbe"], /test-node has no workload default\/wbe/],
      [["default/db", "--container=sql"], /The containers are: app/],
      [["default/db", "--pod=db-1"], /It has: db-0/],
      [["default/typo"], /typo-.*: Pending \(app: (ErrImagePull|ImagePullBackOff|ContainerCreating)\)/],
    ])("explains why %j cannot be entered", async (args, message) => {
      expect(await keelson("shell", args)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    });
  });

  describe("keelson logs", () => {
    async function follow(...args: string[]) {
      const [program = "", ...prefix] = node.prefix;
      const command = [...prefix, process.execPath, await builtCommand(), "logs", "--skip-synth", ...args];
      const child = spawn(program, command, { cwd: project.directory, env: process.env });
      let text = "";
      child.stdout.on("data", (chunk) => (text += chunk));
      return { child, lines: () => text.split("\n").slice(0, -1) };
    }

    test("prints every container of the workload's own pods", async () => {
      const { stdout } = await keelson("logs", ["default/web", "--kind=deployment", "--no-follow"]);
      expect(stdout).toMatch(/^(\[(web-[\w-]+)\/app\] started \2\n\[\2\/proxy\] proxying\n){2}$/);
    });

    test("shows a CronJob's latest run, byte for byte", async () => {
      const command = `"${process.execPath}" "${await builtCommand()}" logs --skip-synth default/report --no-follow`;
      await project.run(["sh", "-c", `${command} --tail=2 > log`]);
      expect(readFileSync(project.path("log"), "latin1")).toMatch(/^\[report-1-\w+\] two \xff\n\[.+\] three\n$/);
    });

    test("stops following when a Job has ended", async () => {
      const result = await keelson("logs", ["default/web", "--kind=job", "--timestamps"]);
      expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\[web-\w+\] 2\S+ migrated\n$/) });
    });

    test("follows through a restart and a rollout, shows no line twice, and leaves no process", async () => {
      const { child, lines } = await follow("default/db");
      try {
        const started = "[db-0] started db-0";
        await eventually(() => expect(lines()).toEqual([started]));
        await node.kubectl("exec", "db-0", "--", "touch", "/tmp/end");
        await eventually(() => expect(lines()).toEqual([started, "[db-0] ending", started]));
        expect((await keelson("logs", ["default/db", "--pod=db-0", "--previous"])).stdout).toBe(
          "started db-0\nending\n",
        );
        await node.kubectl("rollout", "restart", "statefulset/db");
        await eventually(() => expect(lines()).toEqual([started, "[db-0] ending", started, started]));

        const children = (await output(["ps", "-o", "pid=", "--ppid", String(child.pid)])).trim().split(/\s+/);
        child.kill("SIGTERM");
        await once(child, "exit");
        await eventually(() => expect(children.filter((pid) => existsSync(`/proc/${pid}/fd/0`))).toEqual([]));
      } finally {
        child.kill("SIGTERM");
      }
    });
  });
});
