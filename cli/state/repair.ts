import { ExitStatus } from "../shared/errors";
import type { Kubectl } from "../shared/kubectl";
import type { KubernetesApi } from "../shared/kubernetes-api";
import type { ProjectStack } from "../shared/project";
import { addressOf, type StoredState } from "./stored-state";

/** What a deploy has left behind. */
export interface Scene {
  readonly stack: ProjectStack;
  readonly state: StoredState;
  readonly api: KubernetesApi;
  readonly kubectl: Kubectl;
  /** By address, the other stack of the cluster whose state has it. */
  readonly holders: ReadonlyMap<string, string>;
}

/** One step of a recovery. With neither `edit` nor `run`, its text says what the user must do. */
export interface Repair {
  readonly text: string;
  /** Changes the pulled state, which is pushed afterwards. */
  readonly edit?: () => void | Promise<void>;
  /** Runs after that push. */
  readonly run?: () => Promise<unknown>;
}

/** Whether the next deploy imports the address by itself. */
export function awaitsAdoption({ stack, state }: Scene, address: string): boolean {
  const imports = (stack.config["import"] ?? []) as readonly { readonly to: string }[];
  return imports.some(({ to }) => to === address) && !state.resources.some((entry) => addressOf(entry) === address);
}

/** The advice for an address that is missing from this stack's state because another stack has it. */
export function heldElsewhere({ stack, holders }: Scene, address: string): Repair | undefined {
  const holder = holders.get(address);
  if (holder === undefined) return undefined;
  return { text: `${address} is in the state of ${holder}. Run: keelson state move ${holder} ${stack.name}` };
}

export interface RepairFlags {
  readonly write?: boolean;
  readonly skipSynth?: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Lets `work` finish whatever signal arrives: a Terraform that is killed while it writes leaves its lock behind. */
export async function uninterrupted(work: () => Promise<unknown>): Promise<void> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
    process.stderr.write("Finishing the write to state first.\n");
  };
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    await work();
  } finally {
    for (const signal of SIGNALS) process.off(signal, hold);
    if (received) process.kill(process.pid, received);
  }
}

export function printList(heading: string, lines: readonly string[]): void {
  process.stdout.write([heading, ...lines.map((line) => `  ${line}`), ""].join("\n"));
}

/** Says what comes next, and gives the exit status. */
export function conclude({ write }: RepairFlags, next: string): number {
  process.stdout.write(write ? `Done. ${next}\n` : "Nothing was changed. To do this, run again with --write.\n");
  return write ? ExitStatus.ok : ExitStatus.findings;
}
