import { messageOf, UserError } from "../../shared/errors";
import { kubectlForContext, kubectlForStack } from "../../shared/kubectl";
import { withProgress } from "../../shared/progress";
import { findProjectRoot, loadProject, selectStacks, type ProjectStack } from "../../shared/project";
import type { AnalysisOptions } from "../analysis";
import { namespaceOf } from "../field";
import type { ClusterObjects } from "../inventory";
import { isWorkload, SELECTED_PODS } from "../workloads";
import { readLiveCluster } from "./live";
import { clusterNameOf, clustersOfStacks, objectsOf } from "./stacks";

export interface SourceFlags {
  readonly live?: boolean;
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly skipSynth?: boolean;
}

export interface Source {
  readonly clusters: readonly ClusterObjects[];
  readonly focus?: AnalysisOptions["focus"];
  /** One message for each cluster that could not be read, while others could. */
  readonly failures?: readonly string[];
}

function isInProject(): boolean {
  try {
    return Boolean(findProjectRoot());
  } catch {
    return false;
  }
}

/** The synthesized stacks, or the clusters that they or the kubeconfig lead to. */
export function readStacksOrClusters(patterns: readonly string[], flags: SourceFlags): Promise<Source> {
  return withProgress(async (progress) => {
    if (flags.live && (flags.context || flags.kubeconfig || (patterns.length === 0 && !isInProject()))) {
      if (patterns.length > 0) throw new UserError("Name either stacks, or --context and --kubeconfig, not both.");
      const kubectl = await kubectlForContext(flags);
      progress.update(`Reading cluster ${kubectl.context}`);
      return { clusters: [await readLiveCluster(kubectl.context, kubectl)] };
    }

    const project = await loadProject({ skipSynth: flags.skipSynth, progress });
    const selected = selectStacks(project, patterns);
    const focus = patterns.length > 0 ? focusOn(selected, flags.live ?? false) : undefined;
    if (!flags.live) {
      // Half of a connection may be declared in a stack that was not named.
      const names = new Set(selected.map(clusterNameOf));
      return { clusters: clustersOfStacks(project.stacks.filter((stack) => names.has(clusterNameOf(stack)))), focus };
    }

    const connected = new Map(selected.filter((stack) => stack.file?.cluster).map((s) => [clusterNameOf(s), s]));
    if (connected.size === 0) throw new UserError("No stack here has a cluster. Name one with --context.");
    progress.update(`Reading ${[...connected.keys()].join(", ")}`);
    const failures: string[] = [];
    const read = await Promise.all(
      [...connected].map(async ([name, stack]) => {
        try {
          return [await readLiveCluster(name, await kubectlForStack(stack))];
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          failures.push(`Cluster ${name} cannot be read: ${messageOf(error)}`);
          return [];
        }
      }),
    );
    if (failures.length === connected.size) throw new UserError(failures.sort().join("\n"));
    return { clusters: read.flat(), focus, failures: failures.sort() };
  });
}

/** The stacks' own workloads, and what else runs in their namespaces that no stack describes, such as a chart's pods. */
function focusOn(stacks: readonly ProjectStack[], live: boolean): AnalysisOptions["focus"] {
  const own = new Set<string>();
  for (const stack of stacks) {
    for (const object of objectsOf(stack)) {
      const { name } = object.metadata;
      const namespace = `${clusterNameOf(stack)} ${object.kind === "Namespace" ? name : namespaceOf(object)}`;
      own.add(namespace);
      if (isWorkload(object)) own.add(`${namespace}/${name}`);
    }
  }
  return ({ id, namespace, kind }, cluster) => own.has(`${cluster} ${live || kind === SELECTED_PODS ? namespace : id}`);
}
