// What the API server and its controllers do to built-in kinds on their own. An entry is `field` or `parent.field`.
import { isDeepStrictEqual } from "node:util";
import { words } from "./collections";
import type { JsonObject } from "./json";

type Default = readonly unknown[] | ((value: unknown, parent: JsonObject) => boolean);

const always = (): boolean => true;
const each = (keys: string, rule: Default) => words(keys).map((key) => [key, rule] as const);

const DEFAULTS = new Map<string, Default>([
  ...Object.entries<Default>({
    // Pods
    imagePullPolicy: (value, { image }) =>
      value === (/:latest(@|$)|(^|\/)[^:@/]+$/.test(String(image)) ? "Always" : "IfNotPresent"),
    terminationMessagePath: ["/dev/termination-log"],
    terminationMessagePolicy: ["File"],
    protocol: ["TCP"],
    "spec.restartPolicy": ["Always"],
    dnsPolicy: ["ClusterFirst"],
    schedulerName: ["default-scheduler"],
    terminationGracePeriodSeconds: [30],
    "spec.serviceAccount": always,
    defaultMode: [0o644],
    expirationSeconds: [3600],
    "fieldRef.apiVersion": ["v1"],
    divisor: ["0", "1"],
    mountPropagation: ["None"],
    "httpGet.scheme": ["HTTP"],
    "httpGet.path": ["/"],
    "grpc.service": [""],
    "hostPath.type": [""],
    timeoutSeconds: [1],
    periodSeconds: [10],
    successThreshold: [1],
    failureThreshold: [3],
    // Workloads
    revisionHistoryLimit: [10],
    progressDeadlineSeconds: [600],
    "rollingUpdate.maxSurge": ["25%", 0],
    "rollingUpdate.maxUnavailable": ["25%", 1],
    partition: [0],
    podManagementPolicy: ["OrderedReady"],
    backoffLimit: [6],
    completionMode: ["NonIndexed"],
    podReplacementPolicy: ["TerminatingOrFailed"],
    concurrencyPolicy: ["Allow"],
    successfulJobsHistoryLimit: [3],
    selectPolicy: ["Max"],
    // Services and policies
    "spec.type": ["ClusterIP"],
    sessionAffinity: ["None"],
    "clientIP.timeoutSeconds": [10800],
    ipFamilyPolicy: ["SingleStack"],
    targetPort: (value, { port }) => value === port,
    policyTypes: (value, { egress }) => isDeepStrictEqual(value, egress ? ["Ingress", "Egress"] : ["Ingress"]),
    // Others
    ".type": ["Opaque"],
    "subjects.apiGroup": ["rbac.authorization.k8s.io"],
    volumeMode: ["Filesystem"],
    reclaimPolicy: ["Delete"],
    volumeBindingMode: ["Immediate"],
    ".preemptionPolicy": ["PreemptLowerPriority"],
    "webhooks.timeoutSeconds": [10],
    "webhooks.failurePolicy": ["Fail"],
    "webhooks.matchPolicy": ["Equivalent"],
    "webhooks.reinvocationPolicy": ["Never"],
    "rules.scope": ["*"],
    "service.port": [443],
    "conversion.strategy": ["None"],
  }),
  ...each("replicas completions parallelism minReplicas failedJobsHistoryLimit", [1]),
  ...each("strategy.type updateStrategy.type", ["RollingUpdate"]),
  ...each("whenDeleted whenScaled", ["Retain"]),
  ...each("internalTrafficPolicy externalTrafficPolicy", ["Cluster"]),
  ...each("enableServiceLinks allocateLoadBalancerNodePorts", [true]),
  ...each(
    `privileged readOnlyRootFilesystem runAsNonRoot optional readOnly shareProcessNamespace immutable suspend
     manualSelector allowVolumeExpansion`,
    [false],
  ),
  ...each(
    `resources securityContext capabilities metadata strategy rollingUpdate
     webhooks.namespaceSelector webhooks.objectSelector`,
    [{}],
  ),
  ...each(
    `spec.clusterIPs spec.ipFamilies spec.finalizers creationTimestamp names.listKind names.singular
     volumeClaimTemplates.apiVersion volumeClaimTemplates.kind volumeClaimTemplates.status`,
    always,
  ),
]);

export function isServerDefault(parentKey: string, key: string, value: unknown, parent: JsonObject): boolean {
  const rule = DEFAULTS.get(`${parentKey}.${key}`) ?? DEFAULTS.get(key);
  return typeof rule === "function" ? rule(value, parent) : (rule?.some((v) => isDeepStrictEqual(v, value)) ?? false);
}

/** Where `false`, `0` or `{}` is stored and means something else than absence. Elsewhere the server drops it. */
const MEANINGFUL_WHEN_EMPTY = new Set(
  words(`
    allowPrivilegeEscalation automountServiceAccountToken enableServiceLinks hostUsers runAsUser runAsGroup fsGroup
    tolerationSeconds ttlSecondsAfterFinished spec.minAvailable spec.maxUnavailable namespaceSelector from.podSelector
    to.podSelector labelSelector`),
);

export function isMeaningfulWhenEmpty(parentKey: string, key: string): boolean {
  return MEANINGFUL_WHEN_EMPTY.has(key) || MEANINGFUL_WHEN_EMPTY.has(`${parentKey}.${key}`);
}

/** Labels and annotations in which Kubernetes, kubectl and common controllers keep their own records. */
const BOOKKEEPING = new RegExp(
  `^(${words(String.raw`
    kubectl\.kubernetes\.io/(last-applied-configuration|restartedAt) kubernetes\.io/(change-cause|metadata\.name)
    deployment\.kubernetes\.io/.* deprecated\.daemonset\.template\.generation autoscaling\.alpha\.kubernetes\.io/.*
    (pv|volume|volume\.beta)\.kubernetes\.io/.* control-plane\.alpha\.kubernetes\.io/leader
    (batch\.kubernetes\.io/)?(controller-uid|job-name) batch\.kubernetes\.io/job-tracking endpoints\.kubernetes\.io/.*
    ingress\.kubernetes\.io/(backends|url-map|(https-)?(forwarding-rule|target-proxy)|ssl-cert)
    cloud\.google\.com/neg-status metallb\.(io|universe\.tf)/ip-allocated-from-pool field\.cattle\.io/publicEndpoints
    (lifecycle\.)?cattle\.io/.* kopf\.zalando\.org/.*`).join("|")})$`,
);

export function isBookkeeping(key: string): boolean {
  return BOOKKEEPING.test(key);
}

/** Maps whose keys are the user's, so that each key is a field of its own, and an empty value is a value. */
export const USER_MAPS: ReadonlySet<string> = new Set(
  words("labels annotations data binaryData matchLabels nodeSelector limits requests hard parameters"),
);

/** Lists of text in which order matters. The provider stores many of the others as sets. */
export const ORDERED_LISTS: ReadonlySet<string> = new Set(words("command args nameservers searches"));

const QUANTITY_FIELDS = new Set(
  words(`limits requests hard capacity default defaultRequest max min maxLimitRequestRatio overhead podFixed
         sizeLimit divisor averageValue target`),
);
const DECIMAL = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

function quantity(value: unknown): number {
  const [, digits, unit = "", binary] = /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([numkKMGTPE]?)(i?)$/.exec(String(value)) ?? [];
  const power = DECIMAL.indexOf(unit === "K" ? "k" : unit) - DECIMAL.indexOf("");
  return Number((Number(digits) * (binary ? 1024 : 1000) ** power).toPrecision(15));
}

/** The server rewrites quantities (`0.5` as `500m`), and the provider keeps some numbers as text. */
export function isSameScalar(parentKey: string, key: string, expected: unknown, live: unknown): boolean {
  if (String(expected) === String(live)) return true;
  return (QUANTITY_FIELDS.has(parentKey) || QUANTITY_FIELDS.has(key)) && quantity(expected) === quantity(live);
}

/** Kinds whose objects come and go in great numbers, and declare nothing. */
export const RECORD_KINDS: ReadonlySet<string> = new Set(
  words("Event Lease ControllerRevision CiliumEndpoint CSIStorageCapacity"),
);

/** As `Kind/name`. */
export const IN_EVERY_NAMESPACE: ReadonlySet<string> = new Set([
  "ServiceAccount/default",
  "ConfigMap/kube-root-ca.crt",
]);
