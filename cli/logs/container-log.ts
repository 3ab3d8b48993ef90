import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { atExit } from "../shared/cleanup";
import type { Kubectl } from "../shared/kubectl";

/** The kubelet writes times in UTC with nine decimals, so they sort as text. */
const STAMPED = /^(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)) /;

export interface LogSource {
  readonly kubectl: Kubectl;
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  /** Goes before each line. */
  readonly prefix: string;
  readonly timestamps: boolean;
}

/** One container's log. It can be read again after a restart or a lost connection, and no line is shown twice. */
export class ContainerLog {
  private latest = "";

  constructor(private readonly source: LogSource) {}

  /** Copies lines to standard output. `start` says where to begin the first time. Returns kubectl's error, if any. */
  async read(start: readonly string[], flags: readonly string[]): Promise<string | undefined> {
    const { kubectl, namespace, pod, container, prefix, timestamps } = this.source;
    const shown = this.latest;
    const from = shown ? [`--since-time=${shown}`] : start;
    const args = ["logs", `--namespace=${namespace}`, `--container=${container}`, "--timestamps", ...from, ...flags];
    const child = spawn("kubectl", [...kubectl.args, ...args, pod], {
      env: kubectl.env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const stop = atExit(() => void child.kill("SIGKILL"));
    const ended = Promise.all([once(child, "close"), text(child.stderr)]);

    for await (const lines of linesOf(child.stdout)) {
      let output = "";
      for (const line of lines) {
        const [stamp = "", time] = STAMPED.exec(line) ?? [];
        // --since-time is cut to whole seconds, so it repeats some lines.
        if (time !== undefined && time <= shown) continue;
        if (time !== undefined && time > this.latest) this.latest = time;
        output += `${prefix}${timestamps ? line : line.slice(stamp.length)}\n`;
      }
      // Waiting for a slow reader keeps a large log out of memory.
      await new Promise((resolve) => process.stdout.write(output, "latin1", resolve));
    }
    const [[status], stderr] = await ended;
    stop();
    return status === 0 ? undefined : stderr.trim() || "kubectl logs was stopped.";
  }
}

/** Whole lines, so that pods do not interrupt each other. Latin-1 keeps every byte, whatever the log's encoding. */
async function* linesOf(stream: Readable): AsyncGenerator<string[]> {
  let rest = "";
  for await (const chunk of stream.setEncoding("latin1") as AsyncIterable<string>) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (lines.length > 0) yield lines;
  }
  if (rest) yield [rest];
}
