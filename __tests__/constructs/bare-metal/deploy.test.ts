import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { TerraformVariable } from "cdktf";
import { KubernetesStack, Namespace, Stack } from "keelson";
import { K0sCluster, type K0sClusterProps, type K0sNode } from "keelson/bare-metal";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { plannedActions, Project } from "../../support/project";
import { describeWith, needs, testWith } from "../../support/requirements";
import { scratchDirectory } from "../../support/scratch";
import { BACKEND, BASE, FIRST, readK0sctl } from "./fixtures";

const WORKER: K0sNode = { name: "pi-2", os: "flatcar", privateIpv4: "10.0.0.12" };
const FOLDER = "out $(touch x) ${HOME} 'a' \"b\" [*]";
const APPLY = "apply --config k0sctl.yaml";
const FETCH = "kubeconfig --config k0sctl.yaml --address https://10.0.0.11:6443";

describeWith([needs.controlPlane()], "the life of a bare-metal cluster, with a stand-in for k0sctl", () => {
  let plane: ControlPlane;
  let project: Project;
  let standIn: string;
  const namespace = uniqueName("edge");

  function newProject(binary?: "tofu"): Project {
    const env = { PATH: `${standIn}:${process.env.PATH}`, STAND_IN: standIn, DRY_RUN: "1" };
    return new Project({ binary, env });
  }

  /** The calls since the last look. */
  function calls(): string[] {
    const recorded = readFileSync(join(standIn, "calls"), "utf8").split("\n").filter(Boolean);
    writeFileSync(join(standIn, "calls"), "");
    return recorded;
  }

  function synth(props: Partial<K0sClusterProps> | undefined, releaseData?: string[]) {
    project.synth((app) => {
      const stack = new Stack(app, "cluster", { backend: BACKEND, releaseData });
      if (!props) return;
      const cluster = new K0sCluster(stack, "edge", {
        ...BASE,
        nodes: [FIRST, WORKER],
        outputDirectory: FOLDER,
        ...props,
      });
      new Namespace(new KubernetesStack(app, "shop", { cluster, backend: BACKEND }), namespace);
    });
    return project.stack("cluster");
  }
  const file = (name = "") => project.path(FOLDER, "edge", name);
  const listed = () => readdirSync(file()).filter((name) => !name.startsWith(".") || name.startsWith(".partial"));

  beforeAll(async () => {
    plane = await sharedControlPlane();
    const kubeconfig = (await plane.kubectl(["config", "view", "--raw", "--flatten"])).replaceAll(
      plane.context,
      "edge",
    );
    standIn = scratchDirectory("k0sctl", { calls: "", kubeconfig });
    symlinkSync(join(__dirname, "k0sctl-stand-in.sh"), join(standIn, "k0sctl"));
    project = newProject();
  });

  test("the first deploy only writes files", async () => {
    const stack = synth({});
    await stack.apply();
    expect(listed()).toEqual(["k0sctl.yaml", "pi-1.ign", "pi-2.ign"]);
    expect(readFileSync(file(".gitignore"), "utf8")).toBe("*\n");
    expect(calls()).toEqual([]);
    await stack.expectEmptyPlan();
  });

  test("once booted, a failed k0sctl run is tried again, and then the kubeconfig is fetched", async () => {
    const stack = synth({ booted: true });
    for (const [command, expected] of [
      ["apply", [APPLY]],
      ["kubeconfig", [APPLY, FETCH]],
    ] as const) {
      writeFileSync(join(standIn, `fail-${command}`), "");
      expect((await stack.tryApply()).status).toBe(1);
      rmSync(join(standIn, `fail-${command}`));
      expect([calls(), listed()]).toEqual([expected, ["k0sctl.yaml", "pi-1.ign", "pi-2.ign"]]);
    }
    const { output } = await stack.apply();
    expect(calls()).toEqual([FETCH]);
    expect(statSync(file("kubeconfig")).mode & 0o777).toBe(0o600);
    expect(output + (await stack.state())).not.toContain(plane.token);
    await stack.expectEmptyPlan();
  });

  test("it is then a cluster like any other", async () => {
    await project.stack("shop").apply();
    expect(await plane.exists("namespace", namespace)).toBe(true);
  });

  test("deleted or edited files come back, without running k0sctl apply", async () => {
    const stack = project.stack("cluster");
    const ignition = readFileSync(file("pi-1.ign"), "utf8");
    writeFileSync(file("pi-1.ign"), "{}");
    await stack.apply();
    expect([readFileSync(file("pi-1.ign"), "utf8"), calls()]).toEqual([ignition, []]);
    rmSync(project.path(FOLDER), { recursive: true });
    await stack.apply();
    expect([listed(), calls()]).toEqual([["k0sctl.yaml", "kubeconfig", "pi-1.ign", "pi-2.ign"], [FETCH]]);
    await stack.expectEmptyPlan();
  });

  test("k0sctl runs for a new config or revision, and not for a new Ignition file", async () => {
    const replaced = async (props: Partial<K0sClusterProps>) =>
      Object.keys(plannedActions(await synth({ booted: true, ...props }).plan()));
    expect(await replaced({ hosts: { kernelModules: ["rbd"] } })).toEqual(["terraform_data.k0s_edge_write"]);
    expect(await replaced({ revision: 2 })).toContain("terraform_data.k0s_edge_apply");
    expect(await replaced({ version: "v1.35.3+k0s.0" })).toContain("terraform_data.k0s_edge_apply");
  });

  test("renaming or removing a node resets nothing, and deletes only that node's file", async () => {
    writeFileSync(file("mine.ign"), "");
    await synth({ booted: true, nodes: [FIRST, { ...WORKER, name: "renamed" }] }).apply();
    const renamed = readFileSync(join(standIn, "config.yaml"), "utf8");
    await synth({ booted: true, nodes: [FIRST] }).apply();
    expect(calls()).toEqual([APPLY, FETCH, APPLY, FETCH]);
    expect(renamed + readFileSync(join(standIn, "config.yaml"), "utf8")).not.toContain("reset");
    expect(listed()).toEqual(["k0sctl.yaml", "kubeconfig", "mine.ign", "pi-1.ign"]);
  });

  test("the cluster cannot be dropped or destroyed until it is released, and even then no machine is touched", async () => {
    expect((await project.stack("cluster").tryDestroy()).output).toContain("K0sCluster/edge");
    expect(await synth(undefined).tryApply()).toMatchObject({
      status: 1,
      output: expect.stringContaining("K0sCluster/edge"),
    });
    const stack = synth({ booted: true, nodes: [FIRST], deletionProtection: false });
    await stack.apply();
    await stack.destroy();
    expect([calls(), existsSync(file("kubeconfig"))]).toEqual([[], true]);
  });

  for (const binary of [undefined, "tofu"] as const) {
    testWith(
      [needs.programs(binary ?? "terraform")],
      `a token in a unit, a file or a hook resolves among literal text, with ${binary ?? "terraform"}`,
      async () => {
        const other = newProject(binary);
        const textWith = (value: string) => `echo \${HOME} %{http_code} $\${x} "\\1 &" $${value} \${${value}}`;
        other.synth((app) => {
          const stack = new Stack(app, "cluster", { backend: BACKEND });
          const text = textWith(new TerraformVariable(stack, "site", { type: "string" }).stringValue);
          const hosts = {
            files: [{ path: "/etc/site", content: text }],
            units: [{ name: "a.service", content: `[Service]\nExecStart=${text}\n` }],
          };
          new K0sCluster(stack, "edge", { ...BASE, booted: true, hosts, hooks: { install: { after: [text] } } });
        });
        const stack = other.stack("cluster");
        for (const site of ["oslo", 'a "$b" <c>']) {
          await stack.apply({ env: { TF_VAR_site: site } });
          const ignition = JSON.parse(readFileSync(other.path(".keelson/clusters/edge/pi-1.ign"), "utf8"));
          expect(ignition.systemd.units[0].contents).toBe(`[Service]\nExecStart=${textWith(site)}\n`);
          expect(ignition.storage.files.at(-1).contents.source).toBe(`data:;base64,${btoa(textWith(site))}`);
          const [host] = readK0sctl(readFileSync(join(standIn, "config.yaml"), "utf8")).spec.hosts;
          expect([host?.hooks.install?.after, calls()]).toEqual([[textWith(site)], [APPLY, FETCH]]);
        }
        await stack.expectEmptyPlan({ env: { TF_VAR_site: 'a "$b" <c>' } });
      },
    );
  }
});
