import { beforeAll, describe, expect, test } from "@jest/globals";
import * as keelson from "keelson";
import { problemOf, progressOf } from "../../../cli/drift/kubernetes/health";
import { type ControlPlane, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { eventually } from "../../support/run";
import { drift, Editor, expectClean, follow, LOCAL } from "./support";

describeWith([needs.controlPlane()], "a rollout that fails", () => {
  const name = uniqueName("health");
  const project = new Project();
  const stack = project.stack("shop");
  let plane: ControlPlane;

  const synth = (image: string, waitForReady: boolean, timeoutSeconds = 120) =>
    project.synth((app) => {
      const shop = new keelson.KubernetesStack(app, "shop", { cluster: plane.cluster, backend: LOCAL, waitForReady });
      new keelson.Deployment(new keelson.Namespace(shop, name), "web", { containers: [{ image }], timeoutSeconds });
    });

  /** The control plane has no node, so this writes what a kubelet would about the pods of an image. */
  async function reportPods(image: string, status: object): Promise<void> {
    const pod = await eventually(async () => {
      const found = (await plane.list("pods", name)).find(({ spec }) => JSON.stringify(spec).includes(image));
      if (!found) throw new Error(`No pod of ${image}`);
      return found;
    });
    await new Editor(plane, "kubelet").patch(`/api/v1/namespaces/${name}/pods/${pod.metadata.name}/status`, { status });
  }

  beforeAll(async () => {
    plane = await sharedControlPlane();
    synth("registry.example/web:1", false);
    await stack.apply();
  });

  test("one that is under way is only noted", async () => {
    synth("registry.example/web:1", true);
    expect((await expectClean(project)).stacks[0]?.notes).toEqual([expect.stringContaining("is in progress")]);
    await reportPods("web:1", {
      phase: "Running",
      conditions: [{ type: "Ready", status: "True", lastTransitionTime: "2020-01-01T00:00:00Z" }],
    });
    await eventually(async () => expect((await expectClean(project)).stacks[0]?.notes).toEqual([]));
  });

  test("after a failed update the plan is empty, and drift reports the workload while its old pods still serve", async () => {
    synth("registry.example/web:typo", true, 2);
    expect((await stack.tryApply()).status).toBe(1);
    await stack.expectEmptyPlan();
    const waiting = {
      name: "web",
      image: "x",
      imageID: "",
      ready: false,
      restartCount: 0,
      state: { waiting: { reason: "ImagePullBackOff" } },
    };
    await reportPods("web:typo", { containerStatuses: [waiting] });
    const { summary, findings, status } = await drift(project);
    expect([status, summary]).toEqual([2, ["unhealthy Deployment/web"]]);
    expect(findings[0]?.detail).toContain("ImagePullBackOff in container web");

    synth("registry.example/web:typo", false);
    await expectClean(project);

    synth("registry.example/web:1", true);
    await follow(
      project,
      findings.map(({ remedy }) => remedy),
    );
    await expectClean(project);
  });
});

describe("judging a rollout", () => {
  const START = Date.parse("2030-01-01T00:00:00Z");
  const workload = (kind: string, spec: object, status: object) => ({
    apiVersion: "apps/v1",
    kind,
    metadata: { name: "db", generation: 1, creationTimestamp: new Date(START).toISOString() },
    spec: { selector: { matchLabels: { app: "db" } }, ...spec },
    status: { observedGeneration: 1, ...status },
  });

  test.each([
    ["StatefulSet", { replicas: 3 }, { updatedReplicas: 3, availableReplicas: 3 }, true],
    ["StatefulSet", { replicas: 3 }, { updatedReplicas: 1, availableReplicas: 2 }, false],
    [
      "StatefulSet",
      { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } },
      { updatedReplicas: 1, availableReplicas: 3 },
      true,
    ],
    ["StatefulSet", { replicas: 3, updateStrategy: { type: "OnDelete" } }, { availableReplicas: 3 }, true],
    ["DaemonSet", {}, { desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1 }, false],
    ["Deployment", { replicas: 0 }, {}, true],
    ["Deployment", { replicas: 1, paused: true }, {}, true],
  ])("%s %j with %j is complete: %s", (kind, spec, status, complete) => {
    expect(progressOf(workload(kind, spec, status)) === undefined).toBe(complete);
  });

  test("a kind with no deadline of its own has stalled after ten quiet minutes", () => {
    const stuck = workload("StatefulSet", { replicas: 1 }, {});
    expect(problemOf(stuck, [], START + 599_000)).toBeUndefined();
    expect(problemOf(stuck, [], START + 601_000)).toContain("No progress since 2030-01-01");
  });

  test.each([
    ["Job", { type: "Failed", status: "True", reason: "BackoffLimitExceeded" }],
    ["Deployment", { type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }],
    ["Deployment", { type: "ReplicaFailure", status: "True", reason: "FailedCreate" }],
  ])("a %s with %j has failed", (kind, condition) => {
    expect(problemOf(workload(kind, {}, { conditions: [condition] }), [], START)).toContain(condition.reason);
  });
});
