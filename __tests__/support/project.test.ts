import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { expect } from "@jest/globals";
import { TerraformStack } from "cdktf";
import { sharedControlPlane } from "./control-plane";
import { plannedActions, Project } from "./project";
import { needs, testWith } from "./requirements";

testWith([needs.controlPlane()], "the harness tells an empty plan from one with changes", async () => {
  const plane = await sharedControlPlane();
  const namespace = await plane.createNamespace();
  const project = new Project();
  const synth = (colour: string) =>
    project.synth((app) => {
      const stack = new TerraformStack(app, "plain");
      new KubernetesProvider(stack, "kubernetes", { configPath: plane.kubeconfig, configContext: plane.context });
      new ConfigMapV1(stack, "settings", { metadata: { name: "settings", namespace }, data: { colour } });
    });
  const stack = project.stack("plain");

  synth("red");
  await stack.apply();
  expect((await plane.get("configmap", "settings", namespace)).data).toEqual({ colour: "red" });
  await stack.expectEmptyPlan();

  synth("blue");
  await expect(stack.expectEmptyPlan()).rejects.toThrow("is not empty");
  expect(plannedActions(await stack.plan())).toEqual({ "kubernetes_config_map_v1.settings": "update" });
});
