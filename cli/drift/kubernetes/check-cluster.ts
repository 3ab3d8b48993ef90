import { groupOf } from "../../../constructs/terraform/formats/object-types";
import { groupBy } from "../../shared/collections";
import { UserError } from "../../shared/errors";
import { HELM_TYPE } from "../../shared/helm";
import { isObject } from "../../shared/json";
import type { ApiResource, LiveObject } from "../../shared/kubernetes-api";
import { kubernetesType } from "../../shared/kubernetes-object";
import type { StateResource } from "../../shared/state";
import { type Baseline, baselineOf } from "./baseline";
import { describeChange, recreation } from "./changes";
import type { Context, Target } from "./context";
import type { Difference } from "./differences";
import { withoutExcused } from "./excuses";
import { checkHealth, hasRollout } from "./health";
import { evidenceOf, metadataDrift, needsWholeObject, objectDrift } from "./judge";
import { remedyForChanges, remedyForDeletion } from "./remedies";
import { checkUnmanaged, listCandidates } from "./unmanaged";

/** Past this share of a kind's objects, and this number, one list of whole objects is cheaper than a request for each. */
const CLOSE_LOOK = { share: 0.2, count: 16 };

/** Compares a stack's Kubernetes resources and Helm releases with the API server. */
export async function checkCluster(context: Context, resources: readonly StateResource[]): Promise<void> {
  const { cluster, found } = context;
  const declared = resources.filter(({ type }) => type !== HELM_TYPE).map(baselineOf);
  const owned = declared
    .filter((each) => each.kind === "Namespace" && each.source !== "patch")
    .map((each) => each.metadata.name);
  for (const namespace of [...owned, ...declared.map((each) => each.metadata.namespace)]) {
    cluster.inventory.expect({ namespace });
  }
  const known: Target[] = [];
  const check = async (baselines: readonly Baseline[]): Promise<void> => {
    const kinds = groupBy(baselines, (each) => `${each.apiVersion} ${each.kind}`);
    await Promise.all([...kinds.values()].map((ofKind) => found.attempt(() => checkKind(context, ofKind, known))));
  };
  const checkRelease = async (release: StateResource): Promise<void> =>
    check(await (require("./helm") as typeof import("./helm")).checkRelease(context, release));

  const compared = Promise.all([
    check(declared),
    ...resources.filter(({ type }) => type === HELM_TYPE).map((release) => found.attempt(() => checkRelease(release))),
  ]);
  await found.attempt(async () => {
    const candidates = await listCandidates(context, owned);
    await compared;
    await checkUnmanaged(context, candidates, known);
  });
  await compared;
}

async function checkKind(context: Context, baselines: readonly Baseline[], known: Target[]): Promise<void> {
  const { cluster, found, stack } = context;
  const [sample] = baselines;
  if (!sample) return;
  const served = kubernetesType(sample.resource.type) ?? (await servedAs(context, sample));
  const resource = served ?? { ...sample, plural: "", namespaced: sample.metadata.namespace !== undefined };
  const targets = baselines.map((baseline): Target => {
    const { kind, metadata, release } = baseline;
    const namespace = resource.namespaced ? (metadata.namespace ?? release?.namespace ?? "default") : null;
    return {
      baseline,
      resource,
      subject: { address: baseline.resource.address, kind, namespace, name: metadata.name },
    };
  });
  for (const target of targets) known.push(target);
  if (!served)
    return targets.forEach((target) => reportDeleted(context, target, `The cluster has no kind ${sample.kind}.`));

  const watchesHealth = Boolean(stack.file?.cluster?.waitForReady) && hasRollout(resource);
  const list = (namespace: string | null, whole: boolean) =>
    cluster.inventory.list(resource, namespace ?? undefined, { metadataOnly: !whole });
  const namespaces = [...new Set(targets.map(({ subject }) => subject.namespace))];
  const lists = new Map(
    await Promise.all(namespaces.map(async (name) => [name, await list(name, watchesHealth)] as const)),
  );

  const doubtful: Target[] = [];
  const work: Promise<void>[] = [];
  for (const target of targets) {
    const live = lists.get(target.subject.namespace)?.get(target.subject.name);
    if (!isPresent(context, target, live)) continue;
    const evidence = evidenceOf(target.baseline, live);
    if (needsWholeObject(target.baseline, evidence) || metadataDrift(target.baseline, live, evidence).length > 0)
      doubtful.push(target);
    else found.checked++;
    if (watchesHealth && target.baseline.source !== "patch") work.push(checkHealth(context, target, live));
  }
  // Other people's Secrets are never fetched.
  const many =
    resource.kind !== "Secret" && doubtful.length > Math.max(CLOSE_LOOK.count, targets.length * CLOSE_LOOK.share);
  const lookClosely = async (target: Target): Promise<void> => {
    const { namespace, name } = target.subject;
    const live =
      watchesHealth || many
        ? (await list(namespace, true)).get(name)
        : await cluster.inventory.get(resource, namespace ?? undefined, name);
    if (isPresent(context, target, live))
      await reportChanges(context, target, live, objectDrift(target.baseline, live));
  };
  await Promise.all([...work, ...doubtful.map(lookClosely)].map((part) => found.attempt(() => part)));
}

/** Undefined when the kind is gone, and its objects with it. */
async function servedAs(
  { cluster: { inventory } }: Context,
  { apiVersion, kind, resource }: Baseline,
): Promise<ApiResource | undefined> {
  const served = await inventory.api.resourceFor(apiVersion, kind);
  if (served) return served;
  const other = (await inventory.storedKinds()).find(
    (each) => each.kind === kind && groupOf(each.apiVersion) === groupOf(apiVersion),
  );
  if (!other) return undefined;
  throw new UserError(
    `The cluster no longer serves ${kind} as ${apiVersion}. Move ${resource.address} to ${other.apiVersion}.`,
  );
}

function isPresent(context: Context, target: Target, live: LiveObject | undefined): live is LiveObject {
  const since = live?.metadata.deletionTimestamp;
  if (live && !since) return true;
  reportDeleted(context, target, since && `It has been terminating since ${since}.`, since !== undefined);
  return false;
}

function reportDeleted(context: Context, target: Target, detail?: string, terminating = false): void {
  context.found.checked++;
  const { spec } = target.baseline.object();
  if (target.baseline.kind === "Job" && isObject(spec) && spec["ttlSecondsAfterFinished"] !== undefined) return;
  const remedy = remedyForDeletion(context, target, terminating);
  context.found.add({ type: "deleted", ...target.subject, changedBy: [], detail, remedy });
}

async function reportChanges(context: Context, target: Target, live: LiveObject, all: readonly Difference[]) {
  const real = await withoutExcused(context, target, live, all);
  const changes = [...recreation(target.baseline, live), ...real.map((each) => describeChange(target.baseline, each))];
  context.found.checked++;
  context.found.addChanges(target.subject, changes, (kept) => ({
    remedy: remedyForChanges(context, target, live, kept),
  }));
}
