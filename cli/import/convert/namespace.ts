import { groupBy } from "../../shared/collections";
import { call, code, library, type Reference } from "../code";
import { some } from "../fields";
import type { Program, StackCode } from "../program";
import { addAllows, attachPolicy, type Guarded } from "./allows";
import { type Candidate, labelKey, type Labels } from "./candidate";
import { claimProps } from "./mounts";
import type { PodContext } from "./pod";
import { draftPolicy, type PolicyDraft, policyProps } from "./policy";
import { attachAutoscaler, attachBudget, scaleTargetOf } from "./scaling";
import { attachServices, draftService, type ServiceDraft, serviceProps } from "./service";
import { draftWorkload, isWorkload, type WorkloadDraft } from "./workload";

const ENFORCE = "pod-security.kubernetes.io/enforce";

/** Turns the objects of one namespace into constructs, and marks those that it adopts. */
export class NamespaceConverter {
  private readonly byKind: ReadonlyMap<string, Candidate[]>;

  constructor(
    private readonly program: Program,
    private readonly stack: StackCode,
    private readonly candidates: readonly Candidate[],
  ) {
    // A custom kind may share its name with a built-in one.
    const builtIn = candidates.filter(({ object }) =>
      /^(v1|(autoscaling|policy|networking\.k8s\.io)\/v[12])$/.test(object.apiVersion),
    );
    this.byKind = groupBy(builtIn, ({ kind }) => kind);
  }

  convert(context: PodContext): void {
    for (const namespace of this.all("Namespace")) this.adoptNamespace(namespace);
    this.adoptSupplies();
    const workloads = this.candidates.filter(isWorkload).flatMap((each) => draftWorkload(each, context) ?? []);
    const bySelector = groupBy(
      workloads.filter(({ selector }) => selector),
      ({ selector }) => labelKey(selector),
    );
    const services = this.all("Service").flatMap((each) => draftService(each) ?? []);
    const policies = this.all("NetworkPolicy").flatMap((each) => draftPolicy(each) ?? []);

    this.attachServicesAndScaling(workloads, bySelector, services);
    const guarded = this.attachPolicies(bySelector, policies);
    const references = new Map(
      workloads.map((each) => [each, this.adopt("workloads", each.candidate, { ...each.props, ...each.pod })]),
    );
    addAllows(this.stack, guarded, (workload) => references.get(workload) as Reference);
    for (const service of services)
      if (!service.candidate.adopted) this.adopt("services", service.candidate, serviceProps(service));
    for (const policy of policies)
      if (!policy.candidate.adopted) this.adopt("rules", policy.candidate, policyProps(policy));
  }

  private all(kind: string): readonly Candidate[] {
    return this.byKind.get(kind) ?? [];
  }

  private adopt(section: Parameters<StackCode["declare"]>[0], candidate: Candidate, props: object): Reference {
    candidate.adopted = true;
    return this.stack.declare(section, candidate.kind, candidate.name, props);
  }

  private adoptNamespace(candidate: Candidate): void {
    const { labels: { [ENFORCE]: securityLevel, ...labels } = {}, annotations } = candidate.metadata;
    const props = { adopt: true, securityLevel, labels: some(labels), annotations };
    this.stack.scope.statement.value = call(code`new ${library("Namespace")}`, this.stack.stack, candidate.name, props);
    candidate.adopted = true;
  }

  /** What pods refer to. */
  private adoptSupplies(): void {
    const adoptIfExpressed = (section: "config" | "accounts", candidate: Candidate, props: object) => {
      if (candidate.isExpressed()) this.adopt(section, candidate, { ...candidate.metadata, ...props });
    };
    for (const candidate of this.all("ConfigMap")) {
      const entries = (key: string) => Object.entries(candidate.fields.get<Labels>(key) ?? {});
      const text = entries("data").map(([key, value]) => [key, String(value ?? "")]);
      const binary = entries("binaryData").map(([key, value]) => [key, code`Buffer.from(${value}, "base64")`]);
      adoptIfExpressed("config", candidate, { data: some(Object.fromEntries([...text, ...binary]) as object) });
    }
    for (const candidate of this.all("PersistentVolumeClaim")) {
      adoptIfExpressed("config", candidate, { ...claimProps(candidate.spec), ...candidate.spec.pick("volumeName") });
    }
    for (const candidate of this.all("ServiceAccount")) {
      const pullSecrets = candidate.fields
        .list("imagePullSecrets")
        .map((secret) => this.stack.refer("Secret", secret.raw("name")));
      const mountToken = candidate.fields.raw("automountServiceAccountToken") === false ? false : undefined;
      adoptIfExpressed("accounts", candidate, { pullSecrets: some(pullSecrets), mountToken });
    }
  }

  private attachServicesAndScaling(
    workloads: readonly WorkloadDraft[],
    bySelector: ReadonlyMap<string, WorkloadDraft[]>,
    services: readonly ServiceDraft[],
  ): void {
    const servicesBySelector = groupBy(
      services.filter(({ selector }) => selector),
      ({ selector }) => labelKey(selector),
    );
    for (const workload of workloads)
      attachServices(workload, servicesBySelector.get(labelKey(workload.selector)) ?? []);

    const scales = ({ candidate }: WorkloadDraft) => ["Deployment", "StatefulSet"].includes(candidate.kind);
    const byName = new Map(
      workloads.filter(scales).map((each) => [`${each.candidate.kind}/${each.candidate.name}`, each]),
    );
    for (const autoscaler of this.all("HorizontalPodAutoscaler")) {
      const workload = byName.get(scaleTargetOf(autoscaler));
      if (workload) attachAutoscaler(workload, autoscaler);
    }
    for (const budget of this.all("PodDisruptionBudget")) {
      const workload = bySelector.get(labelKey(budget.spec.at("selector").get("matchLabels")))?.find(scales);
      if (workload) attachBudget(workload, budget);
    }
  }

  private attachPolicies(
    bySelector: ReadonlyMap<string, WorkloadDraft[]>,
    policies: readonly PolicyDraft[],
  ): Guarded[] {
    for (const { ports } of policies.flatMap(({ rules }) => Object.values(rules).flat())) {
      for (const { protocol, endPort } of ports === "all" ? [] : ports) {
        if (protocol === "SCTP") this.program.features.add("sctp");
        if (endPort !== undefined) this.program.features.add("port-ranges");
      }
    }
    return policies.flatMap((policy) => {
      const [workload] = (policy.pods?.expressions ? undefined : bySelector.get(labelKey(policy.pods?.labels))) ?? [];
      return (workload && attachPolicy(workload, policy)) ?? [];
    });
  }
}
