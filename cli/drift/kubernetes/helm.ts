// Terraform's state names a release; what its objects should be is in the record that Helm keeps in the cluster.
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { ManifestError, parseDocuments } from "../../../constructs/terraform/formats/yaml-documents";
import { UserError } from "../../shared/errors";
import { revisionOf } from "../../shared/helm";
import { isObject, type JsonObject } from "../../shared/json";
import type { ApiResource, LiveObject } from "../../shared/kubernetes-api";
import { HIDDEN, spellingsOf, stringsIn } from "../../shared/secrecy";
import type { StateResource } from "../../shared/state";
import { deployCommand, type FieldChange, shellWords, type Subject } from "../findings";
import { sensitiveValues } from "../secrecy";
import { base64Values, type Baseline } from "./baseline";
import type { Context } from "./context";
import { rollbackCommand } from "./remedies";
import { claimsOn, writersOf } from "./writers";

interface Release {
  readonly version: number;
  readonly info: { readonly status: string; readonly description?: string };
  readonly chart: { readonly metadata: { readonly version: string } };
  readonly config?: JsonObject;
  readonly manifest?: string;
}

const SECRETS: ApiResource = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };
const LARGEST_RELEASE_BYTES = 256 * 2 ** 20;

/** Reports on the release itself, and gives the baselines of its objects. */
export async function checkRelease(context: Context, resource: StateResource): Promise<Baseline[]> {
  const { cluster, found, stack } = context;
  const { attributes, address } = resource;
  const [name, namespace] = [String(attributes["name"]), String(attributes["namespace"] ?? "default")];
  const subject: Subject = { address, kind: "HelmRelease", namespace, name };
  const records = [...(await cluster.inventory.list(SECRETS, namespace, { metadataOnly: true })).values()]
    .filter(({ metadata: { labels } }) => labels?.["owner"] === "helm" && labels["name"] === name)
    .toSorted((a, b) => revisionOf(b) - revisionOf(a));
  const [newest] = records;
  const latest = newest && (await readRelease(context, newest));
  found.checked++;
  if (!newest || !latest || latest.info.status === "uninstalled") {
    const warning = "Claims that went with the release come back empty, and passwords that its chart makes are new.";
    const commands = [...(latest ? [helm(context, subject, "uninstall")] : []), deployCommand(stack)];
    found.add({
      type: "deleted",
      ...subject,
      changedBy: [],
      remedy: { summary: "Deploy the stack.", commands, warning },
    });
    return [];
  }

  // Provider 2 keeps it in a list.
  const recorded = [attributes["metadata"]].flat().find(isObject) ?? {};
  const sameRevision = records.find((record) => revisionOf(record) === recorded["revision"]);
  const deployed = sameRevision === newest ? latest : sameRevision && (await readRelease(context, sameRevision));
  const changedBy = writersOf(claimsOn(newest));
  const changes = releaseChanges(resource, recorded, deployed, latest).map((field) => ({
    field: { ...field, changedBy },
  }));
  found.addChanges(subject, changes, () => ({
    detail: `It is at revision ${latest.version}, which Terraform did not deploy.`,
    remedy:
      deployed && deployed !== latest
        ? {
            summary: "Go back to the revision that was deployed.",
            commands: [rollbackCommand(context, { name, namespace, revision: deployed.version })],
            warning: "Objects that only the newer revision has are deleted, claims too.",
          }
        : {
            summary: "A deploy alone would plan nothing. Raise the chart's revision in the code, then deploy.",
            commands: [deployCommand(stack)],
            warning: "Objects that only the live revision has are deleted, claims too.",
          },
  }));
  if (latest.info.status !== "deployed" && stack.file?.cluster?.waitForReady)
    reportUnfinished(context, subject, latest, records);

  // A revision that failed, or is under way, has reached only some of its objects.
  if (latest.info.status !== "deployed") {
    found.note(
      `The objects of the release ${namespace}/${name} were not compared: its status is ${latest.info.status}.`,
    );
    return [];
  }
  let secrets: string[] | undefined;
  const common = {
    resource,
    source: "chart",
    release: { name, namespace, revision: latest.version },
    secrets: () => (secrets ??= secretsOf(resource, latest)),
  } as const;
  return objectsIn(latest.manifest ?? "", address).map((object) => {
    // Helm marks each object as the release's when it writes it.
    const metadata = {
      name: object.metadata.name,
      namespace: object.metadata.namespace || undefined,
      labels: { ...object.metadata.labels, "app.kubernetes.io/managed-by": "Helm" },
      annotations: {
        ...object.metadata.annotations,
        "meta.helm.sh/release-name": name,
        "meta.helm.sh/release-namespace": namespace,
      },
    };
    return {
      ...common,
      apiVersion: object.apiVersion,
      kind: object.kind,
      metadata,
      object: () => ({ ...object, metadata }),
    };
  });
}

function helm({ cluster }: Context, { namespace, name }: Subject, verb: string): string {
  return `${cluster.helm} ${shellWords("-n", namespace ?? "", verb, name)}`;
}

async function readRelease({ cluster }: Context, { metadata }: LiveObject): Promise<Release | undefined> {
  const secret = await cluster.inventory.get(SECRETS, metadata.namespace, metadata.name);
  if (!secret) return undefined;
  try {
    const text = Buffer.from((secret["data"] as { release: string }).release, "base64").toString();
    return JSON.parse(gunzipSync(Buffer.from(text, "base64"), { maxOutputLength: LARGEST_RELEASE_BYTES }).toString());
  } catch {
    throw new UserError(`The Secret ${metadata.namespace}/${metadata.name} is not a Helm release of at most 256 MiB.`);
  }
}

function reportUnfinished(context: Context, subject: Subject, latest: Release, records: readonly LiveObject[]): void {
  const good = records.find(({ metadata }) => /^(deployed|superseded)$/.test(metadata.labels?.["status"] ?? ""));
  const undo = good
    ? rollbackCommand(context, { name: subject.name, namespace: subject.namespace ?? "", revision: revisionOf(good) })
    : helm(context, subject, "uninstall");
  context.found.add({
    type: "unhealthy",
    ...subject,
    changedBy: [],
    detail: `Revision ${latest.version} has the status ${latest.info.status}.`,
    remedy: {
      summary: "Unless a deploy is running now, undo that revision, mend the cause and deploy.",
      commands: [undo, deployCommand(context.stack)],
      warning: "Objects that only that revision has are deleted, claims too.",
    },
  });
}

/** Values are never shown: nothing says which of them are secrets. */
function releaseChanges(resource: StateResource, recorded: JsonObject, deployed: Release | undefined, latest: Release) {
  const changes: Omit<FieldChange, "changedBy">[] = [];
  const version = latest.chart.metadata.version;
  if (recorded["version"] && recorded["version"] !== version) {
    changes.push({ path: "chart.version", expected: recorded["version"], live: version });
  }
  const isNewer = deployed !== undefined && deployed !== latest && deployed.info.status !== "failed";
  // A deploy records whichever revision it finds, so the declared values are checked as well.
  if ((isNewer && !isDeepStrictEqual(deployed.config ?? {}, latest.config ?? {})) || strays(resource, latest)) {
    changes.push({ path: "values", expected: HIDDEN, live: HIDDEN });
  } else if (changes.length === 0 && isNewer && deployed.manifest !== latest.manifest) {
    changes.push({ path: "manifest", expected: HIDDEN, live: HIDDEN });
  }
  return changes;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Whether a release's values are not the declared ones, where state has those in one document. */
function strays({ attributes, address }: StateResource, { config = {} }: Release): boolean {
  const documents = listOf(attributes["values"]);
  const hasSets = ["set", "set_list", "set_sensitive"].some((key) => listOf(attributes[key]).length > 0);
  if (hasSets || documents.length > 1 || attributes["reuse_values"]) return false;
  // State does not have even the names of write-only values, so with those the release may have more.
  const mayHaveMore = Boolean(attributes["set_wo_revision"]);
  const agrees = (declared: unknown, live: unknown): boolean => {
    if (!isObject(declared) || !isObject(live)) return isDeepStrictEqual(declared ?? null, live ?? null);
    return Object.keys(mayHaveMore ? declared : { ...declared, ...live }).every((key) =>
      agrees(declared[key], live[key]),
    );
  };
  return !agrees(parseYaml(String(documents[0] ?? ""), address)[0] ?? {}, config ?? {});
}

/** What Terraform marks as sensitive, and each value that reached the release but is not in state. */
function secretsOf(resource: StateResource, release: Release): string[] {
  const marked = new Set(sensitiveValues(resource));
  const documents = stringsIn(resource.attributes["values"]).filter((text) => !marked.has(text));
  const open = new Set(
    stringsIn([documents.map((text) => parseYaml(text, resource.address)), resource.attributes["set"]]),
  );
  const secrets = [...marked, ...stringsIn(release.config).filter((text) => !open.has(text))];
  return secrets.flatMap(spellingsOf);
}

function parseYaml(text: string, address: string): readonly unknown[] {
  try {
    // Helm lets the last of two equal keys count.
    return parseDocuments(text, address, () => {}).values;
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    // Only the place: the rest of the message may quote the text, which may be a Secret.
    throw new UserError(`Cannot read the YAML of ${error.message.split(": ", 1)[0]}.`);
  }
}

function objectsIn(manifest: string, address: string): LiveObject[] {
  return parseYaml(manifest, address)
    .flatMap((document) => (isObject(document) && Array.isArray(document["items"]) ? document["items"] : [document]))
    .filter(
      (object): object is LiveObject =>
        isObject(object) && isObject(object["metadata"]) && "name" in object["metadata"],
    )
    .map((object) => {
      if (object.kind !== "Secret") return object;
      const { stringData, data, ...rest } = object;
      const encoded = Object.entries(isObject(data) ? data : {}).map(([key, text]) => [
        key,
        String(text ?? "").replace(/\s/g, ""),
      ]);
      return { ...rest, data: { ...Object.fromEntries(encoded), ...base64Values(stringData) } };
    });
}
