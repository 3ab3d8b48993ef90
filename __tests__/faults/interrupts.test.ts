// Drift, review, logs and the sandbox are interrupted in their own tests.
import { createServer } from "node:https";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { Deployment, KubernetesStack, Namespace } from "keelson";
import { RunningCommand } from "../support/processes";
import { builtCommand, Project } from "../support/project";
import { describeWith, needs } from "../support/requirements";
import { eventually } from "../support/run";
import { closeServer, listenOnLoopback, selfSigned } from "../support/stand-in";

describeWith([needs.linux(), needs.programs("kubectl", "crane", "terraform", "openssl")], "Ctrl-C", () => {
  const project = new Project({ files: { "main.ts": "export {};" } });
  let server: ReturnType<typeof createServer>;
  let env: NodeJS.ProcessEnv;
  let requests = 0;

  beforeAll(async () => {
    // It is both the API server and the registry, and never answers.
    const { key, cert, file } = selfSigned(project.directory, "IP:127.0.0.1");
    server = createServer({ key, cert }, () => requests++);
    const address = `127.0.0.1:${await listenOnLoopback(server)}`;
    const kubeconfig = {
      clusters: [{ name: "silent", cluster: { server: `https://${address}`, "certificate-authority": file } }],
      users: [{ name: "silent", user: { token: "none" } }],
      contexts: [{ name: "silent", context: { cluster: "silent", user: "silent" } }],
      "current-context": "silent",
    };
    project.write({ kubeconfig: JSON.stringify(kubeconfig) });
    env = { KUBECONFIG: project.path("kubeconfig"), SSL_CERT_FILE: file, DOCKER_CONFIG: project.directory };
    project.synth((app) => {
      const stack = new KubernetesStack(app, "shop", {
        cluster: {
          connection: { auth: { kind: "kubeconfig", path: "kubeconfig", context: "silent" } },
          network: { cni: "calico" },
          registry: { server: address },
        },
        backend: { kind: "local", directory: ".state" },
      });
      const main = { path: "main.ts", base: `${address}/base:1` };
      new Deployment(new Namespace(stack, "shop"), "web", { containers: [{ main }] });
    });
  });
  afterAll(() => closeServer(server));

  async function interrupt(args: string, isUnderWay: (command: RunningCommand) => boolean): Promise<number | string> {
    const line = [process.execPath, await builtCommand(), ...args.split(" ")];
    const command = new RunningCommand(line, { cwd: project.directory, env });
    try {
      await eventually(() => expect([command.output, isUnderWay(command)]).toEqual([command.output, true]), 60);
      command.signalGroup("SIGINT");
      await command.expectNothingLeft();
      return await command.ended;
    } finally {
      await command.killAll();
    }
  }

  test.each([
    "network --live --skip-synth",
    "import --live --namespace shop",
    "shell shop/web --skip-synth",
    "images --skip-synth",
    "state recover --write --skip-synth",
  ])("during keelson %s leaves no process or file", async (args) => {
    const before = requests;
    expect(await interrupt(args, () => requests > before)).toBe("SIGINT");
  });

  test("during a synth ends the app too", async () => {
    project.write({ "cdktf.json": JSON.stringify({ app: "sleep 600; true" }) });
    const isSleeping = (command: RunningCommand) => command.processes().some((each) => each.command === "sleep 600 ");
    expect(await interrupt("network", isSleeping)).toBe("SIGINT");
  });
});
