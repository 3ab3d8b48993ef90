import { spawn } from "node:child_process";
import { once } from "node:events";
import { atExit } from "../shared/cleanup";
import { ExitStatus, UserError } from "../shared/errors";
import { withApi } from "../shared/kubernetes-api";
import type { TargetOptions } from "../shared/workloads/options";
import { checkContainer, describePod, podsOf, type Pod, statusOf } from "../shared/workloads/pods";
import { findWorkload, locateWorkload } from "../shared/workloads/workload";

export interface ShellOptions extends TargetOptions {
  readonly shell?: string;
}

const BEST_SHELL = ["sh", "-c", "command -v bash >/dev/null && exec bash || exec sh"];

/** Returns the exit status of what ran. */
export async function openShell(name: string, command: readonly string[], options: ShellOptions): Promise<number> {
  if (options.shell !== undefined && command.length > 0) {
    throw new UserError(`Give --shell or a command, not both. For both: -- ${options.shell} -c "…"`);
  }
  const target = await locateWorkload(name, options);
  const { pod, container } = await withApi(target.kubectl, async (api) => {
    const workload = await findWorkload(api, target);
    return choose(await podsOf(api, workload, options.pod), name, options.container);
  });
  process.stderr.write(`${target.cluster}: ${target.namespace}/${pod.metadata.name}, container ${container}\n`);

  const program = command.length > 0 ? command : options.shell === undefined ? BEST_SHELL : [options.shell];
  // A terminal would mix standard error into piped output and change its line endings.
  const terminal = process.stdin.isTTY && process.stdout.isTTY ? ["--tty"] : [];
  const exec = ["exec", "--stdin", ...terminal, `--namespace=${target.namespace}`, `--container=${container}`];
  const child = spawn("kubectl", [...target.kubectl.args, ...exec, pod.metadata.name, "--", ...program], {
    env: target.kubectl.env,
    stdio: "inherit",
  });
  // SIGTERM, so that kubectl can put the terminal back as it was.
  atExit(() => void child.kill("SIGTERM"));
  const [status] = (await once(child, "exit")) as [number | null];
  return status ?? ExitStatus.error;
}

/** Of the pods in which the container runs, the newest ready one that is not being deleted. */
function choose(pods: readonly Pod[], workload: string, wanted: string | undefined) {
  if (wanted !== undefined) checkContainer(pods, wanted);
  const [best] = pods
    .map((pod) => {
      const container =
        wanted ?? pod.metadata.annotations?.["kubectl.kubernetes.io/default-container"] ?? pod.spec.containers[0].name;
      const status = statusOf(pod, container);
      return { pod, container, status, rank: (pod.metadata.deletionTimestamp ? 2 : 0) + (status?.ready ? 0 : 1) };
    })
    .filter(({ status }) => status?.state?.running)
    .toSorted((a, b) => a.rank - b.rank);
  if (best) return best;
  if (pods.length === 0) throw new UserError(`${workload} has no pods. It may be scaled to zero, or not have run yet.`);
  const states = pods.slice(0, 10).map((pod) => `  ${describePod(pod)}`);
  throw new UserError([`No pod of ${workload} runs that container now. Try keelson logs.`, ...states].join("\n"));
}
