import { readdirSync } from "node:fs";
import { beforeAll, describe, expect, test } from "@jest/globals";
import type { TerraformStack } from "cdktf";
import { define } from "../../stacks/environments/edge";
import { hostTools } from "../constructs/bare-metal/fixtures";
import { hasApt } from "../support/debian";
import { Project } from "../support/project";
import { needs, testWith } from "../support/requirements";
import { run } from "../support/run";

describe("the edge environment", () => {
  const project = new Project();
  let stacks: TerraformStack[];

  beforeAll(() => {
    stacks = project.synth((app) => (define(app), app)).node.children as TerraformStack[];
  });

  test("deploys the cluster, the operator, Ceph, and then what stores data in it", () => {
    const upstream = Object.fromEntries(
      stacks.map((stack) => [stack.node.id, stack.dependencies.map(({ node }) => node.id).toSorted()]),
    );
    expect(upstream).toEqual({
      "edge-cluster": [],
      "edge-operators": ["edge-cluster"],
      "edge-platform": ["edge-cluster", "edge-operators"],
      "edge-directory": ["edge-cluster", "edge-platform"],
      "edge-shop": ["edge-cluster", "edge-platform"],
    });
  });

  test("gives k0s's kubelet directory to Ceph's CSI drivers", () => {
    expect(JSON.stringify(project.stack("edge-operators").json())).toMatch(/kubeletDirPath\W+var\/lib\/k0s\/kubelet/);
  });

  testWith(
    [needs.terraform(), needs.that(hasApt(), "apt-get is missing")],
    "writes a valid Ignition file for every machine",
    async () => {
      const [{ env }] = await Promise.all([hostTools(), project.stack("edge-cluster").apply()]);
      const folder = project.path(".keelson/clusters/edge");
      const files = readdirSync(folder).filter((name) => name.endsWith(".ign"));
      expect(files).toHaveLength(7);
      for (const file of files)
        expect(await run(["ignition-validate", file], { cwd: folder, env })).toMatchObject({ status: 0, output: "" });
    },
  );
});
