import { UserError } from "../../shared/errors";
import { formatPath } from "../../shared/field-path";
import { isObject, type JsonObject } from "../../shared/json";
import type { Project, ProjectStack } from "../../shared/project";
import { HIDDEN } from "../../shared/secrecy";
import { readState, type StateResource, undeployedUpstream } from "../../shared/state";
import { planStack } from "../../shared/terraform";
import type { Collector } from "../collector";
import { deployCommand, type FieldChange, type Remedy, shellWords, type Subject } from "../findings";
import { holdsSecret } from "../secrecy";
import { type AttributeChange, attributeChanges, isMarked, valueAt } from "./attributes";
import { MEMBERSHIPS, type Membership } from "./members";
import { withoutNoise } from "./noise";

interface Drift {
  readonly address: string;
  readonly change: {
    readonly before: JsonObject | null;
    readonly after: JsonObject | null;
    readonly before_sensitive?: unknown;
    readonly after_sensitive?: unknown;
  };
}

interface Change {
  readonly field: FieldChange;
  /** A deploy undoes only what the code sets, and records the rest as it finds it. */
  readonly undoneBy: "deploy" | "nothing" | { readonly command: string };
}

/** Terraform does not mark these as sensitive, though a Secret's data or a chart's passwords can be in them. */
const UNMARKED_SECRETS: Readonly<Record<string, RegExp>> = {
  helm_release: /^(metadata(\[0\])?\.(values|notes)|manifest|resources|values)\b/,
  kubernetes_manifest: /^(object|manifest)\.(data|stringData|metadata\.annotations)\b/,
};

/** Checks resources through a refresh-only plan: of the whole stack, or with `onlyThese` of nothing else. */
export async function checkByPlan(
  { project, stack, found }: { project: Project; stack: ProjectStack; found: Collector },
  resources: readonly StateResource[],
  onlyThese: boolean,
): Promise<void> {
  const drifts = await refresh(stack, onlyThese ? resources.map(({ address }) => address) : undefined);
  const refreshed = resources.flatMap((resource) => {
    const attributes = drifts.has(resource.address) ? drifts.get(resource.address)?.after : resource.attributes;
    return attributes ? [{ ...resource, attributes }] : [];
  });
  const types = new Set(resources.map(({ type }) => type));
  for (const resource of resources) {
    const { type, name, address } = resource;
    const drift = drifts.get(address);
    const subject = subjectOf(resource);
    found.checked++;
    if (drift?.after === null) {
      const warning =
        "It is made anew: whatever data it held does not come back, and what depends on it may be replaced.";
      const remedy = { summary: "Deploy the stack.", commands: [deployCommand(stack)], warning };
      found.add({ type: "deleted", ...subject, changedBy: [], remedy });
      continue;
    }
    const config = address.startsWith("module.") ? undefined : stack.config.resource?.[type]?.[name];
    const memberships = MEMBERSHIPS.filter(
      (each) => each.types.includes(type) && config?.[each.attribute] === undefined,
    );
    const plain = (drift ? [...attributeChanges(drift.before, drift.after)] : []).filter(
      ({ path }) => !memberships.some(({ attribute }) => attribute === path[0]),
    );
    const changes = withoutNoise(type, plain, config, types).map((change) => describe(type, change, drift, config));
    for (const membership of memberships) {
      // What a module declares inline cannot be seen from here, so there the recorded members count as declared.
      const recorded = config ? undefined : resource.attributes;
      const owner = drift?.after ?? resource.attributes;
      changes.push(...(await strayMembers(project, stack, membership, { owner, recorded, refreshed })));
    }
    found.addChanges(subject, changes, (kept) => ({ remedy: remedyFor(stack, kept) }));
  }
}

async function refresh(
  stack: ProjectStack,
  targets: readonly string[] | undefined,
): Promise<Map<string, Drift["change"]>> {
  try {
    const { plan, error } = await planStack<{ resource_drift?: Drift[] }>(stack, { refreshOnly: true, targets });
    if (error !== undefined) throw new UserError(`The refresh-only plan did not finish:\n${error}`);
    return new Map(plan.resource_drift?.map(({ address, change }) => [address, change]));
  } catch (error) {
    const missing = await undeployedUpstream(stack).catch(() => []);
    if (missing.length === 0) throw error;
    throw new UserError(`It has resources, but cannot be planned until ${missing.join(", ")} is deployed.`);
  }
}

function subjectOf({ address, type, name, attributes }: StateResource): Subject {
  const metadata = type.startsWith("kubernetes_") ? [attributes["metadata"]].flat().find(isObject) : undefined;
  const names = [metadata?.["name"], attributes["name"], attributes["node_group_name"], attributes["id"]];
  const namespace = metadata?.["namespace"];
  return {
    address,
    kind: type,
    namespace: namespace ? String(namespace) : null,
    name: String(names.find(Boolean) ?? name),
  };
}

function describe(
  type: string,
  { path, before, after }: AttributeChange,
  drift: Drift["change"] | undefined,
  config?: JsonObject,
): Change {
  const text = formatPath(path);
  const hidden =
    isMarked(drift?.before_sensitive, path) ||
    isMarked(drift?.after_sensitive, path) ||
    UNMARKED_SECRETS[type]?.test(text) ||
    holdsSecret(String(path.at(-1)), [before, after], []);
  const shown = (value: unknown): unknown => (value === undefined || value === null ? null : hidden ? HIDDEN : value);
  // Maps and sets are written as a whole, also when the code leaves them empty.
  const isAuthoritative = path.some((step) => /^(tags|tags_all|labels|taints?|data)$/.test(String(step)));
  const declared = config === undefined || isAuthoritative || valueAt(config, path) !== undefined;
  return {
    field: { path: text, expected: shown(before), live: shown(after), changedBy: [] },
    undoneBy: declared ? "deploy" : "nothing",
  };
}

async function strayMembers(
  project: Project,
  stack: ProjectStack,
  { attribute, listed, declared }: Membership,
  { owner, recorded, refreshed }: { owner: JsonObject; recorded?: JsonObject; refreshed: readonly StateResource[] },
): Promise<Change[]> {
  const membersOf = (values?: JsonObject) =>
    [values?.[attribute] ?? []].flat().flatMap((entry) => listed(entry, owner));
  let strays = membersOf(owner);
  const dropKnown = (texts: readonly string[]) => (strays = strays.filter(({ text }) => !texts.includes(text)));
  const declaredBy = (resources: readonly StateResource[]) =>
    resources.flatMap(({ type, attributes }) => declared[type]?.(attributes, owner) ?? []);
  dropKnown([...membersOf(recorded).map(({ text }) => text), ...declaredBy(refreshed)]);
  for (const other of project.stacks) {
    if (strays.length === 0 || other === stack) continue;
    if (!Object.keys(declared).some((type) => other.config.resource?.[type])) continue;
    dropKnown(declaredBy((await readState(other)).resources));
  }
  const region = typeof owner["region"] === "string" ? ["--region", owner["region"]] : [];
  return strays.map(({ text, removal }) => ({
    field: { path: `${attribute}[${text}]`, expected: null, live: text, changedBy: [] },
    undoneBy: { command: shellWords("aws", ...removal, ...region) },
  }));
}

function remedyFor(stack: ProjectStack, changes: readonly Change[]): Remedy {
  const commands = changes.flatMap(({ undoneBy }) => (typeof undoneBy === "object" ? undoneBy.command : []));
  const unset = changes.filter(({ undoneBy }) => undoneBy === "nothing").map(({ field }) => field.path);
  const deploys = changes.length > commands.length;
  const steps = [
    commands.length > 0 && "Remove what was added, which a deploy would leave in place.",
    unset.length > 0 &&
      `The code does not set ${unset.join(", ")}, so a deploy may accept the live value: set it there first.`,
    deploys && "Deploy the stack.",
  ];
  return {
    summary: steps.filter(Boolean).join(" "),
    commands: [...commands, ...(deploys ? [deployCommand(stack)] : [])],
    warning: deploys
      ? "Read the plan before you approve it: undoing some changes replaces the resource and its data."
      : undefined,
  };
}
