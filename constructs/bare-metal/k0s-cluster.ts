import { Annotations } from "cdktf";
import { Construct } from "constructs";
import type { Cluster } from "../cluster/cluster";
import { checkName } from "../cluster/names";
import { checkDistinct, checkPattern } from "../terraform/checks";
import { checked, InputError, reportError } from "../terraform/errors";
import { perApp } from "../terraform/per-app";
import { hashOf } from "../terraform/plain-data";
import { Stack } from "../terraform/stack";
import { checkPlainProps } from "./checks";
import { checkAddressesDistinct, checkLayout } from "./control-plane";
import { DeferredTexts } from "./deferred-text";
import { declareDeployment, K0SCTL_FILE } from "./deployment";
import { ignitionConfig } from "./ignition";
import { publicKeys } from "./ignition-users";
import { k0sSetup } from "./k0s-config";
import { k0sctlConfig } from "./k0sctl-config";
import { isWorker, type Machine, machineOf } from "./machine";
import type { K0sClusterProps, K0sNode } from "./props";
import { checkRebootsApart } from "./updates";

const KUBELET_DIRECTORY = "/var/lib/k0s/kubelet";

const clustersOf = perApp(() => new Map<string, K0sCluster>());

function architectureOf(props: K0sClusterProps, members: readonly Machine[]): Cluster["architecture"] {
  const found = new Set(members.filter(isWorker).map(({ architecture }) => architecture));
  if (props.architecture === undefined && found.size > 1) {
    throw new InputError(
      "The workers are both arm64 and amd64, and images are built for one. Set architecture, and select nodes by " +
        "kubernetes.io/arch in workloads that use a built image.",
    );
  }
  if (props.architecture !== undefined && !found.has(props.architecture)) {
    throw new InputError(`architecture is "${props.architecture}", but no enabled worker is. Remove it.`);
  }
  return props.architecture ?? [...found][0];
}

/**
 * A k0s cluster on your own machines. A deploy writes an Ignition file for each, and once they have `booted` installs
 * k0s with k0sctl. Declare it in a `Stack` of its own, and pass it as the `cluster` of later stacks.
 */
export class K0sCluster extends Construct {
  /** Its name. */
  readonly name: string;
  /** Holds `<node>.ign`, `k0sctl.yaml` and `kubeconfig`. */
  readonly directory: string;
  /** Its connection and profile. A `KubernetesStack` can take this construct as its `cluster`. */
  readonly cluster: Cluster;

  constructor(scope: Construct, id: string, props: K0sClusterProps) {
    super(scope, id);
    this.name = props.name ?? id;
    this.directory = `${props.outputDirectory ?? ".keelson/clusters"}/${this.name}`;
    const stack = Stack.of(this);
    stack.requireLocalRuns(this, "k0sctl or way to your machines", "Set remoteRuns: false for this stack.");

    const { kubeconfig, ...profile } = checked(this, () => this.declare(stack, props)) ?? {};
    this.cluster = {
      name: this.name,
      connection: { auth: { kind: "kubeconfig", path: kubeconfig, context: this.name } },
      // With bad input synth fails, but later stacks still get a cluster, so that their errors are reported too.
      network: { cni: "calico" },
      kubeletDirectory: KUBELET_DIRECTORY,
      registry: props.registry,
      tun: props.tun,
      ...profile,
    };
  }

  private declare(stack: Stack, props: K0sClusterProps): ({ kubeconfig: string } & Partial<Cluster>) | undefined {
    const { name } = this;
    checkPlainProps(props);
    checkName("name", name, "label");
    checkPattern("outputDirectory", props.outputDirectory ?? ".", /./, 'a folder, such as ".keelson/clusters"');
    const namesake = clustersOf(this).get(name);
    if (namesake) throw new InputError(`[${namesake.node.path}] is also named "${name}". Give one another name.`);
    clustersOf(this).set(name, this);
    const sshKeys = publicKeys("sshKeys", props.sshKeys);
    if (sshKeys.length === 0) throw new InputError("sshKeys is empty, so nobody could log in. Give a public key.");
    checkDistinct(
      "The node",
      props.nodes.map((node) => node.name),
    );

    const deferred = new DeferredTexts();
    // In order of name, so that reordering the list changes nothing.
    const nodes = props.nodes.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    const hosts = nodes.flatMap((node) => this.prepareHost(node, props, sshKeys, deferred) ?? []);
    if (hosts.length < nodes.length) return undefined;
    const enabled = hosts.map(({ machine }) => machine).filter(({ disabled }) => !disabled);
    const members = enabled.filter(({ reset }) => !reset);
    checkLayout(members, props);
    checkAddressesDistinct(enabled);
    checkRebootsApart(members);
    const architecture = architectureOf(props, members);
    const setup = k0sSetup(name, props, members);

    const files = new Map(hosts.map(({ machine, ignition }) => [`${machine.name}.ign`, ignition]));
    files.set(K0SCTL_FILE, k0sctlConfig(name, props, enabled, setup, deferred));
    const install = props.booted ? { endpoint: setup.endpoint, revision: String(props.revision ?? "") } : undefined;
    const kubeconfig = declareDeployment(this, { name, folder: this.directory, files, deferred, install });

    const guardKey = `K0sCluster/${name}`;
    if (props.deletionProtection ?? true) stack.dataGuard.guard(guardKey, []);
    else stack.dataGuard.release(guardKey);
    for (const { machine, ignition } of hosts) {
      stack.record("machines", { cluster: name, name: machine.name, ignitionHash: hashOf(ignition) });
      if (machine.reset && props.booted) {
        Annotations.of(this).addWarning(`A deploy erases k0s and its data on "${machine.name}". Then remove the node.`);
      }
    }
    return { kubeconfig, network: setup.network, architecture };
  }

  /** Reports a node's error under its name, and carries on, so that one synth shows those of all nodes. */
  private prepareHost(node: K0sNode, { hosts = {}, ssh }: K0sClusterProps, sshKeys: string[], deferred: DeferredTexts) {
    try {
      const machine = machineOf(hosts, node);
      const users = [...(node.users ?? []), ...(hosts.users ?? [])];
      if (ssh?.user && ssh.user !== "core" && !users.find(({ name }) => name === ssh.user)?.sshKeys?.length) {
        throw new InputError(`ssh.user is "${ssh.user}", who has no key here. Add the user, with sshKeys, to users.`);
      }
      return { machine, ignition: ignitionConfig(machine, sshKeys, hosts, node, deferred) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      reportError(this, `Node "${node.name}": ${error.message}`);
      return undefined;
    }
  }
}
