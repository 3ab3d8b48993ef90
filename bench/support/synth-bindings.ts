// The objects of synth-keelson.ts, written by hand with the provider's bindings, in one stack.
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { DeploymentV1 } from "@cdktf/provider-kubernetes/lib/deployment-v1";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { NetworkPolicyV1 } from "@cdktf/provider-kubernetes/lib/network-policy-v1";
import { PodDisruptionBudgetV1 } from "@cdktf/provider-kubernetes/lib/pod-disruption-budget-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { ServiceV1 } from "@cdktf/provider-kubernetes/lib/service-v1";
import { StatefulSetV1 } from "@cdktf/provider-kubernetes/lib/stateful-set-v1";
import { App, TerraformStack } from "cdktf";
import { type Application, applications } from "./applications";
import { given } from "./program-arguments";

const app = new App();
const stack = new TerraformStack(app, "bench");
new KubernetesProvider(stack, "cluster", { configPath: given.kubeconfig, configContext: given.context });
const all = applications(given.count);
const namespaces = new Map<string, string>();

const podsOf = (name: string) => ({ matchLabels: { app: name } });

function namespaceOf(team: string): string {
  const known = namespaces.get(team);
  if (known) return known;
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  const namespace = new NamespaceV1(stack, team, { metadata: { name: team, labels } }).id;
  const resolvers = {
    namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "kube-system" } },
    podSelector: { matchLabels: { "k8s-app": "kube-dns" } },
  };
  const egress = [{ to: [resolvers], ports: ["TCP", "UDP"].map((protocol) => ({ port: "53", protocol })) }];
  new NetworkPolicyV1(stack, `${team}-deny`, {
    metadata: { name: "default-deny", namespace },
    spec: { podSelector: {}, policyTypes: ["Ingress", "Egress"], egress },
  });
  namespaces.set(team, namespace);
  return namespace;
}

function templateOf({ name, image, port, env, stateful, cpuMillis, memoryMebibytes }: Application, files: string) {
  const memory = `${memoryMebibytes}Mi`;
  const container = {
    name,
    image,
    port: [{ containerPort: port }],
    env: Object.entries(env).map(([key, value]) => ({ name: key, value })),
    resources: { requests: { cpu: `${cpuMillis}m`, memory }, limits: { memory } },
    readinessProbe: { tcpSocket: [{ port: String(port) }] },
    securityContext: {
      runAsNonRoot: true,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"] },
    },
    volumeMount: ["files", "tmp", ...(stateful ? ["data"] : [])].map((volume) => ({
      name: volume,
      mountPath: `/${volume}`,
    })),
  };
  return {
    metadata: { labels: { app: name } },
    spec: {
      container: [container],
      securityContext: { runAsUser: "65532", runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
      volume: [
        { name: "files", configMap: { name: files } },
        { name: "tmp", emptyDir: {} },
      ],
    },
  };
}

function addPolicy({ name, port, calls }: Application, namespace: string): void {
  const callee = all.find((other) => other.name === calls);
  const callers = all.filter((other) => other.calls === name).map((other) => ({ podSelector: podsOf(other.name) }));
  new NetworkPolicyV1(stack, `${name}-policy`, {
    metadata: { name, namespace },
    spec: {
      podSelector: podsOf(name),
      policyTypes: ["Ingress", "Egress"],
      ingress: callers.length > 0 ? [{ from: callers, ports: [{ port: String(port) }] }] : undefined,
      egress: callee && [{ to: [{ podSelector: podsOf(callee.name) }], ports: [{ port: String(callee.port) }] }],
    },
  });
}

for (const application of all) {
  const { name, port, replicas, stateful } = application;
  const namespace = namespaceOf(application.team);
  const metadata = { name, namespace };
  const data = Object.fromEntries(
    Object.entries(application.files).map(([key, text]) => [key, text.replaceAll("${", "$$${")]),
  );
  const files = new ConfigMapV1(stack, `${name}-files`, { metadata: { name: `${name}-files`, namespace }, data });
  const spec = {
    replicas: String(replicas),
    selector: podsOf(name),
    template: templateOf(application, files.getStringAttribute("metadata[0].name")),
  };
  const service = { selector: { app: name }, port: [{ port }] };
  new ServiceV1(stack, `${name}-service`, { metadata, spec: service });
  if (stateful) {
    const serviceName = `${name}-headless`;
    new ServiceV1(stack, serviceName, {
      metadata: { name: serviceName, namespace },
      spec: { ...service, clusterIp: "None" },
    });
    const claim = {
      metadata: { name: "data" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    };
    new StatefulSetV1(stack, name, {
      metadata,
      spec: { ...spec, serviceName, volumeClaimTemplate: [claim] },
      waitForRollout: false,
    });
  } else {
    new DeploymentV1(stack, name, { metadata, spec, waitForRollout: false });
  }
  if (replicas > 1)
    new PodDisruptionBudgetV1(stack, `${name}-budget`, {
      metadata,
      spec: { maxUnavailable: "1", selector: podsOf(name) },
    });
  addPolicy(application, namespace);
}

app.synth();
