// Terraform saves state at intervals, so a deploy that is killed leaves objects that no state has.
import { FIELD_MANAGER, Marks } from "../../constructs/terraform/formats/marks";
import { cached } from "../shared/collections";
import { UserError } from "../shared/errors";
import { type JsonObject, parseJsonObject } from "../shared/json";
import type { LiveObject } from "../shared/kubernetes-api";
import { type KubernetesObject, MANIFEST_TYPE, objectFromConfig } from "../shared/kubernetes-object";
import type { ProjectStack } from "../shared/project";
import { terraform } from "../shared/terraform";
import { awaitsAdoption, heldElsewhere, type Repair, type Scene } from "./repair";
import { addressOf, type Entry } from "./stored-state";

interface Found {
  readonly type: string;
  readonly name: string;
  readonly block: JsonObject;
  readonly live: LiveObject;
}

const TERRAFORM_MANAGERS = ["HashiCorp", FIELD_MANAGER];
const REVISIONS = ["data_wo_revision", "binary_data_wo_revision"];

const idOf = ({ metadata }: LiveObject): string => [metadata.namespace, metadata.name].filter(Boolean).join("/");
const describe = (live: LiveObject): string => `${live.kind}/${idOf(live)}`;

/** The declared objects that exist and are Secrets or not in the state. Only their metadata is read. */
async function findObjects({ stack, api }: Scene, entries: ReadonlyMap<string, Entry>): Promise<Found[]> {
  const lists = new Map<string, Promise<Map<string, LiveObject>>>();
  const find = async ({ apiVersion, kind, metadata: { namespace, name } }: KubernetesObject) => {
    const list = await cached(lists, [apiVersion, kind, namespace].join(" "), async () => {
      const items = await api.listKind(apiVersion, kind, { namespace, metadataOnly: true });
      return new Map(items.map((item) => [item.metadata.name, item]));
    });
    return list.get(name);
  };
  const blocks = Object.entries(stack.config.resource ?? {}).flatMap(([type, byName]) =>
    Object.entries(byName).map(([name, block]) => ({ type, name, block })),
  );
  const found = blocks.map(async ({ type, name, block }) => {
    const object = objectFromConfig(type, block);
    const live = object && (object.kind === "Secret" || !entries.has(`${type}.${name}`)) && (await find(object));
    return live && !live.metadata.deletionTimestamp ? [{ type, name, block, live }] : [];
  });
  return (await Promise.all(found)).flat();
}

type Schemas = Record<string, { readonly resource_schemas?: Record<string, { readonly version: number }> }>;
const schemas = new WeakMap<ProjectStack, Promise<Schemas>>();

async function providerOf(stack: ProjectStack, type: string): Promise<{ provider: string; version: number }> {
  const byProvider = await cached(schemas, stack, async () => {
    const text = await terraform(stack, ["providers", "schema", "-json"]);
    return parseJsonObject<{ provider_schemas: Schemas }>(text, "The providers' schema", "Run again.").provider_schemas;
  });
  for (const [source, { resource_schemas: types }] of Object.entries(byProvider)) {
    if (types?.[type]) return { provider: `provider["${source}"]`, version: types[type].version };
  }
  throw new UserError(`No provider of ${stack.name} has the resource ${type}.`);
}

/** The revision that a Secret's data was last written at, under the arguments that its block uses. */
function writtenRevisions({ block, live }: Found): JsonObject | undefined {
  const revision = Number(live.metadata.annotations?.[Marks.secretRevision]);
  const used = REVISIONS.filter((argument) => argument in block);
  return revision > 0 && used.length > 0 ? Object.fromEntries(used.map((name) => [name, revision])) : undefined;
}

/**
 * An import is an entry with only an id, which the provider then fills in. This makes the same entry, but gives a Secret
 * its revision too: with that the provider does not read the value, which an import would put into the state.
 */
function record({ stack, state }: Scene, found: Found): Repair {
  const { type, name, block, live } = found;
  const text = `record ${describe(live)}, which was created but not saved`;
  if (type === MANIFEST_TYPE) {
    const { apiVersion, kind, metadata } = live;
    const id = Object.entries({ apiVersion, kind, namespace: metadata.namespace, name: metadata.name })
      .flatMap(([key, value]) => (value ? `${key}=${value}` : []))
      .join(",");
    return { text, run: () => terraform(stack, ["import", "-no-color", `${type}.${name}`, id]) };
  }
  // The provider reads back Kubernetes' own labels and annotations only where the state has them.
  const { labels, annotations } = objectFromConfig(type, block)?.metadata ?? {};
  const secret = live.kind === "Secret" && { ...writtenRevisions(found), wait_for_service_account_token: true };
  const attributes = { id: idOf(live), metadata: [{ labels, annotations }], ...secret };
  const edit = async (): Promise<void> => {
    const { provider, version } = await providerOf(stack, type);
    const instances = [{ schema_version: version, attributes }];
    state.resources.push({ mode: "managed", type, name, provider, instances });
  };
  return { text, edit };
}

/** The state is ahead of the Secret after a write that failed, and behind it after one that was not saved. */
function realign(found: Found, { instances: [instance] }: Entry): Repair[] {
  const written = writtenRevisions(found) ?? {};
  if (!instance || Object.entries(written).every(([name, value]) => instance.attributes[name] === value)) return [];
  const text = `record the revision that ${describe(found.live)} really has`;
  return [{ text, edit: () => void Object.assign(instance.attributes, written) }];
}

export async function objectRepairs(scene: Scene): Promise<Repair[]> {
  const entries = new Map(scene.state.resources.map((entry) => [addressOf(entry), entry]));
  return (await findObjects(scene, entries)).flatMap((found) => {
    const { live } = found;
    const address = `${found.type}.${found.name}`;
    const entry = entries.get(address);
    if (entry) return realign(found, entry);
    if (awaitsAdoption(scene, address)) return [];
    const isSecret = live.kind === "Secret";
    const ours =
      live.metadata.managedFields?.some(({ manager = "" }) => TERRAFORM_MANAGERS.includes(manager)) &&
      (!isSecret || writtenRevisions(found));
    const remedy = isSecret ? "Refer to it with Secret.existing()" : "Give it adopt: true";
    const foreign = { text: `${describe(live)} exists, but no deploy made it. ${remedy}, or use another name.` };
    return heldElsewhere(scene, address) ?? (ours ? record(scene, found) : foreign);
  });
}
