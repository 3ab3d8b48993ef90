import { beforeAll, expect, test } from "@jest/globals";
import {
  type ContainerProps,
  CronJob,
  DaemonSet,
  Deployment,
  KubernetesStack,
  Namespace,
  type NamespaceReference,
  Service,
  ServiceAccount,
  type ServiceProps,
  StatefulSet,
} from "keelson";
import { type ControlPlane, type LiveObject, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { output } from "../../support/run";

const image = "registry.example/app:1";
const plain = { containers: [{ image, resources: { cpu: "100m" } }] };

function elaborate(scope: NamespaceReference, serviceAccount: ServiceAccount) {
  const container: ContainerProps = {
    image: "registry.example/app:latest",
    imagePullPolicy: "Never",
    command: ["a"],
    args: ["b"],
    workingDir: "/c",
    env: { A: "b" },
    mounts: { "/scratch": { emptyDir: {} } },
    resources: { cpu: 1, memory: "1Gi", limits: { cpu: 2 } },
    security: { user: 1000, readOnlyRoot: false, capabilities: ["NET_BIND_SERVICE"] },
    liveness: { exec: ["true"] },
    preStop: { exec: ["true"] },
  };
  return {
    serviceAccount,
    containers: [container],
    initContainers: [{ image }],
    labels: { team: scope.node.id.slice(0, 1) },
    annotations: { note: "a" },
    podAnnotations: { note: "a" },
    hostname: "fixed",
    mountToken: true,
    security: { user: 1000, fsGroup: 5, supplementalGroups: [6] },
    dns: { policy: "None", nameservers: ["192.0.2.1"], hostAliases: { "192.0.2.2": ["a"] } },
    terminationGracePeriodSeconds: 5,
    nodeSelector: { disk: "ssd" },
    tolerations: [{ key: "gpu" }],
    affinity: { awayFrom: [{ pods: "self" }] },
    spread: { zones: "require" },
    priorityClassName: "system-cluster-critical",
  } as const;
}

const selector = { app: "a" };
const [http, https] = [{ port: 80 }, { port: 443 }];
const balanced = {
  type: "LoadBalancer",
  externalTrafficPolicy: "Local",
  sessionAffinity: "ClientIP",
  ipFamilyPolicy: "PreferDualStack",
  publishNotReadyAddresses: true,
  loadBalancer: { sourceRanges: ["192.0.2.0/24"], ip: "192.0.2.9" },
} as const;
const alias = { externalName: "example.com", selector: undefined };
const SERVICES: Record<string, [ServiceProps, ServiceProps]> = {
  "balancer-to-plain": [balanced, {}],
  "plain-to-balancer": [{}, balanced],
  "balancer-loses-options": [balanced, { type: "LoadBalancer" }],
  "balancer-to-node-port": [balanced, { type: "NodePort" }],
  "node-port-to-plain": [{ type: "NodePort" }, {}],
  "plain-to-headless": [{}, { type: "Headless" }],
  "headless-to-plain": [{ type: "Headless" }, {}],
  "headless-to-node-port": [{ type: "Headless" }, { type: "NodePort" }],
  "alias-to-plain": [alias, {}],
  "plain-to-alias": [{}, alias],
  "port-put-first": [{ type: "NodePort" }, { type: "NodePort", ports: [https, http] }],
};

function define(scope: NamespaceReference, version: 0 | 1): void {
  const first = version === 0;
  const account = new ServiceAccount(scope, "admin", first ? { mountToken: true } : {});
  const pod = first ? elaborate(scope, account) : plain;
  const only = <T>(props: T) => (first ? props : {});
  const autoscale = { min: 2, max: 4 };
  new Deployment(scope, "web", {
    ...pod,
    ...only({ autoscale, strategy: "Recreate", minReadySeconds: 5, timeoutSeconds: 900 } as const),
  });
  new Deployment(scope, "scaled", {
    ...plain,
    ...(first ? { replicas: 2, disruptionBudget: { minAvailable: 1 } } : { autoscale }),
  });
  new Deployment(scope, "selected", { ...plain, ...only({ selector }) });
  new StatefulSet(scope, "db", { ...pod, ...only({ strategy: "OnDelete", minReadySeconds: 5 } as const) });
  new DaemonSet(scope, "agent", { ...pod, ...only({ strategy: "OnDelete" } as const) });
  new CronJob(scope, "report", {
    ...pod,
    schedule: "0 0 29 2 *",
    ...only({
      timeZone: "Europe/Oslo",
      suspend: true,
      startingDeadlineSeconds: 9,
      backoffLimit: 1,
      activeDeadlineSeconds: 9,
    }),
  });
  for (const [name, versions] of Object.entries(SERVICES)) {
    new Service(scope, name, { selector, ports: [http], ...versions[version] });
  }
}

/** What the cluster picks at random is reduced to whether it is there. */
function comparable({ metadata, status: _status, ...fields }: LiveObject): unknown {
  const {
    "deployment.kubernetes.io/revision": _a,
    "deprecated.daemonset.template.generation": _b,
    ...annotations
  } = metadata.annotations ?? {};
  const picked = ["clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"];
  const text = JSON.stringify({ ...fields, labels: metadata.labels, annotations }, (key, value) =>
    picked.includes(key) ? String(value) === "None" : value,
  );
  return JSON.parse(text);
}

// The provider keeps the old value of many arguments that are left out, and then plans nothing.
describeWith([needs.controlPlane()], "props that change after a deploy", () => {
  const [changed, fresh] = [uniqueName("changed"), uniqueName("fresh")];
  const project = new Project();
  let plane: ControlPlane;

  function synth(version: 0 | 1): void {
    project.synth((app) => {
      const backend = { kind: "local", directory: ".state" } as const;
      const stack = new KubernetesStack(app, "main", { cluster: plane.cluster, backend, waitForReady: false });
      for (const name of version === 0 ? [changed] : [changed, fresh]) define(new Namespace(stack, name), version);
    });
  }

  beforeAll(async () => {
    plane = await sharedControlPlane();
    synth(0);
    await project.stack("main").apply();
    synth(1);
  });

  test("what the provider cannot change stops the plan, with commands that let it through", async () => {
    const { stderr } = await project.stack("main").tryPlan();
    const commands = stderr.replace(/\s+/g, " ").match(/(?<=Run )kubectl .*?(?=, and deploy again)/g) ?? [];
    expect(commands.map((command) => command.split(" ").slice(3, 6).join(" ")).toSorted()).toEqual([
      "delete service headless-to-node-port",
      "delete service headless-to-plain",
      "patch cronjob report",
      "patch daemonset agent",
      "patch deployment web",
      "patch statefulset db",
    ]);
    const env = { KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: project.path("cache") };
    await output(["sh", "-ec", commands.join("\n")], { env });
    await project.stack("main").apply();
  });

  test("the objects are what a first deploy of the new program makes", async () => {
    const objectsIn = async (namespace: string) => {
      const objects = await plane.list("deploy,sts,ds,cronjob,svc,sa,hpa,pdb", namespace);
      return Object.fromEntries(
        objects.map((object) => [`${object.kind}/${object.metadata.name}`, comparable(object)]),
      );
    };
    expect(await objectsIn(changed)).toEqual(await objectsIn(fresh));
  });

  test("the next plan is empty", () => project.stack("main").expectEmptyPlan());
});
