import { clusterNameOf, objectsOf } from "../../network/sources/stacks";
import { withTemporaryFolder } from "../../shared/cleanup";
import { groupBy } from "../../shared/collections";
import { code, count, shorten } from "../../shared/markdown";
import type { Progress } from "../../shared/progress";
import { findProjectRoot, loadProject, matchesStack, type ProjectStack, selectStacks } from "../../shared/project";
import { type ConnectionReport, diffConnections, type StackObjects } from "../connections";
import { forkPoint } from "../git";
import type { Evidence, StackReview } from "../model";
import { abandonedState, stateLocationOf } from "./abandoned-state";
import { type BaseStack, type BaseTree, isUnchanged, synthesizeBase } from "./base-tree";
import { outputsRead, type PlanningOptions, reviewStack, safeError } from "./review-stack";

export interface TreeOptions extends PlanningOptions {
  readonly base: string;
  /** Plan unchanged stacks too. */
  readonly all?: boolean;
  readonly skipSynth?: boolean;
}

interface Pair {
  readonly base?: BaseStack;
  readonly head: ProjectStack;
  readonly isChanged: boolean;
}

export async function reviewTrees(
  patterns: readonly string[],
  options: TreeOptions,
  progress: Progress,
): Promise<Evidence> {
  const root = findProjectRoot();
  const commit = await forkPoint(options.base, root);
  return withTemporaryFolder(async (scratch) => {
    progress.update(`Synthesizing the working tree and ${options.base}`);
    const synthesis = [synthesizeBase(root, commit, scratch), loadProject({ skipSynth: options.skipSynth })] as const;
    // One must not fail, and take the folder away, while the other still writes to it.
    await Promise.allSettled(synthesis);
    const [base, project] = await Promise.all(synthesis);

    const pairs = pairUp(base.stacks, project.stacks);
    const paired = new Set(pairs.map((pair) => pair.base));
    const removed = base.stacks.filter((stack) => !paired.has(stack));
    selectStacks({ ...project, stacks: [...project.stacks, ...removed] }, patterns);
    const isSelected = ({ name }: { name: string }) => matchesStack(name, patterns);
    const changed = new Set(pairs.filter(({ isChanged }) => isChanged).map(({ head }) => head));
    const planAll = options.all || base.changedLockFile !== undefined;

    let pending = 0;
    const review = async ({ base: old, head, isChanged }: Pair): Promise<StackReview> => {
      const upstream = head.dependencies.filter((stack) => changed.has(stack));
      const read = upstream.filter((stack) => outputsRead(head, stack).length > 0);
      if (!isChanged && read.length === 0 && !planAll) return { name: head.name, status: "unchanged", changes: [] };
      if (!isSelected(head)) return { name: head.name, status: "not-selected", changes: [] };
      pending++;
      const result = await reviewStack(
        old,
        head,
        upstream.map(({ name }) => name),
        options,
      );
      const hasMoved = old !== undefined && stateLocationOf(old) !== stateLocationOf(head);
      const findings = [...(result.findings ?? []), ...(hasMoved ? await abandonedState(old, head, options) : [])];
      progress.update(`Reviewed ${head.name}${--pending > 0 ? `; ${count(pending, "stack")} to go` : ""}`);
      return { ...result, findings };
    };
    const reviews = Promise.all([
      ...pairs.map(review),
      ...removed.filter(isSelected).map(async (stack): Promise<StackReview> => {
        const findings = await abandonedState(stack, undefined, options);
        return { name: stack.name, status: "removed", changes: [], findings };
      }),
    ]);
    if (pending > 0 && !options.offline) progress.update(`Planning ${count(pending, "stack")}`);
    const stacks = await reviews;

    const network = base.failure === undefined ? connectionsOf(pairs) : { connections: [], caveats: [] };
    return {
      source: `Compared with ${code(options.base)}${commit.startsWith(options.base) ? "" : ` at ${code(commit.slice(0, 7))}`}.`,
      stacks: stacks.filter((stack) => stack.status !== "unchanged" || isSelected(stack)),
      connections: network.connections.filter((each) => each.stacks.some((name) => isSelected({ name }))),
      caveats: [...caveatsOf(base), ...network.caveats],
    };
  });
}

/** A stack continues the one of its name, or else the one whose state it takes over. */
function pairUp(base: readonly BaseStack[], head: readonly ProjectStack[]): Pair[] {
  const byName = new Map(base.map((stack) => [stack.name, stack]));
  const names = new Set(head.map(({ name }) => name));
  const byState = new Map(base.filter(({ name }) => !names.has(name)).map((stack) => [stateLocationOf(stack), stack]));
  return head.map((stack) => {
    const old = byName.get(stack.name) ?? byState.get(stateLocationOf(stack));
    return { base: old, head: stack, isChanged: old === undefined || !isUnchanged(old, stack) };
  });
}

/** From every stack of a cluster, planned or not: the other half of a connection may be in any of them. */
function connectionsOf(pairs: readonly Pair[]): ConnectionReport {
  const reports = [...groupBy(pairs, ({ head }) => clusterNameOf(head))]
    .filter(([, members]) => members.some(({ isChanged }) => isChanged))
    .map(([cluster, members]) => diffConnections(cluster, members.map(stackObjects)));
  return {
    connections: reports.flatMap(({ connections }) => connections),
    caveats: reports.flatMap(({ caveats }) => caveats),
  };
}

function stackObjects({ base, head, isChanged }: Pair): StackObjects {
  let after: StackObjects["after"] | undefined;
  let before: StackObjects["before"] | undefined;
  return {
    stack: head.name,
    isChanged,
    get after() {
      return (after ??= objectsOf(head));
    },
    get before() {
      return isChanged ? (before ??= base ? objectsOf(base) : []) : this.after;
    },
  };
}

function caveatsOf({ failure, changedLockFile }: BaseTree): string[] {
  if (failure !== undefined) {
    return [
      "The base could not be synthesized, so every stack counts as new, and removed stacks and changed connections " +
        `went unseen: ${code(shorten(safeError(failure), 500))}`,
    ];
  }
  if (changedLockFile === undefined) return [];
  return [
    `${code(changedLockFile)} changed, and the base was synthesized with the packages that are installed now. ` +
      "Only a plan shows what the new packages change, so no stack was skipped.",
  ];
}
