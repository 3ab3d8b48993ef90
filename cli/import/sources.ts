import { homedir } from "node:os";
import { delimiter, resolve } from "node:path";
import { isClusterWide } from "../../constructs/terraform/formats/object-types";
import { UserError } from "../shared/errors";
import { kubectlForContext } from "../shared/kubectl";
import { ApiError, type KubernetesApi, type LiveObject, withApi } from "../shared/kubernetes-api";
import { Inventory } from "../shared/kubernetes-inventory";
import { readManifestPaths } from "../shared/manifests";
import { withProgress } from "../shared/progress";
import { RECORD_KINDS } from "../shared/server-defaults";

export interface SourceFlags {
  readonly namespace?: string;
  readonly context?: string;
  readonly kubeconfig?: string;
}

export interface Source {
  readonly objects: readonly LiveObject[];
  /** What could not be read. */
  readonly warnings: readonly string[];
  readonly connection: { readonly path?: string; readonly context: string };
  /** False for a cluster that is known to have no nodes. */
  readonly runsPods: boolean;
}

const UNKNOWN_CONTEXT = "name-your-context-here";

function connectionOf({ kubeconfig = process.env["KUBECONFIG"]?.split(delimiter)[0] }: SourceFlags, context: string) {
  const path = kubeconfig ? resolve(kubeconfig) : undefined;
  return { path: path?.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path, context };
}

export async function readFiles(paths: readonly string[], flags: SourceFlags): Promise<Source> {
  const { objects, warnings } = readManifestPaths(paths);
  const placed = (objects as readonly LiveObject[]).map((object) => {
    const namespace = isClusterWide(object) ? undefined : object.metadata.namespace || (flags.namespace ?? "default");
    return { ...object, metadata: { ...object.metadata, namespace } };
  });
  // Files need no cluster, so with no kubectl or no current context the code gets a context to fill in.
  const context = await kubectlForContext(flags).then(
    (kubectl) => kubectl.context,
    () => UNKNOWN_CONTEXT,
  );
  return { objects: placed, warnings, connection: connectionOf(flags, context), runsPods: true };
}

export async function readNamespace(flags: SourceFlags): Promise<Source> {
  const { namespace } = flags;
  if (namespace === undefined) throw new UserError("--live reads one namespace. Name it with --namespace.");
  const kubectl = await kubectlForContext(flags);
  return withProgress((progress) => {
    progress.update(`Reading the namespace ${namespace} of ${kubectl.context}`);
    return withApi(kubectl, async (api) => {
      const own = await api.get(`/api/v1/namespaces/${namespace}`);
      if (!own)
        throw new UserError(`${kubectl.context} has no namespace "${namespace}". See \`kubectl get namespaces\`.`);
      const warnings: string[] = [];
      const kinds = (await new Inventory(api).storedKinds()).filter(
        ({ kind, namespaced }) => namespaced && !RECORD_KINDS.has(kind),
      );
      const lists = await Promise.all(
        kinds.map((resource) =>
          api.list(resource, { namespace, metadataOnly: resource.kind === "Secret" }).catch((error: unknown) => {
            if (!(error instanceof ApiError) || error.status !== 403) throw error;
            warnings.push(`Every ${resource.kind}: you may not list ${resource.plural}, so none is imported.`);
            return [];
          }),
        ),
      );
      const objects = [own, ...lists.flat()];
      return {
        objects,
        warnings: warnings.toSorted(),
        connection: connectionOf(flags, kubectl.context),
        runsPods: await mayHaveNodes(api),
      };
    });
  });
}

async function mayHaveNodes(api: KubernetesApi): Promise<boolean> {
  const nodes = await api.get<{ items: unknown[] }>("/api/v1/nodes?limit=1").catch(() => undefined);
  return nodes?.items.length !== 0;
}
