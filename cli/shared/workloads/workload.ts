import { UserError } from "../errors";
import { type Kubectl, kubectlForStack } from "../kubectl";
import { type KubernetesApi, type LiveObject, resourcePath } from "../kubernetes-api";
import { kubernetesType, MANIFEST_TYPE, objectFromConfig } from "../kubernetes-object";
import { withProgress } from "../progress";
import { loadProject, type ProjectStack, selectStacks } from "../project";
import { type TargetOptions, WORKLOAD_KINDS, type WorkloadKind } from "./options";

/** Where a workload should be. */
export interface Target {
  readonly kubectl: Kubectl;
  readonly cluster: string;
  readonly namespace: string;
  readonly name: string;
  /** Several when no stack declares the workload. */
  readonly kinds: readonly WorkloadKind[];
}

interface Place {
  readonly stack: ProjectStack;
  readonly namespace: string;
  readonly name: string;
  readonly kind?: WorkloadKind;
}

const NAME = /^(?:([a-z0-9-]+)\/)?([a-z0-9][a-z0-9.-]*)$/;
const clusterOf = (stack: ProjectStack): string => stack.file?.cluster?.name ?? "";

function workloadPath(kind: WorkloadKind, namespace: string): string {
  const apiVersion = kind.endsWith("Job") ? "batch/v1" : "apps/v1";
  return resourcePath({ apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true }, namespace);
}

/** Finds the cluster and namespace from the stacks. It never guesses between two: one could be production. */
export async function locateWorkload(given: string, options: TargetOptions): Promise<Target> {
  const [, namespace, name] = NAME.exec(given) ?? [];
  if (name === undefined) throw new UserError(`"${given}" cannot name a workload. Use its name, or namespace/name.`);
  const project = await withProgress((progress) => loadProject({ skipSynth: options.skipSynth, progress }));
  const stacks = selectStacks(project, options.stack === undefined ? [] : [options.stack]).filter(clusterOf);
  const kinds = WORKLOAD_KINDS.filter((kind) => (options.kind ?? kind.toLowerCase()) === kind.toLowerCase());

  const declared = stacks.flatMap((stack) => declaredIn(stack, kinds));
  let places = declared.filter((place) => place.name === name && (namespace ?? place.namespace) === place.namespace);
  if (places.length === 0 && namespace !== undefined) {
    // A chart's workload, or one that something else owns: any stack on its cluster can reach it.
    const byCluster = new Map(stacks.toReversed().map((stack) => [clusterOf(stack), stack]));
    places = [...byCluster.values()].map((stack) => ({ stack, namespace, name }));
  }
  const [place] = places;
  if (!place) {
    const known = [...new Set(declared.map((other) => `${other.namespace}/${other.name}`))].toSorted();
    throw new UserError(
      `No stack declares a workload "${given}". For one that a chart or something else made, use namespace/name.\n` +
        `Declared: ${known.slice(0, 50).join(", ") || "(none)"}${known.length > 50 ? ", …" : ""}`,
    );
  }
  if (places.length > 1) {
    throw new UserError([`"${given}" could be any of these. Choose one:`, ...places.map(howToChoose)].join("\n"));
  }
  return {
    kubectl: await kubectlForStack(place.stack),
    cluster: clusterOf(place.stack),
    namespace: place.namespace,
    name,
    kinds: place.kind ? [place.kind] : kinds,
  };
}

function howToChoose({ stack, namespace, name, kind }: Place): string {
  return `  ${namespace}/${name} --stack ${stack.name}${kind ? ` --kind ${kind.toLowerCase()}` : ""}`;
}

function declaredIn(stack: ProjectStack, kinds: readonly WorkloadKind[]): Place[] {
  const wanted = (kind: string | undefined) => kinds.find((other) => other === kind);
  return Object.entries(stack.config.resource ?? {})
    .filter(([type]) => type === MANIFEST_TYPE || wanted(kubernetesType(type)?.kind))
    .flatMap(([type, resources]) => Object.values(resources).flatMap((config) => objectFromConfig(type, config) ?? []))
    .filter(({ apiVersion, kind }) => wanted(kind) && /^(apps|batch)\//.test(apiVersion))
    .map(({ kind, metadata: { name, namespace = "default" } }) => ({ stack, namespace, name, kind: wanted(kind) }));
}

export async function findWorkload(api: KubernetesApi, target: Target): Promise<LiveObject> {
  const { cluster, namespace, name, kinds } = target;
  const objects = await Promise.all(kinds.map((kind) => api.get(`${workloadPath(kind, namespace)}/${name}`)));
  const [workload, other] = objects.filter((object) => object !== undefined);
  if (!workload) {
    const what = kinds.length === 1 ? kinds[0] : "workload";
    throw new UserError(`The cluster ${cluster} has no ${what} ${namespace}/${name}. Check the name, or deploy it.`);
  }
  if (other) throw new UserError(`${namespace}/${name} is a ${workload.kind} and a ${other.kind}. Choose with --kind.`);
  return workload;
}
