import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { machine, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ClusterClient } from "../control-plane";
import { debianPackages, hasApt } from "../debian";
import { needs, type Requirement } from "../needs";
import { output } from "../run";
import { REPOSITORY } from "../scratch";
import { writeBusybox, writeNodeJs } from "./root-filesystems";
import * as settings from "./settings";

export { NODE_ADDRESS, NODE_NAME, PRIVATE_REGISTRY, REGISTRY, STORAGE_CLASS } from "./settings";

/** On every node: a shell and the usual tools. It runs as user 1000, and sleeps unless given a command. */
export const BUSYBOX_IMAGE = `${settings.REGISTRY}/busybox:1`;

const PACKAGES = [
  "containerd",
  "runc",
  "containernetworking-plugins",
  "docker-registry",
  "busybox-static",
  "nftables",
  "iptables",
  "iproute2",
];
const ARCHITECTURE = process.arch === "arm64" ? "arm64" : "amd64";
const SLEEP = ["/bin/sh", "-c", "trap exit TERM; sleep 1000000 & wait"];

export interface ImageSettings {
  readonly entrypoint?: readonly string[];
  readonly command?: readonly string[];
  readonly user?: string;
}

/** Why this machine cannot run a node, if it cannot: `describeWith([whyNoNode()], …)`. */
export function whyNoNode(): Requirement {
  return (
    needs.linux() ??
    needs.root() ??
    needs.that(hasApt(), "no apt-get to fetch containerd with") ??
    needs.controlPlane() ??
    needs.programs("kubelet", "kubeadm", "kube-proxy", "coredns", "crane")
  );
}

/**
 * A one-node Kubernetes cluster that runs pods, with Services, DNS, a registry, a registry that wants a password, and
 * a default WaitForFirstConsumer storage class. Network policies are stored but not enforced.
 *
 * It has a network of its own with no way out, so any number can run at once, and whatever talks to it must be started
 * through {@link TestNode.prefix}. It goes away with the process that started it, however that ends.
 */
export class TestNode {
  /** Put this before a command to run it in the node's network. Files and processes stay the machine's. */
  readonly prefix: readonly string[];
  readonly kubeconfig: string;
  /** The same kubectl helpers that a control plane has. */
  readonly client: ClusterClient;

  private constructor(
    /** Holds `logs/<program>.log`. */
    readonly folder: string,
    /** The process that holds the node's namespaces. */
    readonly pid: number,
    private readonly supervisor: ChildProcess,
    private readonly busybox: string,
  ) {
    this.prefix = ["nsenter", `--net=/proc/${pid}/ns/net`, "--"];
    this.kubeconfig = join(folder, "kubeconfig");
    this.client = new ClusterClient(this.kubeconfig, settings.NODE_NAME, this.prefix);
  }

  static async start(): Promise<TestNode> {
    const debian = await debianPackages(PACKAGES);
    const folder = mkdtempSync(join(tmpdir(), "keelson-node-"));
    settings.writeSettings(folder, debian.root);
    const { NODE_NAME, NODE_ADDRESS, POD_RANGE, SERVICE_RANGE } = settings;
    const xtables = join(debian.root, `usr/lib/${machine()}-linux-gnu/xtables`);
    // Detached, so that a signal to the tests' process group leaves it alive to clean up.
    const supervisor = spawn("bash", [join(REPOSITORY, "__tests__", "support", "node", "supervise.sh"), folder], {
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
      env: {
        ...debian.env,
        PATH: [join(folder, "bin"), debian.env.PATH].join(delimiter),
        HOME: folder,
        XTABLES_LIBDIR: xtables,
        NODE_NAME,
        NODE_ADDRESS,
        POD_RANGE,
        SERVICE_RANGE,
      },
    });
    const [pid] = await once(supervisor.stdout, "data");
    const node = new TestNode(folder, Number(String(pid)), supervisor, join(debian.root, "bin/busybox"));
    try {
      await node.becomeReady();
      return node;
    } catch (error) {
      const logs = node.logTails();
      await node.stop();
      throw new Error(`The test node did not start: ${String(error)}\n${logs}`, { cause: error });
    }
  }

  /** The `cluster` of a `KubernetesStack` that deploys to this node. */
  get cluster() {
    return {
      ...this.client.cluster,
      registry: { server: settings.REGISTRY },
      architecture: ARCHITECTURE,
    } as const;
  }

  /** Runs a command in the node's network and returns its standard output. A failure throws. */
  run(command: readonly string[], input?: string): Promise<string> {
    return output([...this.prefix, ...command], { input, env: { KUBECONFIG: this.kubeconfig } });
  }

  kubectl(...args: string[]): Promise<string> {
    return this.client.kubectl(args);
  }

  /** Pushes a root filesystem, a folder or a tar file, as `<REGISTRY>/<nameAndTag>`, and returns that reference. */
  async pushImage(nameAndTag: string, rootFilesystem: string, image: ImageSettings = {}): Promise<string> {
    const reference = `${settings.REGISTRY}/${nameAndTag}`;
    let layer = rootFilesystem;
    if (!/\.(tar|tgz|tar\.gz)$/.test(layer)) {
      layer = join(this.scratch(), "layer.tar");
      await this.run(["tar", "--create", "--file", layer, "--directory", rootFilesystem, "."]);
    }
    await this.run(["crane", "append", "--new_layer", layer, "--new_tag", reference]);
    const flags = [
      `--set-platform=linux/${ARCHITECTURE}`,
      "--env=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
      ...(image.entrypoint ?? []).map((word) => `--entrypoint=${csv(word)}`),
      ...(image.command ?? []).map((word) => `--cmd=${csv(word)}`),
      ...(image.user ? [`--user=${image.user}`] : []),
    ];
    await this.run(["crane", "mutate", reference, "--tag", reference, ...flags]);
    return reference;
  }

  /** Pushes an image with `node` on its path, as a base for `main` programs. */
  pushNodeJsImage(): Promise<string> {
    const root = this.scratch();
    writeBusybox(root, this.busybox);
    writeNodeJs(root);
    return this.pushImage("node:1", root, { command: ["node"] });
  }

  /** Returns once no process, mount, cgroup or file of the node is left. */
  async stop(): Promise<void> {
    if (this.supervisor.exitCode !== null || this.supervisor.signalCode !== null) return;
    this.supervisor.stdin?.end();
    await once(this.supervisor, "exit");
  }

  private async becomeReady(): Promise<void> {
    await this.until(async () => existsSync(join(this.folder, "booted")));
    const root = this.scratch();
    writeBusybox(root, this.busybox);
    await this.pushImage("busybox:1", root, { command: SLEEP, user: "1000" });
    await this.run(["crane", "copy", BUSYBOX_IMAGE, settings.PAUSE_IMAGE]);
    // The node loses its last taint when it is ready and the controllers run.
    const state = "jsonpath={.items[*].metadata.name}{.items[*].spec.taints}";
    await this.until(async () => (await this.kubectl("get", "nodes", "--output", state)) === settings.NODE_NAME);
  }

  private async until(done: () => Promise<boolean>): Promise<void> {
    const deadline = Date.now() + 240_000;
    while (!(await done())) {
      if (existsSync(join(this.folder, "ended")) || !existsSync(`/proc/${this.pid}`)) throw new Error("it ended");
      if (Date.now() > deadline) throw new Error("it took too long");
      await sleep(500);
    }
  }

  private scratch(): string {
    return mkdtempSync(join(this.folder, "scratch-"));
  }

  private logTails(): string {
    const logs = join(this.folder, "logs");
    const tail = (name: string) => readFileSync(join(logs, name), "utf8").split("\n").slice(-8).join("\n");
    return readdirSync(logs)
      .map((name) => `--- ${name}\n${tail(name)}`)
      .join("\n");
  }
}

/** crane splits a list flag's value as CSV. */
function csv(word: string): string {
  return `"${word.replaceAll('"', '""')}"`;
}
