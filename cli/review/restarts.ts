import { Marks } from "../../constructs/terraform/formats/marks";
import { code, shorten } from "../shared/markdown";
import { UNKNOWN } from "../shared/terraform-values";
import { diffFields, type FieldChange } from "./field-diff";
import type { Change, Restart, StackReview } from "./model";
import { listOf } from "./risks/grants";
import { at, textAt } from "./values";
import { HELM_TYPE } from "../shared/helm";

const ROLLING_KINDS = new Set(["Deployment", "StatefulSet", "DaemonSet"]);

export function findRestarts(stacks: readonly StackReview[]): Restart[] {
  return stacks.flatMap((stack) =>
    stack.changes.flatMap((change) => {
      const why = whyItRestarts(change);
      return why === undefined ? [] : { stack: stack.name, workload: change.name, why };
    }),
  );
}

function whyItRestarts(change: Change): string | undefined {
  const { kind = "", action, before, after, forcedBy } = change;
  if (action === "replace" && (kind === "Job" || kind === "Pod" || ROLLING_KINDS.has(kind))) {
    const effect = kind === "Job" ? "Runs again" : "**All pods stop**: it is replaced";
    return forcedBy.length > 0 ? `${effect}, for ${listOf(forcedBy)}` : effect;
  }
  if (action !== "update") return undefined;
  if (change.type === HELM_TYPE) return "The release is upgraded; the chart decides which pods restart";
  if (!ROLLING_KINDS.has(kind) || at(after, "spec.replicas") === 0) return undefined;
  const fields = diffFields(at(before, "spec.template"), at(after, "spec.template"));
  if (fields.length === 0) return undefined;
  const causes = listOf(new Set(fields.map(causeOf)), (cause) => cause);
  if (at(after, "spec.paused") === true) return `${causes}; once it is no longer paused`;
  if (textAt(after, "spec.updateStrategy.type") === "OnDelete") return `${causes}; only as you delete its pods`;
  return textAt(after, "spec.strategy.type") === "Recreate" ? `${causes}; **all pods stop first**` : causes;
}

function causeOf({ path, label, before, after }: FieldChange): string {
  const holdsHash = (value: unknown) => JSON.stringify(value ?? "").includes(Marks.configHash);
  if (label === Marks.configHash || (label === "annotations" && (holdsHash(before) || holdsHash(after)))) {
    return `its ConfigMaps or Secrets ${after === UNKNOWN ? "may change" : "change"}`;
  }
  if (path.endsWith("].image") && typeof before === "string" && typeof after === "string") {
    return `image ${code(shorten(before, 200))} → ${code(shorten(after, 200))}`;
  }
  return code(path.replace(/^spec\./, ""));
}
