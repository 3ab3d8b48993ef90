import { ConfigMap, Deployment, type KubernetesStack, Namespace, StatefulSet } from "keelson";
import type { Application } from "./applications";

/**
 * Declares applications with Keelson: a namespace for each team, and for each application a workload, a Service, a
 * ConfigMap, a policy and, with several replicas, a disruption budget. `stackOf` is called once for each team.
 */
export function defineApplications(
  applications: readonly Application[],
  stackOf: (team: string) => KubernetesStack,
): Map<string, Deployment | StatefulSet> {
  const namespaces = new Map<string, Namespace>();
  const workloads = new Map<string, Deployment | StatefulSet>();
  for (const application of applications) {
    const { name, team, stateful, image, replicas, port, env, calls } = application;
    const namespace = namespaces.get(team) ?? new Namespace(stackOf(team), team);
    namespaces.set(team, namespace);
    const files = new ConfigMap(namespace, `${name}-files`, { data: application.files });
    const workload = new (stateful ? StatefulSet : Deployment)(namespace, name, {
      replicas,
      containers: [
        {
          image,
          env,
          ports: [{ port }],
          mounts: { "/etc/app": files, ...(stateful && { "/data": { claim: { size: "1Gi" } } }) },
          resources: { cpu: `${application.cpuMillis}m`, memory: `${application.memoryMebibytes}Mi` },
        },
      ],
    });
    workloads.set(name, workload);
    const callee = workloads.get(calls ?? "");
    if (callee) workload.allowTo(callee);
  }
  return workloads;
}
