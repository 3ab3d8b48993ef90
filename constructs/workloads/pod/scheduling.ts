import { checkLabels } from "../../cluster/names";
import type { PodOwner } from "../../network/pods";
import { InputError } from "../../terraform/errors";
import { UNREADABLE_TOLERATIONS } from "../../terraform/formats/object-types";
import { unlessEmpty } from "../../terraform/plain-data";
import type { AffinitySpec, PodSpec } from "./provider-types";

export interface Toleration {
  /** @default every taint */
  readonly key?: string;
  /** @default any value */
  readonly value?: string;
  /** @default every effect */
  readonly effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
  /** How long the pod stays after a `NoExecute` taint appears. @default for ever */
  readonly seconds?: number;
}

/** `require` leaves a pod pending where `prefer` would place it anyway. */
export type Strength = "prefer" | "require";

export interface NodeRule {
  /** A node label. */
  readonly key: string;
  /** @default "In", or "Exists" with no values */
  readonly operator?: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";
  /** @default none */
  readonly values?: readonly string[];
  /** @default "require" */
  readonly strength?: Strength;
}

export interface PodRule {
  /** `"self"` is this workload's other pods. */
  readonly pods: PodOwner | "self";
  /** @default "node" */
  readonly within?: "node" | "zone";
  /** @default "prefer" */
  readonly strength?: Strength;
}

export interface Affinity {
  /** Rules on the node's labels. All required ones must hold. @default none */
  readonly nodes?: readonly NodeRule[];
  /** @default none */
  readonly near?: readonly PodRule[];
  /** @default none */
  readonly awayFrom?: readonly PodRule[];
}

export interface SchedulingProps {
  /** Labels that the node must have. @default none */
  readonly nodeSelector?: Readonly<Record<string, string>>;
  /** @default none */
  readonly tolerations?: readonly Toleration[];
  /** @default none */
  readonly affinity?: Affinity;
  /** Keeps the numbers of pods in zones, or on nodes, within one of each other. @default the scheduler's looser preference */
  readonly spread?: { readonly zones?: Strength; readonly nodes?: Strength };
  /** @default none */
  readonly priorityClassName?: string;
  /** @default the node's default runtime */
  readonly runtimeClassName?: string;
}

const TOPOLOGY = { node: "kubernetes.io/hostname", zone: "topology.kubernetes.io/zone" };
const WEIGHT = 100;

type Labels = Readonly<Record<string, string>>;

function nodeAffinityOf(rules: readonly NodeRule[]): AffinitySpec["nodeAffinity"] {
  const terms = (wanted: Strength) =>
    rules
      .filter(({ strength = "require" }) => strength === wanted)
      .map(({ key, operator, values }) => {
        if (values?.length === 0)
          throw new InputError(`affinity.nodes has no values for "${key}". Give some, or leave values out.`);
        return { key, operator: operator ?? (values ? "In" : "Exists"), values: values && [...values] };
      });
  const required = unlessEmpty(terms("require"));
  return {
    requiredDuringSchedulingIgnoredDuringExecution: required && { nodeSelectorTerm: [{ matchExpressions: required }] },
    preferredDuringSchedulingIgnoredDuringExecution: unlessEmpty(
      terms("prefer").map((term) => ({ weight: WEIGHT, preference: { matchExpressions: [term] } })),
    ),
  };
}

function podAffinityOf(rules: readonly PodRule[], selector: Labels): AffinitySpec["podAffinity"] {
  const terms = (wanted: Strength) =>
    rules
      .filter(({ strength = "prefer" }) => strength === wanted)
      .map(({ pods, within = "node" }) => ({
        topologyKey: TOPOLOGY[within],
        labelSelector: [{ matchLabels: pods === "self" ? selector : pods.pods().selection.labels }],
        namespaces: pods === "self" ? undefined : [pods.namespace],
      }));
  return {
    requiredDuringSchedulingIgnoredDuringExecution: unlessEmpty(terms("require")),
    preferredDuringSchedulingIgnoredDuringExecution: unlessEmpty(
      terms("prefer").map((podAffinityTerm) => ({ weight: WEIGHT, podAffinityTerm })),
    ),
  };
}

function affinityOf(affinity: Affinity, selector: Labels): AffinitySpec | undefined {
  const [nodes, near, awayFrom] = [
    unlessEmpty(affinity.nodes),
    unlessEmpty(affinity.near),
    unlessEmpty(affinity.awayFrom),
  ];
  return (
    (nodes ?? near ?? awayFrom) && {
      nodeAffinity: nodes && nodeAffinityOf(nodes),
      podAffinity: near && podAffinityOf(near, selector),
      podAntiAffinity: awayFrom && podAffinityOf(awayFrom, selector),
    }
  );
}

/** In Kubernetes' own spelling. */
export function tolerationOf({ key, value, effect, seconds }: Toleration) {
  return { key, operator: value === undefined ? "Exists" : "Equal", value, effect, tolerationSeconds: seconds };
}

export function schedulingOf(props: SchedulingProps, selector: Labels): PodSpec {
  const { nodeSelector, tolerations, affinity, spread, priorityClassName, runtimeClassName } = props;
  checkLabels("nodeSelector", nodeSelector);
  const unreadable = tolerations?.find(({ key = "" }) => UNREADABLE_TOLERATIONS.test(key));
  if (unreadable) {
    throw new InputError(
      `The provider never reads a toleration of "${unreadable.key}" back, so every plan would show a change. ` +
        "Leave its key out, to tolerate every taint of that effect. A DaemonSet's pods get this one by themselves.",
    );
  }
  const constraint = (topologyKey: string, strength: Strength | undefined) => {
    const whenUnsatisfiable = strength === "require" ? "DoNotSchedule" : "ScheduleAnyway";
    return strength ? [{ maxSkew: 1, topologyKey, whenUnsatisfiable, labelSelector: [{ matchLabels: selector }] }] : [];
  };
  return {
    nodeSelector: unlessEmpty(nodeSelector),
    toleration: tolerations?.map((each) => ({ ...tolerationOf(each), tolerationSeconds: each.seconds?.toString() })),
    affinity: affinity && affinityOf(affinity, selector),
    topologySpreadConstraint: unlessEmpty([
      ...constraint(TOPOLOGY.zone, spread?.zones),
      ...constraint(TOPOLOGY.node, spread?.nodes),
    ]),
    priorityClassName,
    runtimeClassName,
  };
}
