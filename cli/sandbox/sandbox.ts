import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import getPort from "get-port";
import { onExit } from "signal-exit";
import { messageOf, UserError } from "../shared/errors";
import { exclusively } from "../shared/lock";
import { Credentials, SANDBOX_CONTEXT, writePrivateFile } from "./credentials";
import { Daemon } from "./daemon";

export const SANDBOX_PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager"] as const;

const LOOPBACK = "127.0.0.1";
const START_TIMEOUT_SECONDS = 180;
const PORT_ATTEMPTS = 3;
/** Marks a folder as a sandbox's own, so that no other folder is ever changed or deleted. */
const MARKER = "keelson-sandbox";
// Sockets in the owner-only folder, because any local user can reach a port. etcd wants their names to look like
// host:port, and takes them relative to its working directory, which also keeps them under the limit on socket paths.
const ETCD_SOCKETS = { client: "etcd-client:0", peer: "etcd-peer:0" };
const ETCD_CLIENT_URL = `unix://${ETCD_SOCKETS.client}`;
const ETCD_PEER_URL = `unix://${ETCD_SOCKETS.peer}`;

export interface Sandbox {
  readonly kubeconfig: string;
  readonly context: string;
  readonly endpoint: string;
  /** PEM. */
  readonly caBundle: string;
  /** The administrator's bearer token. */
  readonly token: string;
  /** False if it was running already. */
  readonly started: boolean;
}

export interface SandboxOptions {
  /** Its PATH must hold {@link SANDBOX_PROGRAMS}. */
  readonly env: NodeJS.ProcessEnv;
  readonly apiServerArguments?: readonly string[];
  /** Called when there is something to wait for. */
  readonly onStart?: () => void;
}

class ControlPlane {
  private readonly credentials: Credentials;
  private readonly etcd: Daemon;
  private readonly apiServer: Daemon;
  private readonly controllers: Daemon;
  private readonly portFile: string;

  constructor(private readonly directory: string) {
    this.credentials = new Credentials(directory);
    this.etcd = new Daemon("etcd", directory);
    this.apiServer = new Daemon("kube-apiserver", directory);
    this.controllers = new Daemon("kube-controller-manager", directory);
    this.portFile = join(directory, "port");
  }

  /** In the order of stopping: an API server that has lost etcd is slow to end. */
  private get daemons(): Daemon[] {
    return [this.controllers, this.apiServer, this.etcd];
  }

  private get port(): number | undefined {
    return existsSync(this.portFile) ? Number(readFileSync(this.portFile, "utf8")) || undefined : undefined;
  }

  private get endpoint(): string {
    return `https://${LOOPBACK}:${this.port}`;
  }

  async up(options: SandboxOptions): Promise<Sandbox> {
    const started = !(await this.isHealthy());
    if (started) {
      options.onStart?.();
      await this.restart(options);
    }
    const { endpoint, credentials } = this;
    const { kubeconfig, caBundle, token } = credentials;
    if (!existsSync(kubeconfig)) credentials.writeKubeconfig(endpoint);
    return { kubeconfig, context: SANDBOX_CONTEXT, endpoint, caBundle, token, started };
  }

  async stop(): Promise<boolean> {
    let stopped = false;
    for (const daemon of this.daemons) stopped = (await daemon.stop()) || stopped;
    return stopped;
  }

  kill(): void {
    for (const daemon of this.daemons) daemon.signal("SIGKILL");
  }

  /** A busy server may miss one check, and a restart would break whatever keeps it busy. */
  private async isHealthy(): Promise<boolean> {
    for (let attempt = 0; attempt < 5 && this.daemons.every(({ pid }) => pid !== undefined); attempt++) {
      if (await this.answers("/readyz")) return true;
      await sleep(1000);
    }
    return false;
  }

  private async restart(options: SandboxOptions): Promise<void> {
    // Survivors of a crash may be stuck waiting for the process that died. etcd's log makes a kill safe.
    this.kill();
    await this.stop();
    const forget = onExit(() => this.kill());
    try {
      this.credentials.prepare();
      await this.startEtcd(options);
      await this.startApiServer(options);
      this.credentials.writeKubeconfig(this.endpoint);
      await this.startControllers(options);
    } catch (error) {
      this.kill();
      await this.stop();
      throw error;
    } finally {
      forget();
    }
  }

  private startEtcd({ env }: SandboxOptions): Promise<void> {
    // A killed etcd leaves its sockets behind, and the next one cannot bind over them.
    for (const socket of Object.values(ETCD_SOCKETS)) rmSync(join(this.directory, socket), { force: true });
    // etcd refuses to start when a variable of its own repeats a flag.
    const withoutSettings = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("ETCD_")));
    return this.etcd.start(
      [
        `--data-dir=${join(this.directory, "etcd")}`,
        `--listen-client-urls=${ETCD_CLIENT_URL}`,
        `--advertise-client-urls=${ETCD_CLIENT_URL}`,
        `--listen-peer-urls=${ETCD_PEER_URL}`,
        `--initial-advertise-peer-urls=${ETCD_PEER_URL}`,
        `--initial-cluster=default=${ETCD_PEER_URL}`,
        "--enable-grpc-gateway=false",
        // A lone member waits out one election before it serves.
        "--heartbeat-interval=50",
        "--election-timeout=250",
      ],
      { ...withoutSettings, ...(process.arch === "arm64" && { ETCD_UNSUPPORTED_ARCH: "arm64" }) },
    );
  }

  private async startApiServer(options: SandboxOptions, attempt = 1): Promise<void> {
    const { certificateDirectory, serviceAccountKey, tokenFile } = this.credentials;
    writePrivateFile(this.portFile, String(await getPort({ host: LOOPBACK, port: this.port })));
    await this.apiServer.start(
      [
        `--etcd-servers=${ETCD_CLIENT_URL}`,
        `--bind-address=${LOOPBACK}`,
        `--advertise-address=${LOOPBACK}`,
        `--secure-port=${this.port}`,
        // The reconciler rejects a loopback address.
        "--endpoint-reconciler-type=none",
        `--cert-dir=${certificateDirectory}`,
        `--token-auth-file=${tokenFile}`,
        "--anonymous-auth=false",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
        `--service-account-key-file=${serviceAccountKey}`,
        `--service-account-signing-key-file=${serviceAccountKey}`,
        "--service-cluster-ip-range=10.96.0.0/16",
        "--allow-privileged=true",
        "--profiling=false",
        "--shutdown-watch-termination-grace-period=1s",
        ...(options.apiServerArguments ?? []),
      ],
      options.env,
    );
    try {
      await this.waitFor("/readyz", this.apiServer, [this.etcd]);
    } catch (error) {
      // Another program can take the port between our look and the server's bind.
      if (attempt === PORT_ATTEMPTS || !this.apiServer.log.includes("address already in use")) throw error;
      await this.startApiServer(options, attempt + 1);
    }
  }

  private async startControllers({ env }: SandboxOptions): Promise<void> {
    const { kubeconfig, certificate, serviceAccountKey } = this.credentials;
    await this.controllers.start(
      [
        `--kubeconfig=${kubeconfig}`,
        `--root-ca-file=${certificate}`,
        `--service-account-private-key-file=${serviceAccountKey}`,
        `--flex-volume-plugin-dir=${join(this.directory, "volume-plugins")}`,
        "--secure-port=0",
        "--leader-elect=false",
        "--kube-api-qps=200",
        "--kube-api-burst=400",
      ],
      env,
    );
    await this.waitFor("/api/v1/namespaces/default/serviceaccounts/default", this.controllers, this.daemons);
  }

  private async waitFor(path: string, awaited: Daemon, needed: readonly Daemon[]): Promise<void> {
    const deadline = Date.now() + START_TIMEOUT_SECONDS * 1000;
    do {
      await sleep(100);
      const dead = [...needed, awaited].find(({ pid }) => pid === undefined);
      if (dead) throw dead.failure("stopped while the sandbox was starting");
      if (Date.now() > deadline) throw awaited.failure(`was not ready after ${START_TIMEOUT_SECONDS} seconds`);
    } while (!(await this.answers(path)));
  }

  private answers(path: string): Promise<boolean> {
    return new Promise<boolean>((resolve, reject) => {
      const { caBundle, token } = this.credentials;
      const headers = { authorization: `Bearer ${token}` };
      const request = get(this.endpoint + path, { ca: caBundle, headers, agent: false, timeout: 5000 }, (response) =>
        resolve(response.resume().statusCode === 200),
      );
      request.on("timeout", () => request.destroy()).on("error", reject);
    }).catch(() => false);
  }
}

const isSandbox = (directory: string) => existsSync(join(directory, MARKER));

function claim(directory: string): string {
  try {
    mkdirSync(directory, { recursive: true });
    if (readdirSync(directory).length > 0 && !isSandbox(directory)) {
      throw new Error("it holds other files");
    }
    chmodSync(directory, 0o700);
    mkdirSync(join(directory, MARKER), { recursive: true, mode: 0o700 });
    return realpathSync(directory);
  } catch (error) {
    throw new UserError(`Cannot keep a sandbox in ${directory}: ${messageOf(error)}. Give --dir a new folder.`);
  }
}

/** Starts the control plane that lives in `directory`, or finds it running. */
export async function startSandbox(directory: string, options: SandboxOptions): Promise<Sandbox> {
  const home = claim(directory);
  return exclusively(join(home, MARKER), () => {
    writePrivateFile(join(home, ".gitignore"), "*\n");
    return new ControlPlane(home).up(options);
  });
}

export async function stopSandbox(
  directory: string,
  { deleteData = false }: { deleteData?: boolean } = {},
): Promise<{ existed: boolean; stopped: boolean }> {
  if (!isSandbox(directory)) return { existed: false, stopped: false };
  const home = realpathSync(directory);
  const stopped = await exclusively(join(home, MARKER), () => new ControlPlane(home).stop());
  if (deleteData) rmSync(home, { recursive: true, force: true });
  return { existed: true, stopped };
}

/** Ends the processes at once, for exit handlers, which cannot wait. */
export function killSandbox(directory: string): void {
  if (isSandbox(directory)) new ControlPlane(realpathSync(directory)).kill();
}
