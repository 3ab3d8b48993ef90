// One application through several deploys. The tests run in order, and each leaves it healthy for the next.
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import {
  ConfigMap,
  CronJob,
  DaemonSet,
  Deployment,
  GeneratedSecret,
  Job,
  KubernetesStack,
  Namespace,
  RegistrySecret,
  Secret,
  SecretValue,
  StatefulSet,
} from "keelson";
import { BUSYBOX_IMAGE as image, PRIVATE_REGISTRY, TestNode, whyNoNode } from "../../support/node";
import { buildahEnvironment } from "../../support/node/buildah";
import { builtCommand, Project } from "../../support/project";
import { describeWith } from "../../support/requirements";
import { eventually, succeeded } from "../../support/run";
import { REPOSITORY } from "../../support/scratch";

const FILES = {
  "api/main.ts": `
    import { createServer } from "node:http";
    import { answer } from "./answer";
    createServer((_request, response) => response.end(answer + " " + process.env.GREETING)).listen(8080);`,
  "api/answer.ts": 'export const answer: string = "api 1";',
  "web/Dockerfile": `FROM ${image}\nUSER 0\nCOPY site /site\nRUN echo built >> /site/index.html\nCMD ["httpd", "-f", "-p", "8080", "-h", "/site"]\n`,
  "web/site/index.html": "web ",
};

const sh = (script: string) => ["sh", "-c", script];
const work = { claim: { name: "work", size: "1Gi" } };
const quick = { terminationGracePeriodSeconds: 1 };

describeWith([whyNoNode()], "an application on a node", () => {
  let node: TestNode;
  let project: Project;
  let base: string;
  let adoptedBefore: string;
  const version = { greeting: "hello", licence: 1, db: 1, migration: "true", web: 1 };

  function synth(changes: Partial<typeof version> = {}) {
    Object.assign(version, changes);
    project.synth((app) => {
      const { server, username } = PRIVATE_REGISTRY;
      const credentials = { username, password: SecretValue.variable("registry") };
      const stack = new KubernetesStack(app, "shop", {
        cluster: { ...node.cluster, registry: { server, credentials } },
        backend: { kind: "local", directory: ".state" },
      });
      const shop = new Namespace(stack, "shop");
      const pullSecrets = [new RegistrySecret(shop, "registry", { server, ...credentials })];
      const settings = new ConfigMap(shop, "settings", { data: { greeting: version.greeting } });
      const licence = new Secret(shop, "licence", {
        data: { key: SecretValue.variable("licence") },
        revision: version.licence,
      });

      const db = new StatefulSet(shop, "db", {
        ...quick,
        containers: [
          {
            image,
            command: ["httpd", "-f", "-p", "5432", "-h", "/data"],
            ports: [{ port: 5432 }],
            env: { VERSION: version.db, PASSWORD: new GeneratedSecret(shop, "login").key("password") },
            mounts: { "/data": { claim: { size: "1Gi" } } },
          },
        ],
      });
      const api = new Deployment(shop, "api", {
        pullSecrets,
        containers: [
          {
            main: { path: "api/main.ts", base },
            ports: [{ port: 8080, servicePort: 80 }],
            readiness: { http: "/", periodSeconds: 1 },
            env: { GREETING: settings.key("greeting") },
          },
        ],
      });
      const migration = new Job(shop, "migration", {
        backoffLimit: 0,
        containers: [{ image, command: sh(version.migration), env: { DB: db.host } }],
      });
      const web = new Deployment(shop, "web", {
        ...quick,
        pullSecrets,
        containers: [
          {
            context: "web",
            ports: [{ port: 8080 }],
            env: { API: api.host, DB_0: db.podHost(0), VERSION: version.web, EMPTY: "", ZERO: 0, OFF: false },
          },
        ],
      });
      migration.rollsOutAfter(db);
      web.rollsOutAfter(migration);
      migration.allowTo(db);
      web.allowTo(api);

      new Deployment(shop, "worker", {
        initContainers: [{ image, command: sh("echo ${HOSTNAME} >> /work/starts"), mounts: { "/work": work } }],
        containers: [{ image, mounts: { "/work": work, "/licence": licence } }],
      });
      new DaemonSet(shop, "agent", { containers: [{ image, env: { NODE: { field: "spec.nodeName" } } }] });
      new CronJob(shop, "report", { schedule: "@yearly", containers: [{ image, command: ["echo", "reported"] }] });
      new Deployment(Namespace.existing(stack, "default"), "legacy", {
        adopt: true,
        defaults: false,
        selector: { app: "legacy" },
        containers: [{ name: "busybox", image }],
      });
    });
    return project.stack("shop");
  }

  const keelson = async (...args: string[]) =>
    succeeded(await project.keelson([args[0] ?? "", "--skip-synth", ...args.slice(1)]), args.join(" ")).stdout;
  const inside = (workload: string, script: string) => keelson("shell", workload, "--", ...sh(script));
  const uids = (namespace: string, ...what: string[]) =>
    node.kubectl("get", "--namespace", namespace, ...what, "--output=jsonpath={..metadata.uid}");
  const podsOf = (name: string) => uids("shop", "pods", `--selector=app.kubernetes.io/name=${name}`);
  const adopted = () => uids("default", "deployment/legacy");

  beforeAll(async () => {
    node = await TestNode.start();
    base = await node.pushNodeJsImage();
    await builtCommand();
    const secrets = { TF_VAR_registry: PRIVATE_REGISTRY.password, TF_VAR_licence: "first" };
    project = new Project({ prefix: node.prefix, env: { ...(await buildahEnvironment()), ...secrets }, files: FILES });
    await node.kubectl("create", "deployment", "legacy", `--image=${image}`);
    await node.kubectl("rollout", "status", "deployment/legacy");
    adoptedBefore = await adopted();

    synth();
    const cdktf = join(REPOSITORY, "node_modules", ".bin", "cdktf");
    const deploy = await project.run([cdktf, "deploy", "--skip-synth", "--skip-provider-lock", "--auto-approve"]);
    expect(succeeded(deploy, "cdktf deploy").output).not.toContain("w0rd");
  }, 900_000);
  afterAll(() => node?.stop());

  test("the front end, built from a Dockerfile, reaches the API, built from a program, through DNS", async () => {
    expect(await inside("web", "wget -qO- http://web:8080; wget -qO- http://$API")).toBe("web built\napi 1 hello");
  });

  test("a StatefulSet's pod has a name in DNS, and its claim binds on first use and is writable", async () => {
    await inside("db", "echo order 1 > /data/orders");
    expect(await eventually(() => inside("web", "wget -qO- http://$DB_0:5432/orders"))).toBe("order 1\n");
  });

  test('"", 0, false and pod fields arrive as variables', async () => {
    expect(await inside("web", 'echo "${EMPTY-unset},$ZERO,$OFF"')).toBe(",0,false\n");
    expect(await eventually(() => inside("agent", "echo $NODE"))).toBe("test-node\n");
  });

  test("a container runs hardened, with a writable /tmp", async () => {
    const script = "id -u; touch /tmp/a && ! touch /a 2>/dev/null && grep CapBnd /proc/1/status";
    expect(await inside("worker", script)).toBe("65532\nCapBnd:\t0000000000000000\n");
  });

  test("a CronJob's run completes", async () => {
    await node.kubectl("create", "job", "--namespace=shop", "report-1", "--from=cronjob/report");
    expect(await eventually(() => keelson("logs", "report", "--no-follow"))).toContain("reported");
  });

  test("a Deployment made by kubectl is adopted and keeps its UID", async () => {
    expect(await project.stack("shop").state()).toContain('"default/legacy"');
    expect(await adopted()).toBe(adoptedBefore);
  });

  test("the registry's password is in no file", async () => {
    expect((await project.run(["grep", "--recursive", "--files-with-matches", "w0rd", "."])).stdout).toBe("");
  });

  test("the second plan is empty, so the Job runs once, also after a restart by hand and with a new secret value", async () => {
    await node.kubectl("rollout", "restart", "--namespace=shop", "daemonset/agent");
    await synth().expectEmptyPlan({ env: { TF_VAR_licence: "second" } });
  });

  test("a changed ConfigMap, secret revision and StatefulSet roll their pods and no others, and data is kept", async () => {
    const [web, db, job] = [await podsOf("web"), await podsOf("db"), await uids("shop", "job/migration")];
    const password = await inside("db", "echo $PASSWORD");
    await synth({ greeting: "welcome", licence: 2, db: 2 }).apply({ env: { TF_VAR_licence: "second" } });

    expect(await inside("api", "echo $GREETING")).toBe("welcome\n");
    expect(await inside("worker", "cat /licence/key; echo; sort -u /work/starts | wc -l")).toBe("second\n2\n");
    expect(await podsOf("db")).not.toBe(db);
    expect(await inside("db", "cat /data/orders; echo $PASSWORD")).toBe(`order 1\n${password}`);
    expect([await podsOf("web"), await uids("shop", "job/migration")]).toEqual([web, job]);
  });

  test("a failed Job and a failed build leave the old pods serving", async () => {
    const before = await podsOf("web");
    project.write({ "api/answer.ts": "export const answer = ;" });
    const { status, output } = await synth({ migration: "wget -O- http://$DB:5432/unlocked", web: 2 }).tryApply();

    expect(status).toBe(1);
    expect(output).toContain("shop/migration is in failed state");
    expect(output).toContain('Unexpected ";"');
    expect(await podsOf("web")).toBe(before);
    expect(await inside("web", "echo $VERSION; wget -qO- http://$API")).toBe("1\napi 1 welcome");
    expect(await keelson("logs", "migration")).toContain("404 Not Found");
  });

  test("the next deploy runs the same Job again, and then the rollout", async () => {
    await inside("db", "touch /data/unlocked");
    project.write({ "api/answer.ts": 'export const answer = "api 2";' });
    await synth().apply();

    await eventually(async () => expect(await inside("web", "echo $VERSION; wget -qO- $API")).toBe("2\napi 2 welcome"));
    await project.stack("shop").expectEmptyPlan();
  });

  test("a program stops at SIGTERM, though it is its container's first process", async () => {
    await project.keelson(["shell", "--skip-synth", "api", "--", "kill", "1"]);
    const exitCodes = ["--selector=app.kubernetes.io/name=api", "--output=jsonpath={..lastState.terminated.exitCode}"];
    await eventually(async () =>
      expect(await node.kubectl("get", "pods", "--namespace=shop", ...exitCodes)).toBe("143"),
    );
  });
});
