import { type Finding, type Risk, RULES, type StackReview } from "../model";
import { destructionFindings } from "./destruction";
import { exposureGrants } from "./exposure";
import { widening } from "./grants";
import { iamGrants } from "./iam";
import { nodeFindings } from "./nodes";
import { privilegeGrants } from "./privilege";
import { rbacGrants } from "./rbac";

function findingsOf(stack: StackReview): Finding[] {
  const ofChanges = stack.changes
    .filter(({ action }) => action !== "none" && action !== "forget")
    .flatMap((change) => [
      ...nodeFindings(change),
      ...widening("iam", change, iamGrants),
      ...widening("rbac", change, rbacGrants),
      ...widening("privilege", change, privilegeGrants),
      ...widening("exposure", change, exposureGrants),
    ]);
  return [...(stack.findings ?? []), ...destructionFindings(stack), ...ofChanges];
}

/** The gravest first. */
export function findRisks(stacks: readonly StackReview[]): Risk[] {
  return stacks
    .flatMap((stack) =>
      findingsOf(stack).map((finding) => ({
        ...finding,
        stack: stack.name,
        name: `${stack.name}:${finding.rule}:${finding.subject}`,
      })),
    )
    .sort((a, b) => Number(b.blocking) - Number(a.blocking) || RULES.indexOf(a.rule) - RULES.indexOf(b.rule));
}
