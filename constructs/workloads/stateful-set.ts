import type { StatefulSetV1Config } from "@cdktf/provider-kubernetes/lib/stateful-set-v1";
import type { Construct } from "constructs";
import { claimSpecOf, storageClassResource } from "../storage/claim";
import { requireLiteral } from "../terraform/errors";
import { quote } from "../terraform/literal";
import { unlessEmpty } from "../terraform/plain-data";
import { type ExistingPodsProps, ExistingWorkload } from "./existing-workload";
import { type LongRunningProps, LongRunningWorkload, timeoutsOf } from "./long-running";
import { addScaling, canBeSeveral, initialReplicas, type ScalingProps } from "./scaling";
import { Service, type ServiceOptions, type ServiceReference } from "./service";
import type { WorkloadOverrides } from "./workload";

export interface StatefulSetProps extends LongRunningProps, ScalingProps {
  /** The Service that gives each pod a DNS name. Changing it replaces the StatefulSet. @default `<name>-headless` */
  readonly serviceName?: string;
  /** False if something else makes the Service that `serviceName` names. @default one with the declared ports */
  readonly headlessService?: Omit<ServiceOptions, "name" | "type"> | false;
  /**
   * Under `OrderedReady`, a pod that a bad update left unready must be deleted by hand after the fix. Changing it
   * replaces the StatefulSet, but not its claims.
   * @default "OrderedReady", or "Parallel" if it is created with a single replica; it then stays as it is
   */
  readonly podManagementPolicy?: "OrderedReady" | "Parallel";
  /** `partition` updates only the pods from that number up. @default a rolling update of all pods */
  readonly strategy?: { readonly partition: number } | "OnDelete";
  /** Any other field of the provider's resource. Maps are merged, and lists replace. @default none */
  readonly overrides?: WorkloadOverrides<StatefulSetV1Config>;
}

/** Pods with stable names, and a claim for each that outlives it. */
export class StatefulSet extends LongRunningWorkload {
  /** Refers to a StatefulSet without owning it. */
  static existing(scope: Construct, name: string, props?: ExistingPodsProps): ExistingWorkload {
    return new ExistingWorkload(scope, "StatefulSet", name, props);
  }

  /** The Service that gives each pod its DNS name. */
  readonly headlessService: ServiceReference;

  constructor(scope: Construct, id: string, props: StatefulSetProps) {
    super(scope, id, "StatefulSet", props);
    const { serviceName = `${this.name}-headless`, strategy = { partition: 0 } } = props;
    const headless = { adopt: props.adopt, labels: props.labels, ...props.headlessService, name: serviceName };
    this.headlessService =
      props.headlessService === false
        ? Service.existing(this, serviceName, { selector: this.selector, ports: this.servicePorts })
        : new Service(this, "headless", { ...headless, type: "Headless", workload: this });

    this.declareWorkload<StatefulSetV1Config>(props, (template) => ({
      spec: {
        replicas: initialReplicas(props),
        selector: { matchLabels: this.selector },
        serviceName,
        // One pod has no order to keep, and this way Kubernetes replaces it when it is stuck on a bad update.
        podManagementPolicy: props.podManagementPolicy ?? (canBeSeveral(props) ? undefined : "Parallel"),
        // Kubernetes' own default. The provider would send 0, which leaves nothing for `kubectl rollout undo`.
        revisionHistoryLimit: 10,
        minReadySeconds: props.minReadySeconds,
        updateStrategy: [
          strategy === "OnDelete" ? { type: strategy } : { type: "RollingUpdate", rollingUpdate: [strategy] },
        ],
        persistentVolumeClaimRetentionPolicy: [{ whenDeleted: "Retain", whenScaled: "Retain" }],
        volumeClaimTemplate: unlessEmpty(this.claimTemplates(props)),
        template,
      },
      // OnDelete has no rollout, and the provider fails if it is told to wait for one.
      waitForRollout: this.stack.waitForReady && strategy !== "OnDelete",
      timeouts: timeoutsOf(props.timeoutSeconds),
    }));
    // A change to either of these replaces the StatefulSet, which a default must never do.
    const { podManagementPolicy = props.podManagementPolicy, revisionHistoryLimit } = props.overrides?.spec ?? {};
    if (podManagementPolicy === undefined) this.resource.ignoreChanges("spec[0].pod_management_policy");
    if (revisionHistoryLimit === undefined) this.resource.ignoreChanges("spec[0].revision_history_limit");
    this.resource.after(this.headlessService.resource);
    for (const [name, claim] of this.inlineClaims) {
      this.resource.guardHeldData(`PersistentVolumeClaim/${this.namespace}/${name}-${this.name}`);
      this.resource.needs(storageClassResource(claim));
    }
    this.allowRestarts();
    addScaling(this, props);
  }

  /** The DNS name of one pod, counted from 0. */
  podHost(ordinal: number): string {
    return `${this.name}-${ordinal}.${this.headlessService.host}`;
  }

  /** In order of name, so that moving a mount changes nothing. With `defaults: false`, in order of mount. */
  private claimTemplates({ defaults }: StatefulSetProps) {
    const claims = [...this.inlineClaims];
    if (defaults !== false) claims.sort(([a], [b]) => (a < b ? -1 : 1));
    const templates = claims.map(([name, claim]) => ({ metadata: { name }, spec: claimSpecOf(claim) }));
    this.freeze(templates);
    return templates;
  }

  /**
   * Kubernetes cannot change a claim template. The provider skips a new size without a word, and for a new class
   * replaces the StatefulSet, which then takes its old claims. So the plan keeps the live template, and stops if it differs.
   */
  private freeze(templates: readonly { metadata: { name: string }; spec: ReturnType<typeof claimSpecOf> }[]): void {
    const kubectl = `kubectl -n ${this.namespace}`;
    for (const [index, { metadata, spec }] of templates.entries()) {
      const { name } = metadata;
      const template = `spec[0].volume_claim_template[${index}]`;
      const path = `${template}.spec`;
      this.resource.ignoreChanges(
        path,
        ...["namespace", "labels", "annotations"].map((key) => `${template}.metadata[0].${key}`),
      );
      const size = requireLiteral("A claim's size", spec.resources.requests.storage);
      const storageClass = spec.storageClassName && requireLiteral("A claim's storageClass", spec.storageClassName);
      const checks = [
        `self.${path}[0].resources[0].requests.storage == ${quote(size)}`,
        `toset(self.${path}[0].access_modes) == toset([${spec.accessModes.map(quote).join(", ")}])`,
        `coalesce(self.${path}[0].volume_mode, "Filesystem") == ${quote(spec.volumeMode ?? "Filesystem")}`,
        ...(storageClass ? [`self.${path}[0].storage_class_name == ${quote(storageClass)}`] : []),
      ];
      const errorMessage =
        `Kubernetes cannot change the claim template "${name}" of ${this.namespace}/${this.name}. To grow it, run for each replica N: ` +
        `${kubectl} patch pvc ${name}-${this.name}-N -p '{"spec":{"resources":{"requests":{"storage":"${size}"}}}}', then ` +
        `${kubectl} delete statefulset ${this.name} --cascade=orphan, which keeps the pods, and deploy again. ` +
        "Another class or mode needs a claim of another name.";
      this.resource.stopUnless(checks.join(" && "), errorMessage);
    }
  }
}
