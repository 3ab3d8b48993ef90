import { request } from "node:https";
import { text } from "node:stream/consumers";
import type { Finding, Remedy, StackReport } from "../../../cli/drift/findings";
import type { ControlPlane, LiveObject } from "../../support/control-plane";
import type { Project } from "../../support/project";
import { type RunOptions, type RunResult, succeeded } from "../../support/run";

export const LOCAL = { kind: "local", directory: ".state" } as const;

export interface Check extends RunResult {
  readonly stacks: readonly StackReport[];
  readonly findings: readonly Finding[];
  /** Each finding as `type Kind/name`. */
  readonly summary: readonly string[];
}

export async function drift(project: Project, args: readonly string[] = [], options?: RunOptions): Promise<Check> {
  const result = await project.keelson(["drift", "--skip-synth", "--json", ...args], options);
  if (result.stdout === "") throw new Error(`keelson drift printed no report:\n${result.stderr}`);
  const { stacks } = JSON.parse(result.stdout) as { stacks: StackReport[] };
  const findings = stacks.flatMap((stack) => stack.findings);
  return { ...result, stacks, findings, summary: findings.map(({ type, kind, name }) => `${type} ${kind}/${name}`) };
}

export async function expectClean(project: Project, args?: readonly string[], options?: RunOptions): Promise<Check> {
  const check = await drift(project, args, options);
  if (check.status !== 0 || check.stacks.some(({ status }) => status !== "clean")) {
    throw new Error(`Drift is not clean:\n${check.stdout}`);
  }
  return check;
}

/** Runs printed commands in a shell. Their deploys are run once, at the end, by Terraform: cdktf takes seconds to start. */
export async function follow(
  project: Project,
  remedies: readonly Pick<Remedy, "commands">[],
  options?: RunOptions,
): Promise<void> {
  const deploys = new Set<string>();
  const script = remedies
    .flatMap(({ commands }) => commands)
    .filter((command) => {
      const stack = /^npx cdktf deploy (\S+)/.exec(command)?.[1];
      if (stack) deploys.add(stack);
      return !stack;
    });
  succeeded(await project.run(["sh", "-ex"], { input: script.join("\n") }), "The remedies");
  for (const stack of deploys) await project.stack(stack).apply(options);
}

/** Writes to the API server as a field manager of any name, with no process for each request. */
export class Editor {
  constructor(
    private readonly plane: ControlPlane,
    private readonly manager: string,
  ) {}

  send(method: string, path: string, body?: unknown, type = "application/json") {
    const url = new URL(path, this.plane.endpoint);
    const headers = { authorization: `Bearer ${this.plane.token}`, "content-type": type, "user-agent": this.manager };
    return new Promise<{ status: number; object: LiveObject }>((resolve, reject) => {
      request(url, { method, headers, ca: this.plane.caBundle }, (response) => {
        text(response).then(
          (reply) => resolve({ status: response.statusCode ?? 0, object: JSON.parse(reply) }),
          reject,
        );
      })
        .on("error", reject)
        .end(body === undefined ? undefined : JSON.stringify(body));
    });
  }

  async must(method: string, path: string, body?: unknown, type?: string): Promise<LiveObject> {
    const { status, object } = await this.send(method, path, body, type);
    if (status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(object)}`);
    return object;
  }

  /** A strategic merge patch. */
  patch(path: string, body: unknown): Promise<LiveObject> {
    return this.must("PATCH", path, body, "application/strategic-merge-patch+json");
  }
}

export const CHART = {
  "chart/Chart.yaml": "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
  "chart/values.yaml": "size: small\nlicence: none\n",
  "chart/templates/all.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  creationTimestamp: null
  annotations:
spec:
  selector:
    matchLabels: { app: cache }
  template:
    metadata:
      labels: { app: cache }
    spec:
      hostNetwork: no
      nodeSelector: {}
      tolerations: []
      containers:
        - name: cache
          image: registry.example/cache:7
          args: [--size, {{ .Values.size | quote }}]
          ports: [{ containerPort: 6379 }]
          env:
            - { name: EMPTY, value: "" }
            - { name: SINCE, value: "2020-01-01" }
            - { name: PLAN, value: {{ .Values.licence | quote }} }
          resources:
            requests: { cpu: 0.5, memory: 1024Mi }
          readinessProbe: { tcpSocket: { port: 6379 }, initialDelaySeconds: 0 }
          volumeMounts: [{ name: settings, mountPath: /etc/cache, readOnly: false }]
      volumes:
        - name: settings
          secret: { secretName: {{ .Release.Name }}, defaultMode: 0440 }
---
# An empty document, as a switched-off template leaves.
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  selector: { app: cache }
  ports: [{ port: 6379 }]
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  licence: {{ .Values.licence | quote }}
`,
};
