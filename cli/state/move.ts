import { DATA_GUARD_NAME } from "../../constructs/terraform/formats/stack-file";
import { ExitStatus, UserError } from "../shared/errors";
import { withProgress } from "../shared/progress";
import { loadProject, type Project, type ProjectStack, selectStacks } from "../shared/project";
import { conclude, printList, type RepairFlags, uninterrupted } from "./repair";
import {
  addressOf,
  blockOf,
  type Entry,
  pullState,
  pushState,
  requireUnlocked,
  type StoredState,
} from "./stored-state";

interface Side {
  readonly stack: ProjectStack;
  readonly state: StoredState;
}

const isGuard = (entry: Entry): boolean => addressOf(entry) === `terraform_data.${DATA_GUARD_NAME}`;
const guardedBy = ({ stack }: Side): Set<unknown> => new Set(stack.file?.guardedData.map(({ key }) => key));

function oneStack(project: Project, name: string): ProjectStack {
  const [stack, ...others] = selectStacks(project, [name]);
  if (!stack || others.length > 0) throw new UserError(`"${name}" matches several stacks. Name one.`);
  return stack;
}

function checkPair(from: ProjectStack, to: ProjectStack): void {
  if (from === to) throw new UserError(`Both stacks are ${from.name}. Name the old one, then the new one.`);
  const [source, target] = [from, to].map(({ file }) => file?.cluster?.name);
  if (source !== target) {
    throw new UserError(
      `${from.name} is on the cluster "${source ?? "none"}" and ${to.name} on "${target ?? "none"}". ` +
        "State can only move between stacks of one cluster.",
    );
  }
}

/** An entry that both hold is left over from a move that was cut short, and only has to leave the old stack. */
function moveEntries(from: Side, to: Side): string[] {
  const present = new Map(to.state.resources.map((entry) => [addressOf(entry), entry]));
  const ids = ({ instances }: Entry): string => instances.map(({ attributes }) => attributes["id"]).join();
  const moving = new Set(from.state.resources.filter((each) => !blockOf(from.stack, each) && blockOf(to.stack, each)));
  for (const entry of moving) {
    const twin = present.get(addressOf(entry));
    if (!twin) to.state.resources.push(entry);
    else if (entry.mode === "managed" && entry.type !== "terraform_data" && ids(twin) !== ids(entry)) {
      throw new UserError(
        `${addressOf(entry)} is "${ids(entry)}" in ${from.stack.name}, but "${ids(twin)}" in ${to.stack.name}. ` +
          "Nothing was moved. Rename one of the two.",
      );
    }
  }
  from.state.resources = from.state.resources.filter((entry) => !moving.has(entry));
  return [...moving].map(addressOf);
}

/** The guard is one resource in every stack, so it is its keys that move. */
function moveGuard(from: Side, to: Side): string[] {
  const source = from.state.resources.find(isGuard);
  const [kept, wanted] = [guardedBy(from), guardedBy(to)];
  const moving = source?.instances.filter(({ index_key: key }) => wanted.has(key) && !kept.has(key)) ?? [];
  if (!source || moving.length === 0) return [];
  let target = to.state.resources.find(isGuard);
  if (!target) to.state.resources.push((target = { ...source, instances: [] }));
  const held = new Set(target.instances.map(({ index_key: key }) => key));
  target.instances.push(...moving.filter(({ index_key: key }) => !held.has(key)));
  source.instances = source.instances.filter((instance) => !moving.includes(instance));
  return moving.map(({ index_key: key }) => `the guard of ${key}`);
}

/** Returns the exit status. */
export async function moveState(fromName: string, toName: string, flags: RepairFlags): Promise<number> {
  const project = await withProgress((progress) => loadProject({ skipSynth: flags.skipSynth, progress }));
  const [source, target] = [oneStack(project, fromName), oneStack(project, toName)];
  checkPair(source, target);
  const open = async (stack: ProjectStack): Promise<Side> => ({ stack, state: await pullState(stack) });
  const [from, to] = await Promise.all([open(source), open(target)]);
  await uninterrupted(async () => {
    for (const stack of [source, target]) await requireUnlocked(stack);
  });

  const moved = [...moveEntries(from, to), ...moveGuard(from, to)];
  if (moved.length > 0) printList(`From ${source.name} to ${target.name}:`, moved);
  else process.stdout.write(`${target.name} declares nothing that ${source.name} has deployed and given up.\n`);
  const left = from.state.resources.filter((entry) => entry.mode === "managed" && !blockOf(source, entry));
  if (left.length > 0)
    printList(`Declared by neither, so a deploy of ${source.name} deletes them:`, left.map(addressOf));
  if (moved.length === 0) return ExitStatus.ok;
  if (flags.write) {
    // In this order, a failure leaves objects in both states rather than in neither, and the next run finishes the move.
    await uninterrupted(async () => {
      await pushState(target, to.state);
      await pushState(source, from.state);
    });
  }
  return conclude(flags, "Check that the diff of both stacks deletes and creates nothing.");
}
