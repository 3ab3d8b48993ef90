import { basename, dirname, join } from "node:path";
import type { DriftRule } from "../../constructs/terraform/formats/drift-rules";
import { describeFailure } from "../shared/errors";
import { readTextIfPresent } from "../shared/json";
import type { Project, ProjectStack } from "../shared/project";
import { deploymentOf, localStatePath, type State } from "../shared/state";
import { Collector } from "./collector";
import type { StackReport } from "./findings";
import { isComparedDirectly } from "./kubernetes/baseline";
import { checkCluster } from "./kubernetes/check-cluster";
import type { Clusters } from "./kubernetes/clusters";

/** These exist only in state, so nothing can differ from it. */
const STATE_ONLY = /^(terraform_data|null_resource|(random|time|tls)_\w+)$/;

/** Never throws: a check that cannot finish is a `failed` report. */
export async function checkStack(project: Project, stack: ProjectStack, clusters: Clusters): Promise<StackReport> {
  const unchecked = (status: StackReport["status"], reason?: string): StackReport => {
    return { name: stack.name, status, reason, findings: [], ignored: [], notes: [], checked: 0 };
  };
  try {
    await clusters.connectEarly(stack);
    const deployment = await deploymentOf(stack);
    if (deployment.status === "deployed") return await checkDeployed(project, stack, deployment.state, clusters);
    if (deployment.status === "not-deployed") return unchecked("not-deployed");
    return unchecked(deployment.status, `Deploy ${deployment.upstream.join(", ")} first.`);
  } catch (error) {
    return unchecked("failed", describeFailure(error));
  }
}

async function checkDeployed(project: Project, stack: ProjectStack, state: State, clusters: Clusters) {
  // Synth refuses tokens in a rule, so none of them refers to an output.
  const found = new Collector((stack.file?.driftRules ?? []) as readonly DriftRule[]);
  const auth = stack.file?.cluster?.connection.auth;
  const canConnect = auth !== undefined && auth.kind !== "terraform-only";
  const real = state.resources.filter(({ type }) => !STATE_ONLY.test(type));
  const direct = canConnect ? real.filter(isComparedDirectly) : [];
  const planned = canConnect ? real.filter((resource) => !isComparedDirectly(resource)) : real;
  if (!canConnect && real.some(isComparedDirectly)) {
    found.note(
      "Only Terraform can reach this stack's cluster, so a plan did the check. " +
        "It misses charts' objects, write-only Secrets, unmodelled fields, unmanaged objects and failed rollouts.",
    );
  }
  await Promise.all([
    found.attempt(async () => {
      if (direct.length > 0) await checkCluster({ project, stack, cluster: await clusters.of(stack), found }, direct);
    }),
    found.attempt(async () => {
      if (planned.length === 0) return;
      const { checkByPlan } = require("./cloud/check-by-plan") as typeof import("./cloud/check-by-plan");
      await checkByPlan({ project, stack, found }, planned, direct.length > 0);
    }),
  ]);
  if (isBeingApplied(stack)) found.note("A deploy holds this stack's lock, so differences may be its unfinished work.");
  return found.report(stack.name);
}

/** Only a local lock can be seen without trying to take it. */
function isBeingApplied(stack: ProjectStack): boolean {
  const path = localStatePath(stack);
  const lock = path && readTextIfPresent(join(dirname(path), `.${basename(path)}.lock.info`));
  return lock?.includes("OperationTypeApply") ?? false;
}
