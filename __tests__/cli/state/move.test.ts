import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { GeneratedSecret, KubernetesStack, Namespace } from "keelson";
import { defineApplication, fingerprint, LICENCE } from "../../faults/application";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { echoChart } from "../../support/fixtures";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { TerraformCloud } from "../../support/terraform-cloud";

describeWith([needs.controlPlane(), needs.programs("openssl")], "keelson state move", () => {
  const [moving, staying] = [uniqueName("moving"), uniqueName("staying")];
  let plane: ControlPlane;
  let cloud: TerraformCloud;
  let project: Project;
  let before: Awaited<ReturnType<typeof fingerprint>>;
  const state = (...args: string[]) => project.keelson(["state", ...args, "--skip-synth"]);

  /** The new stack has another kind of backend. */
  function synth(home: "old" | "new"): void {
    project.synth((app) => {
      const backend = { kind: "local", directory: ".state" } as const;
      const props = { cluster: { ...plane.cluster, name: "test" }, backend, waitForReady: false };
      const { hostname, organization } = cloud;
      const remote = { kind: "cloud", hostname, organization, remoteRuns: false } as const;
      const stacks = {
        old: new KubernetesStack(app, "old", props),
        new: new KubernetesStack(app, "new", { ...props, backend: remote }),
      };
      new KubernetesStack(app, "far", { ...props, cluster: { ...plane.cluster, name: "far" } });
      new GeneratedSecret(new Namespace(stacks.old, staying), "login");
      defineApplication(stacks[home], moving);
    });
  }

  beforeAll(async () => {
    [plane, cloud] = await Promise.all([sharedControlPlane(), TerraformCloud.start()]);
    cloud.workspace("new");
    project = new Project({ files: echoChart("chart"), env: { TF_VAR_licence: LICENCE, ...cloud.env } });
    synth("old");
    await project.stack("old").apply();
    synth("new");
  });
  afterAll(() => cloud?.stop());

  test("refuses a stack of another cluster", async () => {
    const { status, stderr } = await state("move", "old", "far", "--write");
    expect(stderr).toContain("State can only move between stacks of one cluster");
    expect(status).toBe(1);
  });

  test("a recovery does not take what the old stack still holds", async () => {
    const { stdout } = await state("recover", "new", "--write");
    expect(stdout).toContain(`${moving}_login is in the state of old. Run: keelson state move old new`);
  });

  test("writes nothing without --write", async () => {
    before = await fingerprint(plane, moving);
    const { status, stdout } = await state("move", "old", "new");
    expect(stdout).toContain(`the guard of Secret/${moving}/login`);
    expect(stdout).not.toContain(staying);
    expect(status).toBe(2);
    expect(cloud.workspace("new").states).toEqual([]);
  });

  test("moves a namespace with its secrets, claims and guard, also after a move that was cut short", async () => {
    const unmoved = await project.stack("old").state();
    expect(await state("move", "old", "new", "--write")).toMatchObject({ status: 0 });
    project.write({ ".state/old.tfstate": unmoved });
    expect(await state("move", "old", "new", "--write")).toMatchObject({ status: 0 });

    for (const name of ["old", "new"]) await project.stack(name).expectEmptyPlan();
    expect(await fingerprint(plane, moving)).toEqual(before);
    for (const secret of [before.password, LICENCE]) expect(cloud.workspace("new").states.join()).not.toContain(secret);
  });
});
