import type { AnnotationsConfig } from "@cdktf/provider-kubernetes/lib/annotations";
import type { EnvConfig } from "@cdktf/provider-kubernetes/lib/env";
import type { LabelsConfig } from "@cdktf/provider-kubernetes/lib/labels";
import type { Construct } from "constructs";
import { checkKeys, checkLabels, checkSelector } from "../cluster/names";
import { checkSameNamespace } from "../cluster/namespace-scope";
import { patchObject } from "../cluster/patch";
import { PodOwner, Pods } from "../network/pods";
import type { Port } from "../network/port";
import { checked, reportError } from "../terraform/errors";
import { envOf, type EnvValue } from "./pod/environment";

export interface ExistingPodsProps {
  /** The labels of its pods. A policy needs them. @default unknown */
  readonly selector?: Readonly<Record<string, string>>;
  /** Its container ports. @default unknown, so a rule must give ports */
  readonly ports?: readonly Port[];
}

export interface WorkloadPatch {
  /** Variables by container name. @default none */
  readonly env?: Readonly<Record<string, Readonly<Record<string, EnvValue>>>>;
  /** @default none */
  readonly labels?: Readonly<Record<string, string>>;
  /** @default none */
  readonly annotations?: Readonly<Record<string, string>>;
  /** @default none */
  readonly podAnnotations?: Readonly<Record<string, string>>;
}

/** The name of the policy of an object's pods. Objects of different kinds may share a name. It is stored data. */
export function policyNameOf({ kind, name }: PodOwner): string {
  return `${kind.toLowerCase()}-${name}`;
}

/** The pods of an object that the program only refers to. */
export function existingPods(owner: PodOwner, { selector = {}, ports = [] }: ExistingPodsProps): Pods {
  checked(owner, () => checkSelector("selector", selector));
  if (Object.keys(selector).length === 0)
    reportError(owner, "Its pods are not known. Give selector, with their labels.");
  return new Pods({
    scope: owner,
    namespace: owner.namespace,
    labels: selector,
    policyName: policyNameOf(owner),
    ports,
  });
}

/** A workload that something else owns. */
export class ExistingWorkload extends PodOwner {
  /** @internal */
  constructor(
    scope: Construct,
    kind: string,
    name: string,
    private readonly props: ExistingPodsProps = {},
  ) {
    super(scope, name, kind, name);
  }

  /** Its pods, as one end of a rule. */
  pods(): Pods {
    return existingPods(this, this.props);
  }

  /** Sets these fields and leaves the rest alone. Removing the patch removes them. */
  patch({ env = {}, labels, annotations, podAnnotations }: WorkloadPatch): void {
    const target = { kind: this.kind, apiVersion: this.kind === "CronJob" ? "batch/v1" : "apps/v1" };
    for (const [container, variables] of Object.entries(env)) {
      const resource = patchObject<EnvConfig>(this, "kubernetes_env", [container], () => ({
        ...target,
        container,
        env:
          envOf(variables, (prop, source) => {
            checkSameNamespace(this, prop, source);
            resource.after(source.declaration.resource);
          }) ?? [],
      }));
    }
    if (labels) {
      patchObject<LabelsConfig>(this, "kubernetes_labels", [], () => {
        checkLabels("labels", labels);
        return { ...target, labels };
      });
    }
    if (annotations ?? podAnnotations) {
      patchObject<AnnotationsConfig>(this, "kubernetes_annotations", [], () => {
        checkKeys("annotations", { ...annotations, ...podAnnotations });
        return { ...target, annotations, templateAnnotations: podAnnotations };
      });
    }
  }
}
