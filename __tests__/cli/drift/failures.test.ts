import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import * as keelson from "keelson";
import { type PrivateControlPlane, privateControlPlane } from "../../support/control-plane";
import { builtCommand, Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { eventually } from "../../support/run";
import { scratchDirectory } from "../../support/scratch";
import { type Certificate, certificate } from "../../support/stand-in";
import { drift, Editor, expectClean, LOCAL } from "./support";

/** Passes connections on to the API server, and can hold them, so that a test acts while a check is under way. */
class Relay {
  /** How many bytes of answers get through before it holds the rest. */
  allowance = Infinity;
  readonly sockets = new Set<Socket>();
  private readonly server = createServer((client) => {
    const upstream = connect(this.upstreamPort, "127.0.0.1");
    for (const socket of [client, upstream]) {
      this.sockets.add(socket);
      socket.on("error", () => {}).on("close", () => [client, upstream].forEach((each) => each.destroy()));
    }
    client.pipe(upstream);
    upstream.on("data", (chunk: Buffer) => (this.allowance -= chunk.length) > 0 && client.write(chunk));
  });

  constructor(private readonly upstreamPort: number) {}

  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  holding(): Promise<void> {
    return eventually(() => expect(this.allowance).toBeLessThanOrEqual(0));
  }

  stop(): void {
    this.sockets.forEach((socket) => socket.destroy());
    this.server.close();
  }
}

/** The RBAC objects that the guide tells users to create. */
function documentedRole(): string {
  const guide = readFileSync(`${__dirname}/../../../docs/drift.md`, "utf8");
  return /```yaml\n(apiVersion: rbac.*?)```/s.exec(guide)?.[1] ?? "";
}

function processesThatMention(text: string): string[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8");
      return command.includes(text) ? [command] : [];
    } catch {
      return [];
    }
  });
}

describeWith(
  [needs.controlPlane(), needs.linux(), needs.programs("openssl")],
  "drift's connections and failures",
  () => {
    const project = new Project();
    const variable = keelson.SecretValue.variable;
    const TOKEN: keelson.Authentication = { kind: "token", token: variable("token") };
    let plane: PrivateControlPlane;
    let relay: Relay;
    let checker: Certificate;
    let endpoint: string;
    let reader: string;
    const as = (token: string) => ({ env: { TF_VAR_token: token } });

    function synth(auth: keelson.Authentication = TOKEN): void {
      project.synth((app) => {
        const stack = (id: string, connection: keelson.Connection) =>
          new keelson.KubernetesStack(app, id, {
            cluster: { name: id, connection, network: { cni: "calico" } },
            backend: LOCAL,
          });
        const shop = stack("shop", { auth, endpoint, caBundle: plane.caBundle });
        // More than one page of a list, and too many namespaces to list each one.
        for (const name of ["a", "b", "c", "d"])
          new keelson.ConfigMap(new keelson.Namespace(shop, name, { isolated: false }), "zzz", { data: { a: "b" } });
        new keelson.Namespace(stack("other", plane.cluster.connection), "other", { isolated: false });
        const early = stack("early", plane.cluster.connection);
        stack("late", plane.cluster.connection).addDependency(early);
      });
    }

    beforeAll(async () => {
      checker = certificate(project.directory, "/CN=checker/O=keelson-drift");
      plane = await privateControlPlane({ apiServerArguments: [`--client-ca-file=${checker.file}`] });
      relay = new Relay(Number(new URL(plane.endpoint).port));
      endpoint = await relay.start();
      synth();
      await Promise.all([project.stack("shop").apply(as(plane.token)), project.stack("other").apply()]);
      await plane.apply(documentedRole());
      await plane.kubectl(["create", "serviceaccount", "reader", "-n", "kube-public"]);
      await plane.kubectl([
        "create",
        "clusterrolebinding",
        "reader",
        "--clusterrole=keelson-drift",
        "--serviceaccount=kube-public:reader",
      ]);
      reader = (await plane.kubectl(["create", "token", "reader", "-n", "kube-public"])).trim();
    });

    afterAll(async () => {
      relay?.stop();
      await plane?.stop();
    });

    test("a stack that was never deployed, or waits for one, is neither clean nor an error", async () => {
      const { status, stacks } = await drift(project, ["early", "late"]);
      expect(stacks).toMatchObject([
        { status: "not-deployed" },
        { status: "waiting-for-upstream", reason: "Deploy early first." },
      ]);
      expect(status).toBe(0);
    });

    test("the documented role is enough, with a token, a client certificate or an exec plugin", async () => {
      const credential = `{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"$PASSED"}}`;
      writeFileSync(project.path("login.sh"), `#!/bin/sh\ncat <<END\n${credential}\nEND\n`, { mode: 0o755 });
      const env = { TF_VAR_token: reader, TF_VAR_certificate: String(checker.cert), TF_VAR_key: String(checker.key) };
      const kinds: keelson.Authentication[] = [
        { kind: "client-certificate", certificate: variable("certificate"), key: variable("key") },
        { kind: "exec", command: "./login.sh", env: { PASSED: variable("token") } },
        TOKEN,
      ];
      for (const auth of kinds) {
        synth(auth);
        expect((await expectClean(project, ["shop"], { env })).stacks[0]?.checked).toBe(8);
      }
    });

    test("it reads every page of a list", async () => {
      const create = Array.from({ length: 510 }, (_, index) => ({
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: `n${index}`, namespace: "b" },
      }));
      const editor = new Editor(plane, "curl");
      for (const object of create) await editor.must("POST", "/api/v1/namespaces/b/configmaps", object);
      const { findings } = await drift(project, ["shop"], as(reader));
      expect(findings.map(({ type }) => type)).toEqual(create.map(() => "unmanaged"));
      await editor.must("DELETE", "/api/v1/namespaces/b/configmaps?fieldSelector=metadata.name!%3Dzzz");
    });

    test("refused or missing credentials and a forbidden list fail that stack, and the others still report", async () => {
      await plane.kubectl(["create", "serviceaccount", "nobody", "-n", "kube-public"]);
      const powerless = (await plane.kubectl(["create", "token", "nobody", "-n", "kube-public"])).trim();
      const cases = [
        ["expired", /Unauthorized/],
        ["", /Set TF_VAR_token/],
        [powerless, /forbidden.*cannot list/],
      ] as const;
      for (const [token, reason] of cases) {
        const { status, stacks } = await drift(project, ["shop", "other"], as(token));
        expect(stacks).toMatchObject([
          { name: "other", status: "clean" },
          { status: "failed", reason: expect.stringMatching(reason), findings: [] },
        ]);
        expect(status).toBe(1);
      }
    });

    test("a sign-in plugin's own complaint is passed on", async () => {
      synth({ kind: "exec", command: "sh", args: ["-c", "echo Your session has expired >&2; exit 1"] });
      const { stacks } = await drift(project, ["shop"]);
      synth();
      expect(stacks).toMatchObject([{ status: "failed", reason: expect.stringContaining("Your session has expired") }]);
    });

    test("a damaged state fails the stack, and is not quoted", async () => {
      project.write({ ".state/early.tfstate": '{"password": hunter2' });
      const { stacks, output: printed } = await drift(project, ["early"]);
      expect(stacks).toMatchObject([
        { status: "failed", reason: expect.stringContaining("early.tfstate is not valid JSON") },
      ]);
      expect(printed).not.toContain("hunter2");
    });

    test.each(["SIGINT", "SIGTERM"] as const)(
      "%s leaves no process or file, and no secret was in either",
      async (signal) => {
        const temporary = scratchDirectory("t");
        relay.allowance = 1;
        const env = { ...process.env, TMPDIR: temporary, TF_VAR_token: reader };
        const child = spawn(process.execPath, [await builtCommand(), "drift", "--skip-synth", "shop"], {
          cwd: project.directory,
          env,
          stdio: "ignore",
        });
        await relay.holding();
        expect(processesThatMention(temporary)).toEqual([expect.stringContaining("proxy")]);
        expect(processesThatMention(reader)).toEqual([]);
        const files = readdirSync(temporary, { recursive: true, withFileTypes: true }).filter((entry) =>
          entry.isFile(),
        );
        expect(files.map((file) => readFileSync(`${file.parentPath}/${file.name}`, "utf8"))).toEqual([
          expect.not.stringContaining(reader),
        ]);

        child.kill(signal);
        expect(await once(child, "exit")).toEqual([null, signal]);
        await eventually(() => expect(processesThatMention(temporary)).toEqual([]), 10);
        expect(readdirSync(temporary)).toEqual([]);
      },
    );

    test("an API server that stops during a check fails it, and nothing is reported as deleted", async () => {
      relay.allowance = 20_000;
      const check = drift(project, ["shop"], as(reader));
      await relay.holding();
      await plane.stop();
      const { status, stacks } = await check;
      expect(stacks).toMatchObject([
        { status: "failed", reason: expect.stringContaining("Cannot reach the API server"), findings: [] },
      ]);
      expect(status).toBe(1);
    });
  },
);
