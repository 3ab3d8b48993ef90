import type {
  HorizontalPodAutoscalerV2Config,
  HorizontalPodAutoscalerV2Spec,
} from "@cdktf/provider-kubernetes/lib/horizontal-pod-autoscaler-v2";
import type { PodDisruptionBudgetV1Config } from "@cdktf/provider-kubernetes/lib/pod-disruption-budget-v1";
import { KubernetesObject, type ObjectProps } from "../cluster/kubernetes-object";
import { checked, hasToken, InputError, requireInteger } from "../terraform/errors";
import { deepMerge, type DeepPartial } from "../terraform/plain-data";
import type { PodProps } from "./pod/props";
import type { Workload } from "./workload";

export interface Autoscale extends ObjectProps {
  /** The fewest replicas. */
  readonly min: number;
  /** The most replicas. */
  readonly max: number;
  /** The average use to aim for, as a share of the request. @default 80, unless another metric is given */
  readonly cpuPercent?: number;
  /** @default none */
  readonly memoryPercent?: number;
  /** Any other field of the provider's spec, such as `behavior`, or `metric`, which replaces the two above. @default none */
  readonly overrides?: DeepPartial<HorizontalPodAutoscalerV2Spec>;
}

export type DisruptionBudget = ObjectProps &
  ({ readonly maxUnavailable: number | `${number}%` } | { readonly minAvailable: number | `${number}%` });

export interface ScalingProps {
  /** `"external"` starts with one, and leaves the number to something else, such as KEDA. @default 1 */
  readonly replicas?: number | "external";
  /** In place of `replicas`. The cluster needs metrics-server. @default none */
  readonly autoscale?: Autoscale;
  /** What a node drain must leave running. @default at most one pod down, if there can be several */
  readonly disruptionBudget?: DisruptionBudget | false;
}

type Props = ScalingProps & PodProps;

export function initialReplicas({ replicas, autoscale }: ScalingProps): string {
  return String(autoscale?.min ?? (replicas === "external" ? 1 : (replicas ?? 1)));
}

export function canBeSeveral({ replicas, autoscale }: ScalingProps): boolean {
  const most = autoscale?.max ?? replicas ?? 1;
  return most === "external" || hasToken(most) || most > 1;
}

function metricsOf({ cpuPercent, memoryPercent, overrides }: Autoscale, props: Props) {
  if (overrides?.metric) return undefined;
  const targets = { cpu: cpuPercent ?? (memoryPercent === undefined ? 80 : undefined), memory: memoryPercent };
  return (["cpu", "memory"] as const).flatMap((name) => {
    const averageUtilization = targets[name];
    if (averageUtilization === undefined) return [];
    requireInteger(`autoscale.${name}Percent`, averageUtilization, 1);
    // A limit range may supply the requests of a workload that is kept as it was.
    if (
      props.defaults !== false &&
      props.containers.some(({ resources }) => (resources?.[name] ?? resources?.limits?.[name]) === undefined)
    ) {
      throw new InputError(
        `Autoscaling on ${name} measures against the request. Give every container resources.${name}.`,
      );
    }
    return [{ type: "Resource", resource: { name, target: { type: "Utilization", averageUtilization } } }];
  });
}

/** A Deployment and a StatefulSet may share a name, so the objects that belong to the second say so. */
function companionOf(workload: Workload, kind: string, { name }: ObjectProps) {
  const derived = workload.kind === "Deployment" ? workload.name : `${workload.name}-${workload.kind.toLowerCase()}`;
  return { kind, namespace: workload.namespace, name: name ?? derived };
}

function addAutoscaler(workload: Workload, autoscale: Autoscale, props: Props): void {
  const identity = companionOf(workload, "HorizontalPodAutoscaler", autoscale);
  KubernetesObject.typed<HorizontalPodAutoscalerV2Config>(workload, identity, autoscale, () => {
    if (props.replicas !== undefined) throw new InputError("It has both replicas and autoscale. Keep one.");
    requireInteger("autoscale.min", autoscale.min, 1);
    requireInteger("autoscale.max", autoscale.max, hasToken(autoscale.min) ? 1 : autoscale.min);
    const spec: HorizontalPodAutoscalerV2Spec = {
      scaleTargetRef: { apiVersion: "apps/v1", kind: workload.kind, name: workload.name },
      minReplicas: autoscale.min,
      maxReplicas: autoscale.max,
      metric: metricsOf(autoscale, props),
    };
    return { spec: deepMerge(spec, autoscale.overrides) };
  }).after(workload.resource);
}

function addBudget(workload: Workload, budget: DisruptionBudget): void {
  const identity = companionOf(workload, "PodDisruptionBudget", budget);
  const amount =
    "minAvailable" in budget
      ? { minAvailable: String(budget.minAvailable) }
      : { maxUnavailable: String(budget.maxUnavailable) };
  KubernetesObject.typed<PodDisruptionBudgetV1Config>(workload, identity, budget, () => ({
    spec: { ...amount, selector: { matchLabels: workload.selector } },
  }));
}

/** Adds the autoscaler and the disruption budget that the props call for. */
export function addScaling(workload: Workload, props: Props): void {
  const { autoscale, replicas } = props;
  if (replicas !== "external") checked(workload, () => requireInteger("replicas", replicas, 0));
  if (autoscale ?? replicas === "external") workload.resource.ignoreChanges("spec[0].replicas");
  if (autoscale) addAutoscaler(workload, autoscale, props);
  const budget = props.disruptionBudget ?? (props.defaults !== false && canBeSeveral(props) && { maxUnavailable: 1 });
  if (budget) addBudget(workload, budget);
}
