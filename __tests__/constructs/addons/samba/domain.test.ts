import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { KubernetesStack, Namespace, SecretValue } from "keelson";
import { SambaDomainController } from "keelson/addons";
import { TestNode, whyNoNode } from "../../../support/node";
import { Project } from "../../../support/project";
import { describeWith, needs } from "../../../support/requirements";
import { eventually } from "../../../support/run";
import { sambaRootFilesystem } from "./image";

const DOMAIN = "ad.example.com";
const PASSWORD = `Aa1 'it's' "$HOME" $(id) \${x} %s \\`;
const DATABASE = "/var/lib/samba/private/sam.ldb";

describeWith([whyNoNode(), needs.terraform()], "a Samba domain on a node", () => {
  let node: TestNode;
  let project: Project;

  const kubectl = (...args: string[]) => node.kubectl("--namespace=directory", ...args);
  const inPod = (name: string, ...command: string[]) => kubectl("exec", `${name}-0`, "--", ...command);
  const search = (name: string, filter: string, attribute: string) =>
    inPod(name, "ldbsearch", "-H", DATABASE, filter, attribute).then(
      (found) => new RegExp(`^${attribute}: (.*)$`, "m").exec(found)?.[1],
    );
  const sidOf = (name: string, user: string) => search(name, `(sAMAccountName=${user})`, "objectSid");
  const addressOf = (name: string) => kubectl("get", "service", name, "--output=jsonpath={.spec.clusterIP}");
  const resolve = async (name: string, host: string) => (await inPod(name, "getent", "hosts", host)).split(" ")[0];

  const ready = (name: string) =>
    eventually(() => kubectl("wait", "--for=condition=Ready", "--timeout=200s", `pod/${name}-0`));
  const restart = (name: string) => kubectl("delete", `pod/${name}-0`).then(() => ready(name));

  beforeAll(async () => {
    const [started, layer] = await Promise.all([TestNode.start().then((it) => (node = it)), sambaRootFilesystem()]);
    const image = await started.pushImage("samba:1", layer);
    project = new Project({ prefix: node.prefix, env: { TF_VAR_password: PASSWORD } });
    project.synth((app) => {
      const stack = new KubernetesStack(app, "directory", {
        cluster: node.cluster,
        backend: { kind: "local", directory: ".state" },
      });
      const namespace = new Namespace(stack, "directory", { securityLevel: "baseline" });
      const common = { domain: DOMAIN, image, timeoutSeconds: 400 };
      const first = new SambaDomainController(namespace, "dc1", {
        ...common,
        action: { kind: "provision", password: SecretValue.variable("password"), nameServers: [] },
        service: { dnsNames: { ldap: `ldap.${DOMAIN}` } },
        settings: { "server string": "costs $5, $$ or $(SAMBA_DOMAIN)" },
      });
      new SambaDomainController(namespace, "dc2", {
        ...common,
        action: { kind: "join", nameServers: first.nameServers, password: first.password },
      });
    });
    const applied = await project.stack("directory").tryApply();
    if (applied.status !== 0) {
      const logs = await kubectl("logs", "--selector=keelson/statefulset", "--tail=30").catch(String);
      throw new Error(`${applied.output}\n${logs}`);
    }
  }, 1_200_000);

  afterAll(() => node?.stop());

  test("a user made on the first controller appears on the second", async () => {
    await inPod("dc1", "samba-tool", "user", "add", "ada", "Analytical-1");
    const sid = await sidOf("dc1", "ada");
    expect(sid).toMatch(/^S-1-5-21-/);
    await eventually(async () => expect(await sidOf("dc2", "ada")).toBe(sid));
  });

  test("a password with quotes and $ logs in, and is in no log or state", async () => {
    const list = ["samba-tool", "user", "list", `--URL=ldap://dc2.${DOMAIN}`, "--username=Administrator"];
    expect(await inPod("dc1", "env", `PASSWD=${PASSWORD}`, ...list)).toContain("ada");
    await expect(inPod("dc1", "env", "PASSWD=wrong", ...list)).rejects.toThrow(/LOGON_FAILURE|INVALID_CREDENTIALS/);
    const texts = [
      await kubectl("logs", "dc1-0"),
      await kubectl("logs", "dc2-0"),
      await project.stack("directory").state(),
    ];
    for (const text of texts) expect(text).not.toContain("$(id)");
  });

  test("an ordinary administrator writes a group policy with its Windows ACLs, without SYS_ADMIN", async () => {
    await inPod("dc1", "samba-tool", "group", "addmembers", "Domain Admins", "ada");
    const create = ["samba-tool", "gpo", "create", "desks", `-Hldap://dc1.${DOMAIN}`, "--username=ada"];
    expect(await inPod("dc1", "env", "PASSWD=Analytical-1", ...create)).toContain("created as");
    // CHOWN, DAC_OVERRIDE, FOWNER, SETGID, SETUID and NET_BIND_SERVICE.
    expect(await inPod("dc1", "grep", "CapBnd", "/proc/1/status")).toMatch(/\s0+4cb$/m);
  });

  test("DNS has the Services' addresses and not the pods', and settings arrive as typed", async () => {
    const [first, second] = [await addressOf("dc1"), await addressOf("dc2")];
    await eventually(async () => expect(await resolve("dc1", `ldap.${DOMAIN}`)).toBe(first));
    const records = await inPod("dc1", "getent", "ahostsv4", `dc2.${DOMAIN}`);
    expect(new Set(records.match(/^[\d.]+/gm))).toEqual(new Set([second]));
    expect(await resolve("dc2", `dc1.${DOMAIN}`)).toBe(first);
    expect(await inPod("dc1", "cat", "/etc/samba/smb.conf")).toContain(
      "server string = costs $5, $$ or $(SAMBA_DOMAIN)\n",
    );
  });

  test("the Service has every port that Samba listens on", async () => {
    const service = JSON.parse(await kubectl("get", "service", "dc1", "--output=json"));
    const served = service.spec.ports.map(({ protocol, port }: Record<string, string>) => `${protocol}/${port}`);
    const sockets = async (protocol: string, state: string) =>
      [
        ...(await inPod("dc1", "cat", `/proc/net/${protocol}`)).matchAll(
          new RegExp(`0{8}:(\\w{4}) 0{8}:0000 ${state}`, "g"),
        ),
      ].map(([, port = ""]) => `${protocol.toUpperCase()}/${parseInt(port, 16)}`);
    const open = [...(await sockets("tcp", "0A")), ...(await sockets("udp", "07")).filter((port) => port.length < 9)];
    expect(open.length).toBeGreaterThan(15);
    expect(served).toEqual(expect.arrayContaining(open));
  });

  test("a volume is not started under another name", async () => {
    const start = inPod("dc1", "env", "SAMBA_DOMAIN=other.example.com", "bash", "/keelson/start.sh");
    await expect(start).rejects.toThrow('The volume belongs to "DC1 AD.EXAMPLE.COM AD"');
  });

  test("both keep their data over a restart, never set up again, and go on replicating", async () => {
    const sid = await sidOf("dc1", "ada");
    // The worst order: the first asks for changes, and so to be told of later ones, while the second is still away.
    await kubectl("scale", "statefulset/dc2", "--replicas=0");
    await restart("dc1");
    const status = () => inPod("dc1", "samba-tool", "drs", "showrepl", "127.0.0.1");
    await eventually(
      async () => expect(await status()).toMatch(/^DC=ad,.*\n.*DC2.*\n.*\n.*Last attempt .* failed/m),
      200,
    );
    await kubectl("scale", "statefulset/dc2", "--replicas=1");
    await ready("dc2");
    for (const name of ["dc1", "dc2"]) {
      expect(await sidOf(name, "ada")).toBe(sid);
      expect(await kubectl("logs", `${name}-0`)).toMatch(/^Found the directory of an earlier start/);
    }
    await inPod("dc2", "samba-tool", "user", "add", "grace", "Compiler-1952");
    await eventually(async () => expect(await sidOf("dc1", "grace")).toMatch(/^S-1-5-21-/), 150);
    await project.stack("directory").expectEmptyPlan();
  }, 600_000);

  test("a join that was cut short starts again, and a controller's new address reaches the other", async () => {
    await inPod("dc2", "touch", "/var/lib/samba/unfinished");
    await restart("dc2");
    expect(await kubectl("logs", "dc2-0")).toMatch(/^The last attempt to join did not finish/);
    expect(await sidOf("dc2", "ada")).toBe(await sidOf("dc1", "ada"));

    await kubectl("expose", "service", "dc2", "--name=moved");
    const address = await addressOf("moved");
    await kubectl("set", "env", "statefulset/dc2", `SAMBA_ADDRESS=${address}`);
    await eventually(async () => expect(await resolve("dc1", `dc2.${DOMAIN}`)).toBe(address), 200);
    await kubectl("rollout", "status", "statefulset/dc2");
  });

  test("the first controller does not start a second forest when its volume is lost", async () => {
    await kubectl("delete", "pvc", "data-dc1-0", "--wait=false");
    await kubectl("delete", "pod", "dc1-0");
    await eventually(async () => {
      // The replacement may have been made while the old claim still existed.
      if ((await kubectl("get", "pvc", "data-dc1-0", "--ignore-not-found")) === "")
        await kubectl("delete", "pod", "dc1-0");
      expect(await kubectl("logs", "dc1-0")).toContain("would start a second forest");
    }, 200);
  });
});
