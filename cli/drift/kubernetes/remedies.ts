// A patch is preferred to a deploy: it also undoes what the provider cannot see, it never replaces an object, and it
// ships no code that happens to be waiting.
import { Marks, FIELD_MANAGER } from "../../../constructs/terraform/formats/marks";
import { groupOf } from "../../../constructs/terraform/formats/object-types";
import type { ApiResource, LiveObject } from "../../shared/kubernetes-api";
import { deployCommand, type Remedy, shellWords, type Subject } from "../findings";
import { type Baseline, isWriteOnly } from "./baseline";
import type { Change } from "./changes";
import type { Context, Target } from "./context";
import { type Operation, patchFor } from "./patch";

/** A longer value is restored by a deploy, so that the command stays readable. */
const LONGEST_VALUE = 2000;

const LOSSES: Readonly<Record<string, string>> = {
  PersistentVolumeClaim: "The new claim is empty. Restore its data from a backup, or bind a retained volume first.",
  Namespace: "Claims in the namespace come back empty, and generated secrets get new values.",
  Job: "The Job runs again.",
  CustomResourceDefinition: "Its objects do not come back with it.",
};
const NEW_PASSWORD = "This generates a new password. Whatever stores the old one, such as a database, must be updated.";
const HOLDS_DATA = new Set(["PersistentVolumeClaim", "PersistentVolume", "Namespace", "Secret"]);

const isGenerated = ({ metadata }: Baseline): boolean => metadata.annotations?.[Marks.secretOrigin] === "generated";
const lossOf = (baseline: Baseline): string | undefined =>
  isGenerated(baseline) ? NEW_PASSWORD : LOSSES[baseline.kind];

export function kubectlCommand(
  { cluster }: Context,
  verb: string,
  { resource, subject }: { resource: ApiResource; subject: Subject },
  ...rest: string[]
): string {
  const type = [resource.plural, groupOf(resource.apiVersion)].filter(Boolean).join(".");
  const namespace = subject.namespace === null ? [] : ["-n", subject.namespace];
  return `${cluster.kubectl} ${shellWords(...namespace, ...verb.split(" "), `${type}/${subject.name}`, ...rest)}`;
}

function patchCommand(context: Context, target: Target, operations: readonly Operation[]): string {
  return kubectlCommand(context, "patch", target, "--type=json", "-p", JSON.stringify(operations));
}

export function rollbackCommand({ cluster }: Context, release: NonNullable<Baseline["release"]>): string {
  return `${cluster.helm} ${shellWords("-n", release.namespace, "rollback", release.name, String(release.revision))}`;
}

/** Writes all that was declared again. */
function rewrite(context: Context, baseline: Baseline): Remedy {
  if (baseline.release) {
    return {
      summary: "Have Helm write the release's objects again. A deploy would plan nothing.",
      commands: [rollbackCommand(context, baseline.release)],
      warning: "This also restores the release's other objects, and runs its rollback hooks.",
    };
  }
  const variables = baseline.kind === "Secret" && !isGenerated(baseline) ? " with its secret variables set" : "";
  return { summary: `Deploy the stack${variables}.`, commands: [deployCommand(context.stack)] };
}

function warned(remedy: Remedy, warning: string | undefined): Remedy {
  return { ...remedy, warning: [warning, remedy.warning].filter(Boolean).join(" ") || undefined };
}

export function remedyForDeletion(context: Context, target: Target, terminating: boolean): Remedy {
  const { baseline } = target;
  const remedy = warned(rewrite(context, baseline), lossOf(baseline));
  if (baseline.source === "patch") {
    return {
      ...remedy,
      summary: "Restore the object that this patches and deploy, or remove the patch from the code.",
    };
  }
  if (!terminating) return remedy;
  return {
    ...remedy,
    summary: `A deletion cannot be undone. Save what you need and stop what uses it, so that it goes. ${remedy.summary}`,
    commands: [kubectlCommand(context, "wait", target, "--for=delete", "--timeout=10m"), ...remedy.commands],
  };
}

export function remedyForChanges(
  context: Context,
  target: Target,
  live: LiveObject,
  changes: readonly Change[],
): Remedy {
  const { baseline } = target;
  const touches = (pattern: RegExp): boolean => changes.some(({ field }) => pattern.test(field.path));
  const recreated = changes.some(({ difference }) => !difference);
  const edits = changes.filter(({ difference }) => difference);
  if (baseline.kind === "PersistentVolumeClaim" && touches(/^spec\./)) return keepClaim(context, live, baseline);
  if (touches(/^immutable$/) && live["immutable"] === true) return remake(context, target);
  // The new object may differ in fields that cannot be patched.
  if (recreated && edits.length > 0 && !HOLDS_DATA.has(baseline.kind)) return remake(context, target);

  const isPatchable = ({ printable, difference }: Change): boolean =>
    printable && JSON.stringify(difference?.expected ?? "").length <= LONGEST_VALUE;
  const patched = edits.filter(isPatchable).flatMap(({ difference }) => difference ?? []);
  const patch = patched.length > 0 ? [patchCommand(context, target, patchFor(live, patched))] : [];
  const rest = edits.filter((change) => !isPatchable(change));
  if (isWriteOnly(baseline) && rest.some(({ field }) => /^data\b/.test(field.path))) {
    return rewriteSecret(context, target, live, patch, rest);
  }
  if (rest.length > 0) {
    const remedy = rewrite(context, baseline);
    return { ...remedy, commands: [...patch, ...remedy.commands] };
  }
  if (recreated) {
    return {
      summary: "It was deleted and made again outside Terraform. Check its contents, then record the new object.",
      commands: [...patch, deployCommand(context.stack, "--refresh-only")],
    };
  }
  const restarts = touches(/^spec\.template\./) ? " Its pods restart." : "";
  return {
    summary: `Undo the edit.${restarts} To keep it, make it in the code or ignore it with ignoreDrift.`,
    commands: patch,
  };
}

function remake(context: Context, target: Target): Remedy {
  const remedy = rewrite(context, target.baseline);
  const summary = `It cannot be changed back in place, so delete it. ${remedy.summary}`;
  const commands = [kubectlCommand(context, "delete", target), ...remedy.commands];
  const loss =
    lossOf(target.baseline) ?? "What the object holds now is lost, and it is missing until the last step ends.";
  return warned({ ...remedy, summary, commands }, loss);
}

function keepClaim(context: Context, live: LiveObject, { release }: Baseline): Remedy {
  const size = (live["spec"] as { resources?: { requests?: { storage?: string } } }).resources?.requests?.storage;
  return {
    summary:
      `A claim cannot shrink or change in place. Make ${release ? "the chart's values" : "the code"} agree with it ` +
      `(its size is ${size}), then deploy. Its data stays.`,
    commands: [deployCommand(context.stack)],
  };
}

function rewriteSecret(
  context: Context,
  target: Target,
  live: LiveObject,
  patch: string[],
  lost: readonly Change[],
): Remedy {
  const generated = isGenerated(target.baseline);
  const entries = new Set(lost.flatMap(({ difference }) => difference?.place.claims ?? []).map(({ entry }) => entry));
  // A write of an equal value takes no key back, so the record of its writer has to be corrected instead.
  const handOver = (live.metadata.managedFields ?? []).flatMap((entry, index): Operation[] => {
    const path = `/metadata/managedFields/${index}/manager`;
    if (!entries.has(entry)) return [];
    return [
      { op: "test", path, value: entry.manager },
      { op: "replace", path, value: FIELD_MANAGER },
    ];
  });
  const canKeep = handOver.length > 0 && lost.every(({ field }) => field.live !== null);
  return {
    summary:
      "A deploy alone would plan nothing. Raise this secret's revision in the code, then deploy" +
      (generated ? "." : " with its secret variables set."),
    commands: [...patch, deployCommand(context.stack)],
    warning: generated
      ? NEW_PASSWORD
      : "This overwrites every value in the Secret, and restarts the pods that read it.",
    alternative: canKeep
      ? {
          summary: "If the value in the cluster is the right one, accept it.",
          commands: [patchCommand(context, target, handOver), ...patch],
        }
      : undefined,
  };
}

export function remedyForUnmanaged(context: Context, target: { resource: ApiResource; subject: Subject }): Remedy {
  return {
    summary:
      "Delete it. To keep it, declare it with the prop adopt (keelson import writes the code) or use ignoreDrift.",
    commands: [kubectlCommand(context, "delete", target)],
    warning: HOLDS_DATA.has(target.subject.kind) ? "Its data is lost with it." : undefined,
  };
}
