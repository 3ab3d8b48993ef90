import { randomUUID } from "node:crypto";
import { beforeAll, expect, test } from "@jest/globals";
import { TerraformVariable } from "cdktf";
import { Construct } from "constructs";
import { Claim, ConfigMap, Deployment, GeneratedSecret, HelmChart, KubernetesStack, Namespace } from "keelson";
import { Secret, SecretValue } from "keelson";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { echoChart, filesUnder } from "../../support/fixtures";
import { Project, type ProjectStack } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";

const text = (token: string) => `\${HOME} %{http_code} $\${x} %%{y} $${token} \${${token}} ${token}`;

interface Program {
  readonly regrouped?: boolean;
  readonly claim?: boolean;
  readonly release?: (stack: KubernetesStack) => void;
}

for (const binary of ["terraform", "tofu"] as const) {
  describeWith([needs.controlPlane(), needs.programs(binary)], `the life of a stack under ${binary}`, () => {
    const namespace = uniqueName("life");
    const canary = `canary-${randomUUID()}`;
    const claimKey = `PersistentVolumeClaim/${namespace}/uploads`;
    let plane: ControlPlane;
    let project: Project;
    let stack: ProjectStack;
    let written: string;

    function synth({ regrouped = false, claim = true, release }: Program = {}): void {
      project.synth((app) => {
        const backend = { kind: "local", directory: ".state" } as const;
        const shop = new KubernetesStack(app, "shop", { cluster: plane.cluster, backend, waitForReady: false });
        const value = text(new TerraformVariable(shop, "live", { default: "resolved" }).stringValue);
        const space = new Namespace(regrouped ? new Construct(shop, "team") : shop, namespace);
        const scope = regrouped ? new Construct(space, "front") : space;
        const settings = new ConfigMap(scope, "settings", { data: { value } });
        const licence = new Secret(scope, "licence", { data: { key: SecretValue.variable("licence") } });
        const login = new GeneratedSecret(scope, "login");
        const env = { VALUE: value, LICENCE: licence.key("key"), PASSWORD: login.key("password") };
        const container = {
          image: "example.com/web:1",
          command: ["echo", value],
          env,
          mounts: { "/etc/web": settings },
        };
        new Deployment(scope, "web", { containers: [container] });
        new HelmChart(scope, "cache", { chart: "./chart", values: { [value]: value } });
        if (claim) new Claim(scope, "uploads", { size: "1Gi" });
        release?.(shop);
      });
    }

    beforeAll(async () => {
      plane = await sharedControlPlane();
      project = new Project({ binary, files: echoChart("chart") });
      stack = project.stack("shop");
      synth();
      // At INFO and below, the Kubernetes provider logs the objects that it sends, Secrets too.
      const env = {
        TF_VAR_licence: canary,
        TF_LOG: "DEBUG",
        TF_LOG_PROVIDER: "WARN",
        TF_LOG_PATH: project.path("terraform.log"),
      };
      const plan = await stack.plan({ env });
      const applied = await stack.terraform(["apply", "-no-color", "plan"], { env });
      expect(applied).toMatchObject({ status: 0 });
      written = [JSON.stringify(plan), applied.output, ...Object.values(filesUnder(project.directory))].join("\n");
    });

    test("text that looks like a template arrives byte for byte, and a token inside it resolves", async () => {
      const value = text("resolved");
      expect((await plane.get("configmap", "settings", namespace)).data).toEqual({ value });
      expect(await plane.get("deployment", "web", namespace)).toMatchObject({
        spec: {
          template: {
            spec: {
              containers: [{ command: ["echo", value], env: expect.arrayContaining([{ name: "VALUE", value }]) }],
            },
          },
        },
      });
      const { data } = await plane.get("configmap", "cache-values", namespace);
      expect(JSON.parse(data?.values ?? "")).toMatchObject({ [value]: value });
    });

    test("a secret reaches the cluster, and is in no file, plan, state, output or log of Terraform's", async () => {
      expect((await plane.get("secret", "licence", namespace)).data).toEqual({ key: btoa(canary) });
      const generated = atob((await plane.get("secret", "login", namespace)).data?.password ?? "");
      expect(generated).toHaveLength(32);
      expect(written).toContain("[DEBUG]");
      const forms = [canary, generated].flatMap((secret) => [secret, btoa(secret)]);
      const leaks = written.split("\n").filter((line) => forms.some((form) => line.includes(form)));
      expect(leaks).toEqual([]);
    });

    test("the plan is empty with no secret at hand, even with every construct under a new parent", async () => {
      synth({ regrouped: true });
      await stack.expectEmptyPlan();
    });

    test("removing a claim's line of code deletes nothing, until it is released by name", async () => {
      synth({ claim: false });
      expect(await stack.tryApply()).toMatchObject({ status: 1, stderr: expect.stringContaining(claimKey) });
      expect((await plane.get("pvc", "uploads", namespace)).metadata.deletionTimestamp).toBeUndefined();

      synth({ claim: false, release: (shop) => shop.releaseData(claimKey) });
      await stack.apply();
      expect(await plane.exists("pvc", "uploads", namespace)).toBe(false);
    });

    test("a destroy stops at the guard, and removes everything once all data is released", async () => {
      expect((await stack.tryDestroy()).stderr).toContain("prevent_destroy");
      expect(await plane.exists("deployment", "web", namespace)).toBe(true);

      synth({ claim: false, release: (shop) => shop.releaseAllData() });
      await stack.destroy();
      expect(await plane.exists("namespace", namespace)).toBe(false);
    });
  });
}
