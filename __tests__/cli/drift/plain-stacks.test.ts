import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { EndpointsV1 } from "@cdktf/provider-kubernetes/lib/endpoints-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { ServiceAccountV1 } from "@cdktf/provider-kubernetes/lib/service-account-v1";
import { expect } from "@jest/globals";
import { TerraformStack } from "cdktf";
import { KubernetesStack } from "keelson";
import { sharedControlPlane } from "../../support/control-plane";
import { Project } from "../../support/project";
import { needs, testWith } from "../../support/requirements";
import { drift, Editor, expectClean, follow, LOCAL } from "./support";

testWith(
  [needs.controlPlane(), needs.programs("tofu")],
  "a plain cdktf stack, and a resource that drift does not know, are checked by a plan, here OpenTofu's",
  async () => {
    const plane = await sharedControlPlane();
    const namespace = await plane.createNamespace("plain");
    const project = new Project({ binary: "tofu" });
    const metadata = (name: string) => ({ name, namespace });
    project.synth((app) => {
      const plain = new TerraformStack(app, "plain");
      new KubernetesProvider(plain, "kubernetes", { configPath: plane.kubeconfig, configContext: plane.context });
      new SecretV1(plain, "login", { metadata: metadata("login"), data: { code: "first-value" } });
      new ServiceAccountV1(plain, "untouched", { metadata: metadata("untouched") });
      const mixed = new KubernetesStack(app, "mixed", { cluster: plane.cluster, backend: LOCAL });
      new ConfigMapV1(mixed, "settings", { metadata: metadata("settings"), data: { a: "b" } });
      new EndpointsV1(mixed, "legacy", { metadata: { ...metadata("legacy"), labels: { tier: "old" } } });
    });
    await Promise.all([project.stack("plain").apply(), project.stack("mixed").apply()]);

    const editor = new Editor(plane, "curl");
    const core = `/api/v1/namespaces/${namespace}`;
    await editor.patch(`${core}/secrets/login`, { stringData: { code: "second-value" } });
    await editor.patch(`${core}/configmaps/settings`, { data: { a: "c" } });
    await editor.patch(`${core}/endpoints/legacy`, { metadata: { labels: { tier: "new" } } });
    const { summary, findings, stdout } = await drift(project);
    expect(summary).toEqual([
      "changed ConfigMap/settings",
      "changed kubernetes_endpoints_v1/legacy",
      "changed kubernetes_secret_v1/login",
    ]);
    expect(stdout).not.toMatch(/first-value|second-value/);
    await follow(
      project,
      findings.map(({ remedy }) => remedy),
    );
    await expectClean(project);
  },
);
