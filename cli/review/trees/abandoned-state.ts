import { UserError } from "../../shared/errors";
import { code, count } from "../../shared/markdown";
import type { ProjectStack } from "../../shared/project";
import { localStatePath, readState } from "../../shared/state";
import type { Finding } from "../model";
import { at } from "../values";
import type { PlanningOptions } from "./review-stack";

const LOCATION_KEYS = ["hostname", "organization", "workspaces.name", "bucket", "key", "prefix", "path", "address"];

/** Equal for two stacks that use the same state. */
export function stateLocationOf(stack: ProjectStack): string {
  const path = localStatePath(stack);
  if (path !== undefined) return path;
  const { cloud, backend = {} } = stack.config.terraform ?? {};
  const settings = cloud ?? Object.values(backend)[0];
  const location = LOCATION_KEYS.map((key) => at(settings, key));
  return JSON.stringify(location.some((part) => part !== undefined) ? location : [stack.name, settings]);
}

/** How many resources a stack's state holds, or undefined when it cannot be read. */
async function resourcesIn(stack: ProjectStack, { offline }: PlanningOptions): Promise<number | undefined> {
  const isLocal = localStatePath(stack) !== undefined;
  if (offline && !isLocal) return undefined;
  try {
    const { length } = (await readState(stack)).resources;
    // A checkout with no credentials has no state files either, so their absence proves nothing.
    return offline && length === 0 ? undefined : length;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The risk in state that the base used and no stack uses now. `successor` is the stack of the same name, if any. */
export async function abandonedState(
  base: ProjectStack,
  successor: ProjectStack | undefined,
  options: PlanningOptions,
): Promise<Finding[]> {
  const resources = await resourcesIn(base, options);
  if (resources === 0 || (successor && (await resourcesIn(successor, options)))) return [];
  const holds =
    resources === undefined ? "could not be read, and may hold resources" : `holds ${count(resources, "resource")}`;
  const message = successor
    ? `${code(base.name)} gets another backend, and its old state ${holds}. Migrate the state first, or a deploy starts from nothing.`
    : `${code(base.name)} is gone from the code, but its state ${holds} that nothing will manage. ` +
      `Run ${code(`cdktf destroy ${base.name}`)} before you remove it.`;
  return [{ rule: "state", subject: base.name, blocking: true, message }];
}
