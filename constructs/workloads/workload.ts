import type { Construct } from "constructs";
import type { KubernetesObject, ObjectProps } from "../cluster/kubernetes-object";
import { KubernetesStack } from "../cluster/kubernetes-stack";
import { checkKeys, checkLabels, checkName, checkSelector } from "../cluster/names";
import { checkSameNamespace, findNamespace } from "../cluster/namespace-scope";
import type { KeySource } from "../config/key-source";
import { resolveImage } from "../images/image";
import type { ServiceFront } from "../network/peer";
import { PodOwner, Pods } from "../network/pods";
import { declarePolicy, policiesOf, type PolicyDetails } from "../network/policy";
import { Claim, ClaimReference } from "../storage/claim";
import { checked, hasToken, InputError, reportError } from "../terraform/errors";
import { Marks } from "../terraform/formats/marks";
import { deepMerge, type DeepPartial, hashOf, unlessEmpty } from "../terraform/plain-data";
import { policyNameOf } from "./existing-workload";
import { violationsOf } from "./pod/admission";
import { inlineClaimsOf } from "./pod/inline-claims";
import { type InlineClaim, inlineClaimName } from "./pod/mounts";
import { type PodContext, podSpecOf } from "./pod/pod-spec";
import type { ContainerPort } from "./pod/port";
import type { PodProps } from "./pod/props";
import type { PodSpec } from "./pod/provider-types";

export interface WorkloadProps extends ObjectProps, PodProps {
  /**
   * The labels that tell its pods from all others. Give them when adopting. Changing them replaces the workload.
   * @default { "keelson/<kind>": name }
   */
  readonly selector?: Readonly<Record<string, string>>;
  /** The policy that its rules go into. Give it to adopt one that exists. @default one named `<kind>-<name>` */
  readonly policy?: WorkloadPolicy;
}

export interface WorkloadPolicy extends ObjectProps, PolicyDetails {
  /** The directions that are closed even with no rule. @default none */
  readonly closes?: readonly ("ingress" | "egress")[];
}

export interface PodTemplate {
  readonly metadata: { labels: Record<string, string>; annotations?: Record<string, string> };
  readonly spec: PodSpec;
}

/** What `overrides` reaches: the provider's resource, less the parts that other props set. */
export type WorkloadOverrides<Config extends { spec: object; timeouts?: object }> = DeepPartial<
  Pick<Config, "spec" | "timeouts">
>;

/** The spec of any kind of workload. */
interface PodHolder {
  readonly template?: PodTemplate;
  readonly jobTemplate?: { readonly spec: PodHolder };
}

/** Kubernetes puts these kinds' names, with a suffix, into labels of 63 characters. */
const LONGEST_NAME: Readonly<Record<string, number>> = { StatefulSet: 52, CronJob: 52 };

/** What Deployment, StatefulSet, DaemonSet, Job and CronJob have in common. */
export abstract class Workload extends PodOwner {
  declare resource: KubernetesObject;
  /** The labels that tell its pods from all others. */
  readonly selector: Readonly<Record<string, string>>;
  /** The ports that its containers declare. */
  readonly ports: readonly ContainerPort[];
  /** @internal */
  protected readonly stack: KubernetesStack;
  /** @internal */
  protected readonly inlineClaims: ReadonlyMap<string, InlineClaim>;
  private readonly ownClaims = new Map<string, Claim>();
  private readonly allLabels: Readonly<Record<string, string>>;

  protected constructor(
    scope: Construct,
    id: string,
    kind: string,
    private readonly workload: WorkloadProps,
  ) {
    super(scope, id, kind, workload.name);
    this.stack = KubernetesStack.of(this);
    this.selector = workload.selector ?? { [`keelson/${kind.toLowerCase()}`]: this.name };
    this.ports = workload.containers?.flatMap(({ ports = [] }) => ports) ?? [];
    this.allLabels = {
      ...(workload.defaults !== false && { "app.kubernetes.io/name": this.name }),
      ...workload.labels,
    };
    this.inlineClaims = checked(this, () => inlineClaimsOf(workload)) ?? new Map();
    if (kind !== "StatefulSet") {
      for (const [name, claim] of this.inlineClaims) {
        this.ownClaims.set(
          name,
          new Claim(this, name, { ...claim, name: `${this.name}-${name}`, adopt: workload.adopt }),
        );
      }
    }
    const { serviceAccount } = workload;
    if (serviceAccount) checkSameNamespace(this, "serviceAccount", serviceAccount);
  }

  /** Its pods, as one end of a rule. */
  pods(): Pods {
    const ports = this.ports.map(({ port, protocol, name }) => ({ port, protocol, name }));
    return new Pods({
      scope: this,
      namespace: this.namespace,
      labels: this.selector,
      policyName: this.workload.policy?.name ?? policyNameOf(this),
      ports,
      service: this.serviceFront,
      hostNetwork: this.workload.hostNetwork,
    });
  }

  /** @internal */
  protected get serviceFront(): ServiceFront | undefined {
    return undefined;
  }

  /** Changes this workload only once the others are ready, or for a Job complete. If one fails, the old pods keep serving. */
  rollsOutAfter(...others: readonly Workload[]): void {
    for (const other of others) {
      if (other === this || (other.stack !== this.stack && other.stack.dependsOn(this.stack))) {
        reportError(
          this,
          `It cannot roll out after [${other.node.path}], which comes after it. Remove one of the two orders.`,
        );
      }
      this.resource.needs(other.resource);
    }
  }

  /** @internal */
  protected declareWorkload<Config extends { spec: object; timeouts?: object }>(
    { overrides, restartPolicy }: { overrides?: WorkloadOverrides<Config> } & Pick<PodContext, "restartPolicy">,
    config: (template: PodTemplate) => Omit<Config, "metadata">,
  ): void {
    this.declare<Config>({ ...this.workload, labels: this.allLabels }, () => {
      const own = config(this.template(restartPolicy));
      const merged = deepMerge(own, overrides as DeepPartial<Omit<Config, "metadata">> | undefined);
      this.refuseToKeepHostname(merged.spec);
      return merged;
    });
    if (this.workload.policy) {
      const { name: _name, closes = [], ...details } = this.workload.policy;
      checked(this, () => declarePolicy(this.pods().selection, closes, details));
    }
    for (const { peer, ports } of this.workload.serviceAccount?.cloudIdentity?.egress ?? [])
      this.pods().keepOpenTo(peer, { ports });
    const { containers = [], initContainers = [] } = this.workload;
    for (const endpoint of [...initContainers, ...containers].flatMap(({ endpoints = [] }) => endpoints))
      this.allowTo(endpoint);
  }

  private template(restartPolicy: PodContext["restartPolicy"]): PodTemplate {
    const { workload, resource, selector } = this;
    checkName(
      "The name",
      this.name,
      this.kind === "StatefulSet" ? "label" : "subdomain",
      LONGEST_NAME[this.kind] ?? 63,
    );
    const read = new Set<KeySource>();
    const spec = podSpecOf(workload, {
      name: this.name,
      selector,
      tun: this.stack.cluster.tun,
      restartPolicy,
      useImage: (container) => {
        const name = (container.name ?? this.name) === this.name ? this.name : `${this.name}-${container.name}`;
        const image = resolveImage(this, container, name);
        resource.after(...image.dependsOn);
        return image.reference;
      },
      useSource: (prop, source) => {
        checkSameNamespace(this, prop, source);
        resource.needs(source.declaration.resource);
        if (prop !== "pullSecrets") read.add(source.declaration);
      },
      useClaim: (prop, given) => {
        const claim = given instanceof ClaimReference ? given : this.ownClaims.get(inlineClaimName(given));
        if (claim) checkSameNamespace(this, prop, claim);
        resource.needs(claim?.resource);
        return claim;
      },
    });
    this.checkAdmission(spec);
    for (const prerequisite of workload.serviceAccount?.prerequisites ?? []) resource.needs(prerequisite);
    resource.after(...policiesOf(this, this.pods().selection));

    const hash = workload.defaults === false ? undefined : configHashOf([...read]);
    const annotations = { ...workload.podAnnotations, ...(hash && { [Marks.configHash]: hash }) };
    checkKeys("podAnnotations", annotations);
    return { metadata: { labels: this.podLabels(), annotations: unlessEmpty(annotations) }, spec };
  }

  private podLabels(): Record<string, string> {
    const { selector, workload } = this;
    checkSelector("selector", selector);
    checkLabels("podLabels", workload.podLabels);
    if (Object.keys(selector).length === 0)
      throw new InputError("selector is empty, so it would match every pod. Leave it out.");
    const own = { ...(workload.defaults !== false && workload.labels), ...workload.podLabels };
    const clash = Object.keys(own).find((key) =>
      key in selector ? own[key] !== selector[key] : key.startsWith("keelson/"),
    );
    if (clash) throw new InputError(`The label "${clash}" belongs to a selector. Use another key.`);
    return { ...(workload.defaults !== false && this.allLabels), ...own, ...selector };
  }

  /** The provider keeps a `hostname` that is left out, and would plan nothing. An edited Job is replaced anyway. */
  private refuseToKeepHostname({ template, jobTemplate }: PodHolder): void {
    if (this.kind === "Job" || (jobTemplate?.spec.template ?? template)?.spec.hostname !== undefined) return;
    const [block, path] = jobTemplate ? ["job_template[0].spec[0].", "jobTemplate/spec/"] : ["", ""];
    const patch = `'[{"op":"remove","path":"/spec/${path}template/spec/hostname"}]'`;
    this.resource.stopUnless(
      `try(length(self.spec[0].${block}template[0].spec[0].hostname), 0) == 0`,
      `The provider cannot remove a hostname. Run kubectl -n ${this.namespace} patch ${this.kind.toLowerCase()} ${this.name} ` +
        `--type=json -p ${patch}, and deploy again.`,
    );
  }

  private checkAdmission(spec: PodSpec): void {
    const level = findNamespace(this)?.securityLevel;
    const violations = level ? violationsOf(spec, level) : [];
    if (violations.length === 0) return;
    const needed = violations.some(({ needs }) => needs === "privileged") ? "privileged" : "baseline";
    reportError(
      this,
      `The namespace "${this.namespace}" enforces "${level}", which rejects ${violations.map(({ setting }) => setting).join("; ")}. ` +
        `Do without, or use a namespace with securityLevel: "${needed}".`,
    );
  }
}

/** A version that holds a token is hashed by Terraform, and so is appended as it is. */
function configHashOf(sources: readonly KeySource[]): string | undefined {
  const versions = sources
    .filter(({ version }) => version !== undefined)
    .map(({ kind, name, version }) => `${kind}/${name}@${version}`)
    .toSorted();
  if (versions.length === 0) return undefined;
  return [hashOf(versions.filter((version) => !hasToken(version))), ...versions.filter(hasToken)].join(",");
}
