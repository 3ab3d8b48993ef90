import { setTimeout as sleep } from "node:timers/promises";
import { ExitStatus, UserError } from "../shared/errors";
import { type KubernetesApi, type LiveObject, withApi } from "../shared/kubernetes-api";
import type { TargetOptions } from "../shared/workloads/options";
import {
  checkContainer,
  type ContainerStatus,
  describePod,
  type Pod,
  podsOf,
  statusesOf,
} from "../shared/workloads/pods";
import { findWorkload, locateWorkload, type Target } from "../shared/workloads/workload";
import { ContainerLog } from "./container-log";

export interface LogsOptions extends TargetOptions {
  readonly follow: boolean;
  readonly tail?: string;
  readonly since?: string;
  readonly previous?: boolean;
  readonly timestamps?: boolean;
}

/** Each followed container costs a kubectl process. */
const MOST_FOLLOWED = 100;
const POLL_MILLISECONDS = 2000;

interface Started {
  readonly pod: Pod;
  readonly status: ContainerStatus;
}

interface Followed {
  readonly log: ContainerLog;
  reading: boolean;
  /** The run of the container that has ended and was read to its end. */
  completed?: string;
  error?: string;
}

const note = (text: string): void => void process.stderr.write(`${text}\n`);

/** Returns the exit status. */
export async function showLogs(name: string, options: LogsOptions): Promise<number> {
  // The reader has had enough, as `head` does.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
  const target = await locateWorkload(name, options);
  return withApi(target.kubectl, async (api) => {
    const workload = await findWorkload(api, target);
    const pods = await podsOf(api, workload, options.pod);
    if (options.container !== undefined) checkContainer(pods, options.container);
    const logs = new WorkloadLogs(api, target, options);
    return options.follow && !options.previous ? logs.follow(workload, pods) : logs.print(pods);
  });
}

class WorkloadLogs {
  constructor(
    private readonly api: KubernetesApi,
    private readonly target: Target,
    private readonly options: LogsOptions,
  ) {}

  async print(pods: readonly Pod[]): Promise<number> {
    const { previous } = this.options;
    const containers = this.started(pods).filter(({ status }) => !previous || status.lastState?.terminated);
    if (containers.length === 0) {
      const what = `No container of ${this.target.name} has ${previous ? "restarted" : "started"}.`;
      throw new UserError([what, ...pods.slice(0, 10).map((pod) => `  ${describePod(pod)}`)].join("\n"));
    }
    let exitStatus: number = ExitStatus.ok;
    for (const container of containers) {
      const error = await this.open(container).read(this.start("all"), previous ? ["--previous"] : []);
      if (error === undefined) continue;
      note(error);
      exitStatus = ExitStatus.error;
    }
    return exitStatus;
  }

  /** Picks up new pods and restarted containers. It ends only when a Job or the chosen pod has. */
  async follow(first: LiveObject, pods: readonly Pod[]): Promise<number> {
    const followed = new Map<string, Followed>();
    const earlier = new Set(this.started(pods).map(keyOf));
    note(`${this.target.cluster}: following ${first.kind} ${this.target.namespace}/${this.target.name}`);
    if (earlier.size === 0)
      note(["Waiting for a container to start.", ...pods.slice(0, 10).map(describePod)].join("\n  "));

    for (let workload = first, warned = false; ;) {
      const containers = this.started(pods);
      const present = new Set(containers.map(keyOf));
      for (const [key, { reading }] of followed) if (!reading && !present.has(key)) followed.delete(key);
      let free = MOST_FOLLOWED - [...followed.values()].filter(({ reading }) => reading).length;
      for (const container of containers) {
        const key = keyOf(container);
        const entry = followed.get(key) ?? { log: this.open(container), reading: false };
        followed.set(key, entry);
        if (entry.reading || entry.completed === container.status.containerID) continue;
        // Those that must wait get their turn when others end.
        if (free-- <= 0) continue;
        void this.read(entry, container, earlier.has(key) ? this.start("100") : []);
      }
      if (free < 0 && !warned) note(`Only ${MOST_FOLLOWED} containers are followed at once. Use --pod or --container.`);
      warned ||= free < 0;
      const idle = [...followed.values()].every(({ reading }) => !reading);
      if (idle && this.hasEnded(workload, pods)) {
        return [...followed.values()].some(({ error }) => error) ? ExitStatus.error : ExitStatus.ok;
      }
      await sleep(POLL_MILLISECONDS);
      // A Job that is run again is a new object, with a new selector.
      if (workload.kind === "Job") workload = await findWorkload(this.api, this.target).catch(() => workload);
      const only = this.options.pod;
      const all = await podsOf(this.api, workload);
      pods = all.filter((pod) => (only ?? pod.metadata.name) === pod.metadata.name);
    }
  }

  private async read(entry: Followed, { pod, status }: Started, start: readonly string[]): Promise<void> {
    entry.reading = true;
    const error = await entry.log.read(start, ["--follow"]);
    // A pod that is being deleted can lose its log at any moment.
    if (error && error !== entry.error && !pod.metadata.deletionTimestamp && !/NotFound/.test(error)) note(error);
    entry.error = error;
    if (!status.state?.running) entry.completed = status.containerID;
    entry.reading = false;
  }

  private hasEnded(workload: LiveObject, pods: readonly Pod[]): boolean {
    if (this.options.pod !== undefined) return pods.every(({ status }) => /Succeeded|Failed/.test(status.phase ?? ""));
    const { conditions = [] } = workload["status"] as { conditions?: { type: string; status: string }[] };
    const done = conditions.some(({ type, status }) => /^(Complete|Failed)$/.test(type) && status === "True");
    return workload.kind === "Job" && done;
  }

  /** The containers that have a log, oldest pod first. */
  private started(pods: readonly Pod[]): Started[] {
    return pods.toReversed().flatMap((pod) =>
      statusesOf(pod)
        .filter(({ name, containerID }) => containerID && (this.options.container ?? name) === name)
        .map((status) => ({ pod, status })),
    );
  }

  private start(defaultTail: string): string[] {
    const { since, tail = since === undefined ? defaultTail : "all" } = this.options;
    return [`--tail=${tail === "all" ? -1 : tail}`, ...(since === undefined ? [] : [`--since=${since}`])];
  }

  private open({ pod, status }: Started): ContainerLog {
    const { options, target } = this;
    const label = [
      ...(options.pod === undefined ? [pod.metadata.name] : []),
      ...(options.container === undefined && statusesOf(pod).length > 1 ? [status.name] : []),
    ];
    return new ContainerLog({
      kubectl: target.kubectl,
      namespace: target.namespace,
      pod: pod.metadata.name,
      container: status.name,
      prefix: label.length > 0 ? `[${label.join("/")}] ` : "",
      timestamps: options.timestamps ?? false,
    });
  }
}

function keyOf({ pod, status }: Started): string {
  return `${pod.metadata.uid}/${status.name}`;
}
