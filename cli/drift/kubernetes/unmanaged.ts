import { groupOf } from "../../../constructs/terraform/formats/object-types";
import { cached } from "../../shared/collections";
import { messageOf, UserError } from "../../shared/errors";
import { HELM_TYPE } from "../../shared/helm";
import type { ApiResource, LiveObject } from "../../shared/kubernetes-api";
import type { ProjectStack } from "../../shared/project";
import { IN_EVERY_NAMESPACE, RECORD_KINDS } from "../../shared/server-defaults";
import { readState } from "../../shared/state";
import { baselineOf, isComparedDirectly } from "./baseline";
import type { Context, Target } from "./context";
import { remedyForUnmanaged } from "./remedies";
import { makerOf, writersOf } from "./writers";

/** Has the server leave out what built-in controllers make, which is most of a large cluster. */
const NOT_FROM_CONTROLLERS: Readonly<Record<string, string>> = {
  Pod: "!pod-template-hash,!controller-revision-hash,!batch.kubernetes.io/controller-uid",
  ReplicaSet: "!pod-template-hash",
  EndpointSlice: "endpointslice.kubernetes.io/managed-by!=endpointslice-controller.k8s.io",
};

interface Candidates {
  readonly resource: ApiResource;
  readonly objects: Iterable<LiveObject>;
}

const keyOf = (apiVersion: string, kind: string, namespace: string | null | undefined, name: string): string =>
  `${groupOf(apiVersion)}/${kind}/${namespace}/${name}`;

/** The metadata of everything in the namespaces. */
export async function listCandidates(
  { cluster, found }: Context,
  namespaces: readonly string[],
): Promise<Candidates[]> {
  if (namespaces.length === 0) return [];
  const kinds = (await cluster.inventory.storedKinds()).filter(
    ({ kind, namespaced }) => namespaced && kind !== "Endpoints" && !RECORD_KINDS.has(kind),
  );
  const candidates: Candidates[] = [];
  const list = async (resource: ApiResource, namespace: string): Promise<void> => {
    if (found.ignoresUnmanaged(resource.kind, namespace)) return;
    const query = { metadataOnly: true, labelSelector: NOT_FROM_CONTROLLERS[resource.kind] };
    candidates.push({ resource, objects: (await cluster.inventory.list(resource, namespace, query)).values() });
  };
  await Promise.all(kinds.flatMap((kind) => namespaces.map((namespace) => found.attempt(() => list(kind, namespace)))));
  return candidates;
}

export async function checkUnmanaged(context: Context, candidates: readonly Candidates[], known: readonly Target[]) {
  const own = new Set(
    known.map(({ resource, subject }) => keyOf(resource.apiVersion, subject.kind, subject.namespace, subject.name)),
  );
  const key = ({ apiVersion, kind, metadata }: LiveObject): string =>
    keyOf(apiVersion, kind, metadata.namespace, metadata.name);
  const strays = candidates.flatMap(({ resource, objects }) =>
    [...objects]
      .filter((object) => !own.has(key(object)) && isHandMade(object))
      .map((object) => ({ resource, object })),
  );
  if (strays.length === 0) return;
  const elsewhere = await Promise.all(neighboursOf(context).map(keysInState));
  for (const { resource, object } of strays) {
    if (elsewhere.some((keys) => keys.has(key(object)))) continue;
    const { namespace = null, name, creationTimestamp } = object.metadata;
    const subject = { address: null, kind: object.kind, namespace, name };
    const maker = makerOf(object);
    context.found.add({
      type: "unmanaged",
      ...subject,
      changedBy: writersOf(maker ? [maker] : []),
      detail: `It is in no stack. It was created at ${creationTimestamp}.`,
      remedy: remedyForUnmanaged(context, { resource, subject }),
    });
  }
}

function isHandMade(object: LiveObject): boolean {
  const { name, deletionTimestamp, ownerReferences } = object.metadata;
  if (deletionTimestamp || IN_EVERY_NAMESPACE.has(`${object.kind}/${name}`)) return false;
  const maker = makerOf(object);
  // A copy that someone made of a controller's object keeps its owner.
  if (ownerReferences?.length) return maker?.entry.manager?.startsWith("kubectl") ?? false;
  return maker === undefined || maker.role === "foreign" || maker.role === "terraform";
}

/** The other stacks that may hold objects in this cluster, whether or not they are being checked. */
function neighboursOf({ project, stack }: Context): ProjectStack[] {
  return project.stacks.filter((other) => {
    if (other === stack) return false;
    const cluster = other.file?.cluster;
    return cluster ? cluster.name === stack.file?.cluster?.name : other.config.provider?.["kubernetes"] !== undefined;
  });
}

const keysByStack = new WeakMap<ProjectStack, Set<string>>();

async function keysInState(stack: ProjectStack): Promise<ReadonlySet<string>> {
  const { resources } = await readState(stack).catch((error: unknown) => {
    throw new UserError(`Cannot tell what is unmanaged without the state of ${stack.name}. ${messageOf(error)}`);
  });
  return cached(keysByStack, stack, () => {
    const baselines = resources.filter((each) => isComparedDirectly(each) && each.type !== HELM_TYPE).map(baselineOf);
    return new Set(
      baselines.map(({ apiVersion, kind, metadata }) => keyOf(apiVersion, kind, metadata.namespace, metadata.name)),
    );
  });
}
