import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { UserError } from "../../shared/errors";
import type { ProjectStack } from "../../shared/project";
import { withoutLikelySecrets } from "../../shared/secrecy";
import { readState, undeployedUpstream } from "../../shared/state";
import type { StackReview } from "../model";
import { parsedPlan, readPlan } from "../plans/plan";
import { scrubber } from "../secrets";
import { textAt } from "../values";
import type { BaseStack } from "./base-tree";
import { compareGuards, compareStacks, undeletableIn } from "./compare";
import { machineFindings } from "./machines";
import { planAnywhere } from "./speculative";

export interface PlanningOptions {
  /** Run no Terraform. */
  readonly offline?: boolean;
  /** Missing credentials are a failure. */
  readonly requirePlans?: boolean;
}

/** What Terraform and its providers say when they have no credentials at all, as opposed to wrong or expired ones. */
const NO_CREDENTIALS = new RegExp(
  [
    "No valid credential sources found",
    "could not find default credentials",
    "No credentials loaded",
    "Required token could not be found",
    String.raw`Set TF_VAR_\w+ to the secret value`,
    "'config_path' refers to an invalid path",
  ]
    .map((phrase) => phrase.replaceAll(" ", String.raw`\s+`))
    .join("|"),
);
const NO_SUCH_KIND = /API did not recognize GroupVersionKind|no matches for kind/;

/** An error as the report may show it. */
export function safeError(error: string): string {
  const secrets = Object.entries(process.env).flatMap(([name, value = ""]) =>
    name.startsWith("TF_VAR_") ? value : [],
  );
  return withoutLikelySecrets(scrubber(secrets)?.(error) ?? error);
}

/** The outputs of `upstream` that `stack` reads. */
export function outputsRead(stack: ProjectStack, upstream: ProjectStack): string[] {
  if (stack.config.data?.["terraform_remote_state"] === undefined) return [];
  const config = JSON.stringify(stack.config);
  const read = new Set([...config.matchAll(/\.outputs\.([\w-]+)/g)].map(([, name]) => name));
  return Object.keys(upstream.config.output ?? {}).filter((name) => read.has(name));
}

/** The upstream stacks that are not deployed, or not yet with an output that this one reads. */
async function awaitedBy(stack: ProjectStack): Promise<string[]> {
  const awaited = new Set(await undeployedUpstream(stack));
  for (const upstream of stack.dependencies) {
    const { outputs } = await readState(upstream);
    if (outputsRead(stack, upstream).some((name) => !(name in outputs))) awaited.add(upstream.name);
  }
  return [...awaited];
}

/** Found without Terraform, because a provider with no kubeconfig dials localhost. */
function missingKubeconfig(stack: ProjectStack): string | undefined {
  const auth = stack.file?.cluster?.connection.auth;
  const path = auth ? textAt(auth, "path") : textAt(stack.config, "provider.kubernetes.config_path");
  if (path === "" || path.includes("${")) return undefined;
  const file = resolve(stack.directory, path.replace(/^~(?=\/)/, homedir()));
  return existsSync(file) ? undefined : `The kubeconfig ${path} does not exist.`;
}

/** Plans a stack. Where that cannot be done, the synthesized files say what they can. */
export async function reviewStack(
  base: BaseStack | undefined,
  head: ProjectStack,
  changedUpstream: readonly string[],
  options: PlanningOptions,
): Promise<StackReview> {
  const common = { name: head.name, findings: machineFindings(base, head) };
  const compared = (outcome: Pick<StackReview, "status" | "note" | "error">): StackReview => ({
    ...common,
    ...outcome,
    changes: compareStacks(base, head),
    guard: compareGuards(base, head),
  });
  const waiting = (names: readonly string[]) => compared({ status: "waiting-for-upstream", note: names.join(", ") });
  const failed = (error: string, isMissing = NO_CREDENTIALS.test(error)) => {
    if (isMissing && !options.requirePlans) return compared({ status: "not-planned", note: "no credentials" });
    if (changedUpstream.length > 0 && NO_SUCH_KIND.test(error)) return waiting(changedUpstream);
    return compared({ status: "failed", error: safeError(error) });
  };
  if (options.offline) return compared({ status: "not-planned", note: "offline" });

  try {
    const awaited = await awaitedBy(head);
    if (awaited.length > 0) return waiting(awaited);
    const missing = missingKubeconfig(head);
    if (missing !== undefined) return failed(missing, true);

    const { plan, error } = await planAnywhere(head);
    const { changes, drift, guard } = readPlan(`The plan of ${head.name}`, parsedPlan(plan));
    if (error === undefined) {
      const note =
        changedUpstream.length > 0 ? `may change after the deploy of ${changedUpstream.join(", ")}` : undefined;
      return { ...common, status: "planned", note, changes, drift, guard };
    }
    const undeletable = undeletableIn(head);
    const isGuarded =
      guard.stops.length > 0 || changes.some((each) => each.action === "replace" && undeletable.has(each.address));
    const hasOtherErrors = /Error: (?!Instance cannot be destroyed)/.test(error);
    if (!isGuarded || hasOtherErrors) return failed(error);

    // Terraform gives up on whatever depends on the resource that it stopped at.
    const planned = new Set(changes.flatMap(({ address, movedFrom }) => [address, movedFrom]));
    const rest = compareStacks(base, head).filter(({ address }) => !planned.has(address));
    return { ...common, status: "stopped", changes: [...changes, ...rest], drift, guard: { ...guard, undeletable } };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return failed(error.message);
  }
}
