import { stringify } from "yaml";
import { checkChoice, checkPattern } from "../terraform/checks";
import { InputError, requireInteger } from "../terraform/errors";
import { sortedEntries, unlessEmpty } from "../terraform/plain-data";
import type { DeferredTexts } from "./deferred-text";
import { checkAccountName } from "./ignition-users";
import type { K0sSetup } from "./k0s-config";
import { checkHostOrAddress, formatTaint, isController, isWorker, type Machine } from "./machine";
import { hostNameCheck, kubeletMaySet, schedulingUpdate } from "./node-hooks";
import type { K0sClusterProps, K0sHooks, K0sSsh } from "./props";

const ACTIONS = ["apply", "install", "upgrade", "backup", "reset"] as const;
const STAGES = ["before", "after"] as const;
/** The first with `kubectl wait --for=create`, which the hook for labels and taints uses. */
const OLDEST_MINOR = 31;

function checkVersion(version: string): string {
  checkPattern("version", version, /^v1\.\d+\.\d+(-[\w.]+)?\+k0s\.\d+$/, 'a k0s release, such as "v1.34.10+k0s.0"');
  if (Number(version.split(".")[1]) < OLDEST_MINOR) {
    throw new InputError(`version is ${version}. Use v1.${OLDEST_MINOR} or later.`);
  }
  return version;
}

function sshSettings(prop: string, address: string, { user = "core", port = 22, keyPath }: K0sSsh) {
  requireInteger(`${prop}.port`, port, 1, 65535);
  if (keyPath !== undefined) checkPattern(`${prop}.keyPath`, keyPath, /^~?\//, 'an absolute path, or one under "~/"');
  return { address, user, port, keyPath };
}

function installFlags(machine: Machine, dualStack: boolean): string[] {
  const labels = sortedEntries(machine.labels ?? {}).filter(([key]) => kubeletMaySet(key));
  const flags = {
    labels: labels.map(([key, value]) => `${key}=${value}`).join(","),
    taints: (machine.taints ?? []).map(formatTaint).join(","),
    // k0sctl would pass only the IPv4 address.
    "kubelet-extra-args":
      dualStack && isWorker(machine) && machine.privateIpv6
        ? `--node-ip=${machine.privateIpv4},${machine.privateIpv6}`
        : "",
  };
  return Object.entries(flags).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));
}

function hooksOf(machine: Machine, layers: readonly K0sHooks[], deferred: DeferredTexts) {
  for (const [action, hook = {}] of layers.flatMap((layer) => Object.entries(layer))) {
    checkChoice("An action in hooks", action, ACTIONS);
    for (const stage of Object.keys(hook)) checkChoice(`A stage in hooks.${action}`, stage, STAGES);
  }
  const commands = (action: keyof K0sHooks, stage: (typeof STAGES)[number]) =>
    layers
      .flatMap((layer) => layer[action]?.[stage] ?? [])
      .map(
        (command, index) => deferred.placeholder([machine.name, action, stage, index], command, "k0sctl") ?? command,
      );
  const hooks = ACTIONS.map((action) => {
    const stages = STAGES.map((stage) => [stage, commands(action, stage)] as const).filter(
      ([, list]) => list.length > 0,
    );
    return [action, unlessEmpty(Object.fromEntries(stages))] as const;
  });
  return { connect: { after: [hostNameCheck(machine)] }, ...Object.fromEntries(hooks) };
}

/** The text of k0sctl.yaml. `machines` are those that are not disabled. */
export function k0sctlConfig(
  name: string,
  props: K0sClusterProps,
  machines: readonly Machine[],
  setup: K0sSetup,
  deferred: DeferredTexts,
): string {
  const { ssh = {} } = props;
  checkAccountName("ssh.user", ssh.user ?? "core");
  const bastion =
    ssh.bastion &&
    sshSettings("ssh.bastion", checkHostOrAddress("ssh.bastion.address", ssh.bastion.address), ssh.bastion);
  const members = machines.filter(({ reset }) => !reset);
  const leader = members.find(isController);
  // k0sctl fetches the kubeconfig from the first controller, which must not be one that it has just reset.
  const hosts = [...members, ...machines.filter(({ reset }) => reset)].map((machine) => {
    const updates =
      machine === leader ? members.filter(isWorker).map((worker) => schedulingUpdate(machine, worker)) : [];
    return {
      role: machine.role,
      ssh: { ...sshSettings("ssh", machine.sshAddress, ssh), bastion },
      privateInterface: machine.clusterLink.name,
      privateAddress: machine.privateIpv4,
      noTaints: machine.role === "controller+worker" || undefined,
      reset: machine.reset || undefined,
      installFlags: unlessEmpty(installFlags(machine, setup.dualStack)),
      hooks: hooksOf(machine, [{ apply: { after: updates } }, props.hooks ?? {}, machine.hooks ?? {}], deferred),
    };
  });
  const config = {
    apiVersion: "k0sctl.k0sproject.io/v1beta1",
    kind: "Cluster",
    metadata: { name },
    spec: { hosts, k0s: { version: checkVersion(props.version), config: setup.config } },
  };
  // k0sctl reads YAML 1.1, in which a bare `no` is a boolean, after it has expanded $VARIABLES in the whole file.
  return stringify(config, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false }).replaceAll("$", () => "$$");
}
