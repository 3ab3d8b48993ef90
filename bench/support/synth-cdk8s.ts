// The objects of synth-keelson.ts, written as a user of cdk8s-plus would write them.
import * as cdk8s from "cdk8s";
import * as plus from "cdk8s-plus-33";
import { App, TerraformStack } from "cdktf";
import { CDK8sProvider } from "cdktf-cdk8s";
import { type Application, applications } from "./applications";
import { given } from "./program-arguments";

const manifests = new cdk8s.App();
const chart = new cdk8s.Chart(manifests, "bench");
const teams = new Set<string>();
const declared = new Map<string, { workload: plus.Workload; policy: plus.NetworkPolicy; port: number }>();

function addTeam(name: string): void {
  teams.add(name);
  new plus.Namespace(chart, name, {
    metadata: { name, labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
  });
  const resolvers = plus.Pods.select(chart, `${name}-dns`, {
    labels: { "k8s-app": "kube-dns" },
    namespaces: plus.Namespaces.select(chart, `${name}-system`, { names: ["kube-system"] }),
  });
  new plus.NetworkPolicy(chart, `${name}-deny`, {
    metadata: { name: "default-deny", namespace: name },
    ingress: { default: plus.NetworkPolicyTrafficDefault.DENY },
    egress: { rules: [{ peer: resolvers, ports: [plus.NetworkPolicyPort.udp(53), plus.NetworkPolicyPort.tcp(53)] }] },
  });
}

/** cdk8s-plus spells out these empty values. The API server drops them, and the provider then fails the apply. */
function leaveOut(object: plus.Resource, ...paths: string[]): void {
  cdk8s.ApiObject.of(object).addJsonPatch(...paths.map((path) => cdk8s.JsonPatch.remove(path)));
}

function addWorkload(application: Application): plus.Workload {
  const { name, team: namespace, port, replicas } = application;
  const metadata = { name, namespace };
  const files = new plus.ConfigMap(chart, `${name}-files`, {
    metadata: { name: `${name}-files`, namespace },
    data: application.files,
  });
  const memory = cdk8s.Size.mebibytes(application.memoryMebibytes);
  const container: plus.ContainerProps = {
    image: application.image,
    portNumber: port,
    envVariables: Object.fromEntries(Object.entries(application.env).map(([k, v]) => [k, plus.EnvValue.fromValue(v)])),
    resources: { cpu: { request: plus.Cpu.millis(application.cpuMillis) }, memory: { request: memory, limit: memory } },
    readiness: plus.Probe.fromTcpSocket({ port }),
    securityContext: {
      capabilities: { drop: [plus.Capability.ALL] },
      seccompProfile: { type: plus.SeccompProfileType.RUNTIME_DEFAULT },
    },
    volumeMounts: [
      { path: "/etc/app", volume: plus.Volume.fromConfigMap(chart, `${name}-files-volume`, files) },
      { path: "/tmp", volume: plus.Volume.fromEmptyDir(chart, `${name}-tmp`, "tmp") },
    ],
  };
  const props = { metadata, replicas, containers: [container] };
  const service = new plus.Service(chart, `${name}-service`, { metadata, ports: [{ port }] });
  leaveOut(service, "/spec/externalIPs");
  const workload = application.stateful ? addStatefulSet(application, props) : new plus.Deployment(chart, name, props);
  leaveOut(workload, "/spec/minReadySeconds", "/spec/template/spec/hostNetwork");
  service.select(workload);
  return workload;
}

function addStatefulSet({ name, team: namespace, port }: Application, props: plus.StatefulSetProps): plus.StatefulSet {
  const service = new plus.Service(chart, `${name}-headless`, {
    metadata: { name: `${name}-headless`, namespace },
    clusterIP: "None",
    ports: [{ port }],
  });
  leaveOut(service, "/spec/externalIPs");
  const accessModes = [plus.PersistentVolumeAccessMode.READ_WRITE_ONCE];
  const workload = new plus.StatefulSet(chart, name, { ...props, service });
  workload.containers[0]?.mount("/data", plus.Volume.fromName(chart, `${name}-data`, "data"));
  workload.addVolumeClaimTemplate({ name: "data", storage: cdk8s.Size.gibibytes(1), accessModes });
  return workload;
}

for (const application of applications(given.count)) {
  const { name, team, port, replicas, calls } = application;
  if (!teams.has(team)) addTeam(team);
  const workload = addWorkload(application);
  if (replicas > 1) {
    new plus.k8s.KubePodDisruptionBudget(chart, `${name}-budget`, {
      metadata: { name: application.stateful ? `${name}-statefulset` : name, namespace: team },
      spec: { maxUnavailable: plus.k8s.IntOrString.fromNumber(1), selector: { matchLabels: workload.matchLabels } },
    });
  }
  // `connections.allowTo` would make two policies for each connection, which is more work than Keelson's one each.
  const policy = new plus.NetworkPolicy(chart, `${name}-policy`, {
    metadata: { name: `${application.stateful ? "statefulset" : "deployment"}-${name}`, namespace: team },
    selector: workload,
  });
  declared.set(name, { workload, policy, port });
  const callee = declared.get(calls ?? "");
  if (callee) {
    policy.addEgressRule(callee.workload, [plus.NetworkPolicyPort.tcp(callee.port)]);
    callee.policy.addIngressRule(workload, [plus.NetworkPolicyPort.tcp(callee.port)]);
  }
}

const app = new App();
new CDK8sProvider(new TerraformStack(app, "bench"), "cluster", {
  cdk8sApp: manifests,
  configPath: given.kubeconfig,
  configContext: given.context,
});
app.synth();
