import type { LiveObject } from "./kubernetes-api";

export const HELM_TYPE = "helm_release";

/** Of one of the Secrets in which Helm records each revision of a release. */
export const revisionOf = (record: LiveObject): number => Number(record.metadata.labels?.["version"]);
