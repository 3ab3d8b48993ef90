import { isDeepStrictEqual } from "node:util";
import { type Fields, some } from "../fields";
import { type Candidate, type Labels, sameLabels } from "./candidate";
import { reshape, SERVICE_OVERRIDES } from "./passthrough";
import type { WorkloadDraft } from "./workload";

function portOf(port: Fields) {
  return { port: port.raw<number>("port"), ...port.pick("targetPort", "protocol", "name", "nodePort", "appProtocol") };
}

export function draftService(candidate: Candidate) {
  const { spec } = candidate;
  const headless = spec.raw("clusterIP") === "None";
  // What the cluster allocated stays as it is.
  spec.raw("healthCheckNodePort");
  const type = headless ? "Headless" : spec.get<string>("type");
  const externalName = spec.get<string>("externalName");
  const loadBalancer = some({
    class: spec.get("loadBalancerClass"),
    ip: spec.get("loadBalancerIP"),
    sourceRanges: spec.get("loadBalancerSourceRanges"),
  });
  if (loadBalancer && type !== "LoadBalancer") spec.refuse("type");
  const options = {
    ...candidate.metadata,
    type: externalName === undefined ? type : undefined,
    ports: spec.list("ports").map(portOf),
    loadBalancer,
    ...spec.pick("externalTrafficPolicy", "sessionAffinity", "ipFamilyPolicy", "publishNotReadyAddresses"),
    overrides: some({ spec: reshape(spec, SERVICE_OVERRIDES) }),
  };
  const selector = spec.get<Labels>("selector");
  return candidate.isExpressed() ? { candidate, options, selector, externalName } : undefined;
}

export type ServiceDraft = NonNullable<ReturnType<typeof draftService>>;

/** The props of a Service that stands alone. */
export function serviceProps({ options, selector = {}, externalName }: ServiceDraft): object {
  return { ...options, ports: some(options.ports), ...(externalName === undefined ? { selector } : { externalName }) };
}

/** The options of a workload's own Service, less what the workload implies. */
function optionsFor(workload: WorkloadDraft, { candidate, options }: ServiceDraft) {
  const implied = workload.ports.map(({ port, protocol, name }) => some({ port, protocol, name }));
  const labels = sameLabels(options.labels, workload.props["labels"] as Labels | undefined)
    ? undefined
    : (options.labels ?? {});
  candidate.adopted = true;
  return { ...options, labels, ports: isDeepStrictEqual(options.ports.map(some), implied) ? undefined : options.ports };
}

/** Moves the Services that lead to exactly this workload's pods into its props. */
export function attachServices(workload: WorkloadDraft, matching: readonly ServiceDraft[]): void {
  const { candidate, props } = workload;
  if (candidate.kind.endsWith("Job")) return;
  const free = () => matching.filter((service) => !service.candidate.adopted && service.externalName === undefined);
  if (candidate.kind === "StatefulSet") {
    const headless = free().find(
      (service) => service.candidate.name === props["serviceName"] && service.options.type === "Headless",
    );
    props["headlessService"] = headless ? some({ ...optionsFor(workload, headless), type: undefined }) : false;
  }
  const own = free().find((service) => service.candidate.name === candidate.name) ?? free()[0];
  if (!own) {
    if (workload.ports.length > 0) props["service"] = false;
    return;
  }
  const name = own.candidate.name === candidate.name ? undefined : own.candidate.name;
  props["service"] = some({ name, ...optionsFor(workload, own) }) ?? (workload.ports.length > 0 ? undefined : {});
  workload.servicePorts = own.options.ports.map(({ port }) => port);
}
