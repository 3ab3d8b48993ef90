import { isObject } from "../../../cli/shared/json";

/** A small seeded generator, so that a failure can be replayed. */
export class Random {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }
}

export interface Edit {
  readonly op: "add" | "replace" | "remove";
  readonly path: string;
  readonly value?: unknown;
}

/** By the end of a parent's path, fields that the program leaves unset. The provider models only some of them. */
const ADDITIONS: readonly (readonly [RegExp, Readonly<Record<string, unknown>>])[] = [
  [
    /template\/spec$/,
    {
      hostUsers: false,
      setHostnameAsFQDN: true,
      hostPID: true,
      nodeSelector: { disk: "ssd" },
      serviceAccountName: "other",
      tolerations: [{ operator: "Exists" }],
      os: { name: "linux" },
    },
  ],
  [
    /ontainers\/\d+$/,
    { tty: true, workingDir: "/tmp", livenessProbe: { exec: { command: ["true"] } }, command: ["sh"] },
  ],
  [/securityContext$/, { runAsUser: 0, appArmorProfile: { type: "Unconfined" }, seLinuxOptions: { level: "s0" } }],
  [
    /^\/spec$/,
    {
      minReadySeconds: 7,
      trafficDistribution: "PreferClose",
      externalIPs: ["192.0.2.7"],
      ingress: [{}],
      unhealthyPodEvictionPolicy: "AlwaysAllow",
      startingDeadlineSeconds: 9,
    },
  ],
  [/\/(data|labels|annotations)$/, { added: "ZXh0cmE=" }],
  [/^\/metadata$/, { labels: { added: "yes" }, annotations: { "example.com/added": "yes" } }],
  [/^$/, { immutable: true, imagePullSecrets: [{ name: "pull" }], mountOptions: ["ro"] }],
];

const SWAPS: Readonly<Record<string, string>> = {
  TCP: "UDP",
  IfNotPresent: "Always",
  ClusterIP: "NodePort",
  None: "ClientIP",
  ClusterFirst: "Default",
  restricted: "privileged",
  Forbid: "Allow",
  Prefix: "Exact",
  "25%": "50%",
  RuntimeDefault: "Unconfined",
};

function other(value: unknown): unknown {
  if (typeof value === "number") return value + 1;
  if (typeof value === "boolean") return !value;
  const text = String(value);
  return SWAPS[text] ?? (/^\d/.test(text) ? `1${text}` : `edit${text}`);
}

/** Every small edit of a value: to change or remove each part of it, to repeat an item, and to add a field. */
export function* editsOf(value: unknown, path = ""): Generator<Edit> {
  if (!/^(|\/metadata)$/.test(path)) yield { op: "remove", path };
  if (Array.isArray(value)) {
    const [first] = value as unknown[];
    const copy = isObject(first) ? { ...first, ...("name" in first && { name: "added" }) } : other(first);
    yield { op: "add", path: `${path}/-`, value: copy };
    yield { op: "add", path: `${path}/0`, value: copy };
    // In other lists of text, such as verbs, order means nothing.
    if (value.length > 1 && (isObject(first) || path.endsWith("/args")))
      yield { op: "replace", path, value: value.toReversed() };
    for (const [index, item] of value.entries()) yield* editsOf(item, `${path}/${index}`);
  } else if (isObject(value)) {
    const additions = ADDITIONS.filter(([parent]) => parent.test(path)).flatMap(([, fields]) => Object.entries(fields));
    for (const [key, added] of additions)
      if (!(key in value)) yield { op: "add", path: `${path}/${key}`, value: added };
    for (const [key, item] of Object.entries(value)) yield* editsOf(item, `${path}/${key.replaceAll("/", "~1")}`);
  } else {
    yield { op: "replace", path, value: other(value) };
  }
}
