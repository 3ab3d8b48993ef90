// What two synthesized versions of a stack tell with no plan.
import { DATA_GUARD_NAME } from "../../../constructs/terraform/formats/stack-file";
import { isObject, type JsonObject } from "../../shared/json";
import type { ProjectStack } from "../../shared/project";
import { configValue } from "../../shared/terraform-values";
import { describeChange } from "../change";
import { diffFields, isSame } from "../field-diff";
import type { Action, Change, Guard } from "../model";
import { at, objectsAt, textAt } from "../values";

const GUARD_ADDRESS = `terraform_data.${DATA_GUARD_NAME}`;
const NOT_ATTRIBUTES = new Set(["//", "depends_on", "lifecycle"]);

const IDENTITY = String.raw`metadata\.(name|namespace)$`;
const SELECTOR = String.raw`${IDENTITY}|spec\.selector`;

/** Fields that are known to force a replacement, by kind or type. Only a plan knows them all. */
const FIXED_FIELDS = new Map(
  Object.entries({
    Deployment: SELECTOR,
    DaemonSet: SELECTOR,
    StatefulSet: String.raw`${SELECTOR}|spec\.(serviceName|podManagementPolicy|volumeClaimTemplates\[[^\]]*\](\.metadata\.name)?$)`,
    Job: String.raw`${IDENTITY}|spec\.template`,
    PersistentVolumeClaim: String.raw`${IDENTITY}|spec\.(?!resources\.requests)`,
    helm_release: "(name|namespace)$",
    aws_eks_cluster: "(name|role_arn|kubernetes_network_config)",
    aws_eks_node_group: "(node_group_name|cluster_name|instance_types|ami_type|capacity_type|subnet_ids)",
    aws_s3_bucket: "bucket$",
    aws_ecr_repository: "(name$|encryption_configuration)",
    google_gkeonprem_vmware_cluster: "(name|location|project|admin_cluster_membership)$",
    google_gkeonprem_bare_metal_cluster: "(name|location|project|admin_cluster_membership)$",
  }).map(([key, pattern]) => [key, new RegExp(`^(${pattern})`)]),
);

function blocksOf(stack: ProjectStack | undefined): Map<string, { type: string; block: JsonObject }> {
  const { resource = {}, module = {}, output = {}, locals } = stack?.config ?? {};
  const groups = [...Object.entries(resource), ["module", module], ["output", output]] as const;
  const blocks = groups.flatMap(([type, named]) =>
    Object.entries(named).map(([name, block]) => [`${type}.${name}`, { type, block }] as const),
  );
  const values = Object.entries(isObject(locals) ? locals : {}).map(
    ([name, value]) => [`local.${name}`, { type: "output", block: { value } }] as const,
  );
  return new Map([...blocks, ...values].filter(([address]) => address !== GUARD_ADDRESS));
}

function attributesOf(block: JsonObject | undefined): unknown {
  if (block === undefined) return undefined;
  const attributes = Object.fromEntries(Object.entries(block).filter(([key]) => !NOT_ATTRIBUTES.has(key)));
  // An expression is kept as its text, so that a change to it shows.
  return configValue(attributes, (expression) => `\${${expression}}`);
}

export function compareStacks(base: ProjectStack | undefined, head: ProjectStack): Change[] {
  const [old, current] = [blocksOf(base), blocksOf(head)];
  const moves = new Map(objectsAt(head.config, "moved").map((move) => [textAt(move, "to"), textAt(move, "from")]));
  const imports = new Set(objectsAt(head.config, "import").map((block) => textAt(block, "to")));
  const forgotten = new Set(
    objectsAt(head.config, "removed")
      .filter((block) => at(block, "lifecycle.destroy") === false)
      .map((block) => textAt(block, "from")),
  );

  const changes = [...current].map(([address, { type, block }]): Change => {
    const source = moves.get(address) ?? "";
    const movedFrom = !old.has(address) && old.has(source) ? source : undefined;
    const previous = old.get(movedFrom ?? address)?.block;
    old.delete(movedFrom ?? address);
    const [before, after] = [attributesOf(previous), attributesOf(block)];
    const imported = (previous === undefined && imports.has(address)) || undefined;
    let action: Action = isSame(before, after) ? "none" : "update";
    if (previous === undefined && !imported) action = "create";
    const sensitive =
      type === "output" && (block.sensitive || previous?.sensitive) ? ({ value: true } as const) : undefined;
    return withReplacement(describeChange({ address, type, action, before, after, movedFrom, imported, sensitive }));
  });
  for (const [address, { type, block }] of old) {
    const action = forgotten.has(address) ? "forget" : "delete";
    changes.push(describeChange({ address, type, action, before: attributesOf(block) }));
  }
  return changes;
}

function withReplacement(change: Change): Change {
  if (change.action !== "update" || change.before === undefined) return change;
  const fixed = FIXED_FIELDS.get(change.kind ?? change.type) ?? new RegExp(`^${IDENTITY}`);
  const forcedBy = diffFields(change.before, change.after)
    .map(({ path }) => path)
    .filter((path) => fixed.test(path));
  return forcedBy.length === 0 ? change : { ...change, action: "replace", forcedBy };
}

/** Addresses that have `prevent_destroy`. */
export function undeletableIn(stack: ProjectStack): Set<string> {
  const blocks = [...blocksOf(stack)].filter(([, { block }]) => at(block, "lifecycle.prevent_destroy") === true);
  return new Set(blocks.map(([address]) => address));
}

export function compareGuards(base: ProjectStack | undefined, head: ProjectStack): Guard {
  const keysOf = (stack: ProjectStack | undefined) => stack?.file?.guardedData.map(({ key }) => key) ?? [];
  const kept = new Set(keysOf(head));
  const isOn = at(head.config, `resource.${GUARD_ADDRESS}.lifecycle.prevent_destroy`) === true;
  const isReleased = (key: string) => !isOn || (head.file?.releasedData.includes(key) ?? false);
  const dropped = keysOf(base).filter((key) => !kept.has(key));
  return {
    keys: keysOf(base),
    stops: dropped.filter((key) => !isReleased(key)),
    releases: dropped.filter(isReleased),
    undeletable: undeletableIn(head),
  };
}
