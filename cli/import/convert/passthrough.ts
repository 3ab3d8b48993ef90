// Fields with no prop of their own, rewritten in the provider's shape for `overrides`.
import { type Fields, some } from "../fields";

type Reader = (parent: Fields, key: string) => unknown;
/** By Kubernetes' name: how to read the field, and the provider's name for it where that differs. */
export type Shape = Readonly<Record<string, Reader | readonly [name: string, read: Reader]>>;

export function reshape(fields: Fields, shape: Shape): Record<string, unknown> | undefined {
  const entries = Object.entries(shape).map(([key, rule]) =>
    typeof rule === "function" ? [key, rule(fields, key)] : [rule[0], rule[1](fields, key)],
  );
  return some(Object.fromEntries(entries) as Record<string, unknown>);
}

const value: Reader = (parent, key) => parent.get(key);
const exact: Reader = (parent, key) => parent.raw(key);
const text: Reader = (parent, key) => parent.get<string | number>(key)?.toString();
const octal: Reader = (parent, key) => parent.get<number>(key)?.toString(8).padStart(4, "0");
const values = (keys: string): Shape => Object.fromEntries(keys.split(" ").map((key) => [key, value]));
const block =
  (shape: Shape): Reader =>
  (parent, key) => {
    const child = parent.child(key);
    return child && (reshape(child, shape) ?? {});
  };
const blocks =
  (shape: Shape): Reader =>
  (parent, key) =>
    some(parent.list(key).map((item) => reshape(item, shape) ?? {}));
/** Kubernetes has one, and the provider a list. */
const listed =
  (shape: Shape): Reader =>
  (parent, key) => {
    const one = block(shape)(parent, key);
    return one && [one];
  };

const EXPRESSIONS = blocks(values("key operator values"));
const SELECTOR: Shape = { matchLabels: value, matchExpressions: EXPRESSIONS };
const NODE_TERM: Shape = { matchExpressions: EXPRESSIONS, matchFields: EXPRESSIONS };
const POD_TERM: Shape = {
  ...values("topologyKey namespaces"),
  labelSelector: listed(SELECTOR),
  namespaceSelector: listed(SELECTOR),
};
const POD_AFFINITY = block({
  requiredDuringSchedulingIgnoredDuringExecution: blocks(POD_TERM),
  preferredDuringSchedulingIgnoredDuringExecution: blocks({ weight: value, podAffinityTerm: block(POD_TERM) }),
});
const SELINUX = block(values("level role type user"));

export const POD_OVERRIDES: Shape = {
  ...values("activeDeadlineSeconds enableServiceLinks nodeName schedulerName shareProcessNamespace subdomain"),
  hostIPC: ["hostIpc", value],
  hostPID: ["hostPid", value],
  os: block(values("name")),
  readinessGates: ["readinessGate", blocks(values("conditionType"))],
  securityContext: (parent, key) => reshape(parent.at(key), { fsGroupChangePolicy: value, seLinuxOptions: SELINUX }),
  affinity: (parent, key) =>
    reshape(parent.at(key), {
      nodeAffinity: block({
        requiredDuringSchedulingIgnoredDuringExecution: block({
          nodeSelectorTerms: ["nodeSelectorTerm", blocks(NODE_TERM)],
        }),
        preferredDuringSchedulingIgnoredDuringExecution: blocks({ weight: value, preference: block(NODE_TERM) }),
      }),
      podAffinity: POD_AFFINITY,
      podAntiAffinity: POD_AFFINITY,
    }),
  topologySpreadConstraints: [
    "topologySpreadConstraint",
    blocks({
      ...values("maxSkew topologyKey whenUnsatisfiable minDomains matchLabelKeys nodeAffinityPolicy nodeTaintsPolicy"),
      labelSelector: listed(SELECTOR),
    }),
  ],
};

export const CONTAINER_OVERRIDES: Shape = {
  ...values("stdin stdinOnce tty terminationMessagePath terminationMessagePolicy"),
  securityContext: (parent, key) => reshape(parent.at(key), { seLinuxOptions: SELINUX }),
};

const KEY_ITEMS = blocks({ ...values("key path"), mode: octal });
const FIELD_ITEMS = blocks({
  path: value,
  mode: octal,
  fieldRef: block(values("apiVersion fieldPath")),
  resourceFieldRef: block({ ...values("containerName resource"), divisor: text }),
});

export const OTHER_VOLUMES: Shape = {
  configMap: block({ ...values("name optional"), defaultMode: octal, items: KEY_ITEMS }),
  secret: block({ ...values("secretName optional"), defaultMode: octal, items: KEY_ITEMS }),
  downwardAPI: ["downwardApi", block({ defaultMode: octal, items: FIELD_ITEMS })],
  nfs: block({ ...values("server readOnly"), path: exact }),
  csi: block({ ...values("driver fsType readOnly volumeAttributes"), nodePublishSecretRef: block(values("name")) }),
  ephemeral: block({
    volumeClaimTemplate: block({
      metadata: (parent, key) => reshape(parent.at(key), values("labels annotations")),
      spec: block({ ...values("accessModes storageClassName volumeMode"), resources: block(values("requests")) }),
    }),
  }),
  projected: listed({
    defaultMode: octal,
    sources: blocks({
      configMap: listed({ ...values("name optional"), items: KEY_ITEMS }),
      secret: listed({ ...values("name optional"), items: KEY_ITEMS }),
      downwardAPI: ["downwardApi", block({ items: FIELD_ITEMS })],
      serviceAccountToken: block(values("audience expirationSeconds path")),
    }),
  }),
};

export const ROLLOUT_OVERRIDES: Shape = values("revisionHistoryLimit progressDeadlineSeconds paused");
export const RUN_OVERRIDES: Shape = { completionMode: value, ttlSecondsAfterFinished: text };
export const SERVICE_OVERRIDES: Shape = {
  internalTrafficPolicy: value,
  externalIPs: ["externalIps", value],
  allocateLoadBalancerNodePorts: (parent, key) => (parent.raw(key) === false ? false : undefined),
  sessionAffinityConfig: (parent, key) =>
    reshape(parent.at(key), {
      clientIP: ["clientIp", (inner, name) => reshape(inner.at(name), values("timeoutSeconds"))],
    }),
};
