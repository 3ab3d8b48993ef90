import { ExitStatus, UserError } from "../shared/errors";
import { isObject } from "../shared/json";
import { kubectlForStack } from "../shared/kubectl";
import { withApi } from "../shared/kubernetes-api";
import { withProgress } from "../shared/progress";
import { loadProject, type Project, type ProjectStack, selectStacks } from "../shared/project";
import { readState, undeployedUpstream } from "../shared/state";
import { terraform } from "../shared/terraform";
import { objectRepairs } from "./objects";
import { releaseRepairs } from "./releases";
import { conclude, printList, type Repair, type RepairFlags, uninterrupted } from "./repair";
import { addressOf, blockOf, pullState, pushState, requireUnlocked, type StoredState } from "./stored-state";

export interface RecoverFlags extends RepairFlags {
  readonly unlock?: string;
}

/** Terraform would replace a tainted resource, and the guard forbids that, so every plan stops. */
function taintRepairs(stack: ProjectStack, state: StoredState): Repair[] {
  return state.resources.flatMap((entry) => {
    const lifecycle = blockOf(stack, entry)?.["lifecycle"];
    if (!isObject(lifecycle) || !lifecycle["prevent_destroy"]) return [];
    return entry.instances
      .filter(({ status }) => status === "tainted")
      .map((instance) => ({
        text: `keep ${addressOf(entry)}, which is guarded but marked as tainted`,
        edit: () => void delete instance.status,
      }));
  });
}

/** Which other stack of the cluster holds each address. */
async function holdersBeside(project: Project, stack: ProjectStack): Promise<Map<string, string>> {
  const holders = new Map<string, string>();
  const others = project.stacks.filter(
    (other) => other !== stack && other.file?.cluster?.name === stack.file?.cluster?.name,
  );
  for (const other of others) {
    for (const { address } of (await readState(other)).resources) holders.set(address, other.name);
  }
  return holders;
}

async function repairsOf(project: Project, stack: ProjectStack, state: StoredState): Promise<Repair[]> {
  const taints = taintRepairs(stack, state);
  if (!stack.file?.cluster || (await undeployedUpstream(stack)).length > 0) return taints;
  const kubectl = await kubectlForStack(stack);
  const holders = await holdersBeside(project, stack);
  return withApi(kubectl, async (api) => {
    const scene = { stack, state, api, kubectl, holders };
    return [...taints, ...(await objectRepairs(scene)), ...(await releaseRepairs(scene))];
  });
}

async function perform(stack: ProjectStack, state: StoredState, repairs: readonly Repair[]): Promise<void> {
  for (const { edit } of repairs) await edit?.();
  if (repairs.some(({ edit }) => edit)) {
    await uninterrupted(async () => {
      await pushState(stack, state);
      // The providers fill in the new entries.
      await terraform(stack, ["apply", "-refresh-only", "-auto-approve", "-no-color"]);
    });
  }
  for (const { run } of repairs) if (run) await uninterrupted(run);
}

/** Returns the exit status. */
export async function recoverState(patterns: readonly string[], flags: RecoverFlags): Promise<number> {
  const project = await withProgress((progress) => loadProject({ skipSynth: flags.skipSynth, progress }));
  const stacks = selectStacks(project, patterns);
  if (flags.unlock !== undefined && stacks.length !== 1) throw new UserError("--unlock needs the name of one stack.");
  const all: Repair[] = [];
  for (const stack of stacks) {
    if (flags.unlock !== undefined) await terraform(stack, ["force-unlock", "-force", "-no-color", flags.unlock]);
    const state = await pullState(stack);
    await uninterrupted(() => requireUnlocked(stack));
    const repairs = await repairsOf(project, stack, state);
    const lines = repairs.map(({ text }) => text);
    printList(lines.length > 0 ? `${stack.name}:` : `${stack.name}: nothing to recover.`, lines);
    if (flags.write) await perform(stack, state, repairs);
    all.push(...repairs);
  }
  const status = all.some(({ edit, run }) => edit ?? run) ? conclude(flags, "Now deploy again.") : ExitStatus.ok;
  return all.some(({ edit, run }) => !edit && !run) ? ExitStatus.findings : status;
}
