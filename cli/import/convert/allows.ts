import { call, code, type Reference } from "../code";
import type { StackCode } from "../program";
import { labelKey } from "./candidate";
import { type Allow, policyDetails, type PolicyDraft, type PolicyPort } from "./policy";
import type { WorkloadDraft } from "./workload";

/** A workload whose own policy is one that exists. */
export interface Guarded {
  readonly workload: WorkloadDraft;
  readonly policy: PolicyDraft;
}

function portsKey(ports: readonly Partial<PolicyPort>[] | "all"): string {
  return ports === "all"
    ? ports
    : String(ports.map(({ protocol, port, endPort }) => `${protocol}/${port}-${endPort}`).toSorted());
}

/** Whether a rule that leads to this workload keeps its ports. The library resolves names, and translates a Service's port. */
function keepsPorts({ ports, servicePorts = [] }: WorkloadDraft, allow: Allow): boolean {
  return (
    allow.ports === "all" ||
    allow.ports.every(({ port, protocol }) => {
      const declared = ports.some((own) => own.port === port && own.protocol === protocol);
      return typeof port === "number" && (declared || !servicePorts.includes(port));
    })
  );
}

/** Makes `policy` the workload's own, if `allowTo` and `allowFrom` can then say exactly what it says. */
export function attachPolicy(workload: WorkloadDraft, policy: PolicyDraft): Guarded | undefined {
  const { candidate, rules } = policy;
  if (
    workload.hostNetwork ||
    workload.props["policy"] ||
    !(rules.ingress ?? []).every((allow) => keepsPorts(workload, allow))
  ) {
    return undefined;
  }
  candidate.adopted = true;
  workload.props["policy"] = {
    adopt: true,
    name: candidate.name,
    ...policyDetails(policy),
    closes: Object.keys(rules),
  };
  return { workload, policy };
}

/** Where both ends agree on a connection, one `allowTo` between the workloads writes both. Other rules keep to one end. */
export function addAllows(
  stack: StackCode,
  guarded: readonly Guarded[],
  referenceTo: (workload: WorkloadDraft) => Reference,
): void {
  const bySelector = new Map(guarded.map((each) => [labelKey(each.workload.selector), each]));
  const written = new Set<Allow>();
  const optionsFor = (destination: WorkloadDraft | undefined, { ports }: Allow) =>
    destination && portsKey(destination.ports as readonly PolicyPort[]) === portsKey(ports) ? undefined : { ports };

  for (const { workload, policy } of guarded) {
    const own = labelKey(workload.selector);
    for (const allow of policy.rules.egress ?? []) {
      const target = bySelector.get(allow.local ?? "");
      const answer = target?.policy.rules.ingress?.find(
        ({ local, ports }) => local === own && portsKey(ports) === portsKey(allow.ports),
      );
      const destination = answer && target?.workload;
      if (answer) written.add(answer);
      const peer = destination ? referenceTo(destination) : allow.peer;
      stack.add("rules", call(code`${referenceTo(workload)}.allowTo`, peer, optionsFor(destination, allow)));
    }
  }
  for (const { workload, policy } of guarded) {
    for (const allow of policy.rules.ingress?.filter((each) => !written.has(each)) ?? []) {
      stack.add("rules", call(code`${referenceTo(workload)}.allowFrom`, allow.peer, optionsFor(workload, allow)));
    }
  }
}
