import type { Fields } from "../fields";
import type { Candidate } from "./candidate";
import type { WorkloadDraft } from "./workload";

function targetsOf(spec: Fields): Record<string, unknown> {
  const targets: Record<string, unknown> = { cpuPercent: spec.get("targetCPUUtilizationPercentage") };
  for (const metric of spec.list("metrics")) {
    const resource = metric.at("resource");
    const [name, target] = [resource.raw<string>("name"), resource.at("target")];
    if (
      metric.raw("type") !== "Resource" ||
      target.raw("type") !== "Utilization" ||
      (name !== "cpu" && name !== "memory")
    )
      metric.refuse();
    targets[`${name}Percent`] = target.raw("averageUtilization");
  }
  return targets;
}

/** The name is given only where it is not the one that the construct derives. */
function identityOf(candidate: Candidate, { candidate: owner }: WorkloadDraft) {
  const derived = owner.kind === "Deployment" && owner.name === candidate.name;
  return { adopt: true, name: derived ? undefined : candidate.name, ...candidate.metadata };
}

export function scaleTargetOf({ spec }: Candidate): string {
  const { kind, name } = spec.at("scaleTargetRef").pick("apiVersion", "kind", "name");
  return `${String(kind)}/${String(name)}`;
}

export function attachAutoscaler(workload: WorkloadDraft, candidate: Candidate): void {
  const { spec } = candidate;
  const autoscale = {
    ...identityOf(candidate, workload),
    min: spec.get("minReplicas") ?? 1,
    max: spec.raw("maxReplicas"),
    ...targetsOf(spec),
  };
  if (workload.props["autoscale"]) return;
  candidate.adopted = candidate.isExpressed();
  Object.assign(workload.props, candidate.adopted ? { replicas: undefined, autoscale } : { replicas: "external" });
}

export function attachBudget(workload: WorkloadDraft, candidate: Candidate): void {
  const { minAvailable, maxUnavailable } = candidate.spec.pick("minAvailable", "maxUnavailable");
  if (workload.props["disruptionBudget"] || (minAvailable ?? maxUnavailable) === undefined || !candidate.isExpressed())
    return;
  candidate.adopted = true;
  workload.props["disruptionBudget"] = { ...identityOf(candidate, workload), minAvailable, maxUnavailable };
}
