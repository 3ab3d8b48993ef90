import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { ConfigMap, HelmChart, KubernetesStack } from "keelson";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../support/control-plane";
import { echoChart } from "../support/fixtures";
import { RunningCommand } from "../support/processes";
import { Project } from "../support/project";
import { describeWith, needs } from "../support/requirements";
import { eventually } from "../support/run";
import { TerraformCloud } from "../support/terraform-cloud";
import { defineApplication, fingerprint, LICENCE } from "./application";

describeWith([needs.controlPlane(), needs.linux(), needs.programs("openssl")], "a deploy that breaks off", () => {
  const ns = uniqueName("broken");
  const env: NodeJS.ProcessEnv = { TF_VAR_licence: LICENCE };
  const project = new Project({ files: echoChart("chart"), env });
  const stack = project.stack("main");
  const recover = (...flags: string[]) => project.keelson(["state", "recover", "--skip-synth", ...flags]);
  const only = [`-target=kubernetes_secret_v1.${ns}_login`];
  let plane: ControlPlane;
  let cloud: TerraformCloud;
  let deploy: RunningCommand;
  let before: Awaited<ReturnType<typeof fingerprint>>;

  /** With no nodes, the release never becomes ready, so a deploy that waits for it stays halfway. */
  function synth({ stall = false, revision = 1, taken = false } = {}): void {
    project.synth((app) => {
      // Unlike a local file, a remote state is saved only at intervals, and its lock outlives its holder.
      const backend = { kind: "cloud", hostname: cloud.hostname, organization: "acme", remoteRuns: false } as const;
      const main = new KubernetesStack(app, "main", { cluster: plane.cluster, backend, waitForReady: false });
      const namespace = defineApplication(main, ns, revision);
      new HelmChart(namespace, "slow", { chart: "./slow", holdsData: true, overrides: { wait: stall } });
      if (taken) new ConfigMap(namespace, "taken");
    });
  }

  beforeAll(async () => {
    [plane, cloud] = await Promise.all([sharedControlPlane(), TerraformCloud.start()]);
    cloud.workspace("main");
    Object.assign(env, cloud.env);
    const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    project.write({
      "slow/Chart.yaml": "apiVersion: v2\nname: slow\nversion: 1.0.0\n",
      "slow/templates/claim.json": JSON.stringify({
        apiVersion: "v1",
        kind: "PersistentVolumeClaim",
        metadata: { name: "slow" },
        spec: claim,
      }),
    });
    synth({ stall: true });
    await stack.init();
    // The longer interval keeps a slow machine from saving what a fast one would not have saved yet.
    deploy = new RunningCommand(["terraform", "apply", "-auto-approve", "-no-color"], {
      cwd: stack.directory,
      env: { ...env, TF_STATE_PERSIST_INTERVAL: "3600" },
    });
    await eventually(async () => {
      const planned = Number(/Plan: (\d+) to add/.exec(deploy.output)?.[1]);
      expect(deploy.output.match(/: Creation complete/g)).toHaveLength(planned - 1);
      before = await fingerprint(plane, ns);
      const last = ["StatefulSet/db", "Deployment/web", "Job/migrate", "PersistentVolumeClaim/slow"];
      expect(Object.keys(before.uids)).toEqual(expect.arrayContaining([...last, "PersistentVolumeClaim/data-db-0"]));
    });
  });
  afterAll(() => Promise.all([deploy?.killAll(), cloud?.stop()]));

  test("while it runs, a second deploy and a recovery are refused", async () => {
    const second = await stack.tryApply();
    expect(second.status).toBe(1);
    expect(second.stderr).toContain("Error acquiring the state lock");
    const recovery = await recover("--write");
    expect(recovery.status).toBe(1);
    expect(recovery.stderr).toContain("If that deploy is running, wait for it");
  });

  test("after SIGKILL, recovery records what was created, and no object or password changes", async () => {
    await deploy.killAll();
    const [, advice = ""] = /keelson state recover (.*)/.exec((await recover()).stderr) ?? [];
    const preview = await recover(...advice.split(" "));
    expect(preview.stdout).toContain(`record Secret/${ns}/login, which was created but not saved`);
    expect(preview.stdout).toContain(`drop Helm's record of the release ${ns}/slow`);
    expect(preview.status).toBe(2);
    expect(cloud.workspace("main").states.join()).not.toContain("login");

    expect(await recover("--write")).toMatchObject({ status: 0, stderr: "" });
    synth();
    const { output } = await stack.apply();
    expect(output).toContain(" 0 destroyed");
    expect(await fingerprint(plane, ns)).toEqual(before);
    const written = JSON.stringify([output, cloud.workspace("main").states]);
    for (const secret of [before.password, LICENCE]) expect(written).not.toContain(secret);
  });

  test("a tainted generated secret stops the plan, and recovery keeps its value", async () => {
    await stack.terraform(["taint", `kubernetes_secret_v1.${ns}_login`]);
    expect((await stack.tryApply({ args: only })).stderr).toContain("prevent_destroy");
    expect((await recover("--write")).stdout).toContain(`keep kubernetes_secret_v1.${ns}_login`);
    await stack.expectEmptyPlan();
    expect(await fingerprint(plane, ns)).toEqual(before);
  });

  test("a rotation whose write failed is made by the deploy after a recovery", async () => {
    synth({ revision: 2 });
    expect(await stack.tryPlan({ args: only })).toMatchObject({ status: 0 });
    // The provider's patch then fails, as it would in an outage, and Terraform saves the new revision all the same.
    const secret = await plane.get("secret", "login", ns);
    await plane.kubectl(["delete", "secret", "login", "--namespace", ns]);
    expect((await stack.terraform(["apply", "-no-color", "plan"])).stderr).toContain("Failed to update secret");
    const metadata = { ...secret.metadata, uid: undefined, resourceVersion: undefined };
    await plane.kubectl(["create", "-f", "-"], JSON.stringify({ ...secret, metadata }));

    expect((await recover("--write")).stdout).toContain(`record the revision that Secret/${ns}/login really has`);
    await stack.apply({ args: only });
    expect((await fingerprint(plane, ns)).password).not.toBe(before.password);
  });

  test("an object that something else made is not taken over", async () => {
    await plane.kubectl(["create", "configmap", "taken", "--namespace", ns]);
    synth({ revision: 2, taken: true });
    const { status, stdout } = await recover("--write");
    expect(stdout).toBe(
      `main:\n  ConfigMap/${ns}/taken exists, but no deploy made it. Give it adopt: true, or use another name.\n`,
    );
    expect(status).toBe(2);
  });
});
