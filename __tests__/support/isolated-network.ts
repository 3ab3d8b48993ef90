import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type Server, connect, createServer } from "node:net";
import { basename, join } from "node:path";
import { pipeline } from "node:stream";
import { scratchDirectory } from "./scratch";

// Without root, a user namespace grants the right to make a network namespace.
const ROOTLESS = process.getuid?.() !== 0;
const UNSHARE = [...(ROOTLESS ? ["--user", "--map-root-user"] : []), "--net"];
const LOOPBACK_UP = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up';

/** Holds the namespace open, and relays its ports to Unix sockets, which pass between namespaces as files. */
const RELAY = `
const { connect, createServer } = require("node:net");
const { pipeline } = require("node:stream");
process.on("disconnect", () => process.exit());
process.on("message", ({ port, path }) =>
  createServer({ allowHalfOpen: true, noDelay: true }, (client) =>
    pipeline(client, connect({ path, allowHalfOpen: true }), client, () => {}),
  ).listen(port, "127.0.0.1", () => process.send("listening")),
);
process.send("ready");
`;

/** Why this machine cannot make an {@link IsolatedNetwork}, or `undefined` if it can. */
export function whyNoIsolation(): string | undefined {
  const probe = spawnSync("unshare", [...UNSHARE, "sh", "-c", LOOPBACK_UP], { encoding: "utf8" });
  if (probe.status === 0) return undefined;
  return `needs Linux network namespaces, unshare and ip (${probe.error?.message ?? probe.stderr.trim()})`;
}

/**
 * A network namespace that has only loopback, so that a cloud provider under test can contact nothing but the
 * stand-ins that the test admits. Those may run in the test's own process, which must then not block on a command.
 */
export class IsolatedNetwork {
  private readonly directory = scratchDirectory("net");
  private readonly relays = new Map<number, Server>();
  private admissions: Promise<unknown> = Promise.resolve();

  private constructor(private readonly holder: ChildProcess) {}

  static async start(): Promise<IsolatedNetwork> {
    const script = `${LOOPBACK_UP} && exec "$0" -e "$1"`;
    const holder = spawn("unshare", [...UNSHARE, "sh", "-c", script, process.execPath, RELAY], {
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    await reply(holder);
    return new IsolatedNetwork(holder);
  }

  /** Makes a server on the test's own 127.0.0.1 reachable inside, at the same address and port. */
  async admit(port: number): Promise<void> {
    if (!this.relays.has(port)) {
      const path = join(this.directory, `${port}.sock`);
      const relay = createServer({ allowHalfOpen: true }, (client) => {
        const server = connect({ host: "127.0.0.1", port, allowHalfOpen: true, noDelay: true });
        // Either side may hang up at any time, and the other then sees the same.
        pipeline(client, server, client, () => {});
      });
      this.relays.set(port, relay.listen(path));
      this.admissions = this.admissions.then(() => {
        this.holder.send({ port, path });
        return reply(this.holder);
      });
    }
    await this.admissions;
  }

  /** The program and arguments that run a command inside: `execa(...network.command("terraform", ["plan"]))`. */
  command(file: string, args: readonly string[] = []): [string, string[]] {
    const user = ROOTLESS ? ["--user", "--preserve-credentials"] : [];
    return ["nsenter", ["--target", String(this.holder.pid), ...user, "--net", "--", file, ...args]];
  }

  /** The path of an executable that runs `file` inside. It suits `TERRAFORM_BINARY_NAME`. */
  wrap(file: string): string {
    const words = this.command(file).flat();
    const quoted = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
    const path = join(this.directory, basename(file));
    writeFileSync(path, `#!/bin/sh\nexec ${quoted.join(" ")} "$@"\n`, { mode: 0o755 });
    return path;
  }

  async stop(): Promise<void> {
    for (const relay of this.relays.values()) relay.close();
    if (this.holder.exitCode === null && this.holder.signalCode === null) {
      this.holder.kill();
      await once(this.holder, "exit");
    }
  }
}

function reply(holder: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    const ended = () => reject(new Error("The isolated network's relay ended. Its reason is on standard error."));
    holder.once("error", reject).once("exit", ended);
    holder.once("message", () => {
      holder.off("error", reject).off("exit", ended);
      resolve();
    });
  });
}
