import type { IConstruct } from "constructs";
import { checked, throwCollectedErrors } from "./errors";
import { perApp } from "./per-app";

/**
 * `compile` may add constructs and rules; `policies` makes network policies of all rules; `render` turns each resource
 * into Terraform; `seal` writes what sums up a stack.
 */
const PHASES = ["compile", "policies", "render", "seal"] as const;
type Phase = (typeof PHASES)[number];
type Step = readonly [IConstruct, () => void];

const queuesOf = perApp((): Record<Phase, Step[]> => ({ compile: [], policies: [], render: [], seal: [] }));

/** Defers work until the program has declared everything. An `InputError` is recorded against `scope`. */
export function beforeSynth(scope: IConstruct, work: () => void, phase: Phase = "compile"): void {
  queuesOf(scope)[phase].push([scope, work]);
}

/** Runs the deferred work of every stack, earliest phase first, and throws their errors together. */
export function settle(scope: IConstruct): void {
  const queues = queuesOf(scope);
  for (;;) {
    const queue = PHASES.map((phase) => queues[phase]).find((steps) => steps.length > 0);
    if (!queue) break;
    for (const [owner, work] of queue.splice(0)) checked(owner, work);
  }
  throwCollectedErrors(scope);
}
