import type { LiveObject } from "../shared/kubernetes-api";
import { IN_EVERY_NAMESPACE } from "../shared/server-defaults";

export const isSystemNamespace = (name: string): boolean => name === "default" || name.startsWith("kube-");

const ENDPOINT_MANAGERS = ["endpoints.kubernetes.io/managed-by", "endpointslice.kubernetes.io/managed-by"];

/** The claims of a StatefulSet have no owner reference, and neither have the Endpoints of a Service. */
function namesMadeBy(objects: readonly LiveObject[]): Set<string> {
  const made = objects.flatMap(({ kind, metadata: { namespace, name }, spec }) => {
    const { selector, volumeClaimTemplates } = (spec ?? {}) as {
      selector?: object;
      volumeClaimTemplates?: Partial<LiveObject>[];
    };
    if (kind === "Service" && selector) return [`Endpoints/${namespace}/${name}`];
    const templates = kind === "StatefulSet" && Array.isArray(volumeClaimTemplates) ? volumeClaimTemplates : [];
    return templates.map((template) => `PersistentVolumeClaim/${namespace}/${template?.metadata?.name}-${name}-N`);
  });
  return new Set(made);
}

/** Returns a function that says why one of `objects` is not the user's to declare, if it is not. */
export function ownershipAmong(objects: readonly LiveObject[]): (object: LiveObject) => string | undefined {
  const made = namesMadeBy(objects);
  return ({ kind, metadata: { name, namespace, labels, annotations, ownerReferences, deletionTimestamp } }) => {
    if (annotations?.["meta.helm.sh/release-name"] || annotations?.["helm.sh/hook"] || labels?.["owner"] === "helm") {
      return "that Helm owns";
    }
    const pattern = kind === "PersistentVolumeClaim" ? name.replace(/-\d+$/, "-N") : name;
    if (
      ownerReferences?.length ||
      made.has(`${kind}/${namespace}/${pattern}`) ||
      ENDPOINT_MANAGERS.some((key) => labels?.[key])
    ) {
      return "that controllers make";
    }
    const isApiServer = namespace === "default" && name === "kubernetes" && /^(Service|Endpoint)/.test(kind);
    if (isApiServer || IN_EVERY_NAMESPACE.has(`${kind}/${name}`) || (kind === "Namespace" && isSystemNamespace(name))) {
      return "that Kubernetes provides";
    }
    return deletionTimestamp ? "being deleted" : undefined;
  };
}
