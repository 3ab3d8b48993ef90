import type { SecurityLevel } from "../../cluster/namespace-scope";
import type { ContainerSpec, PodSpec } from "./provider-types";

/** A setting of a pod, and the strictest Pod Security level that admits it. */
export interface Violation {
  readonly setting: string;
  readonly needs: "baseline" | "privileged";
}

const BASELINE_CAPABILITIES = [
  "AUDIT_WRITE",
  "CHOWN",
  "DAC_OVERRIDE",
  "FOWNER",
  "FSETID",
  "KILL",
  "MKNOD",
  "NET_BIND_SERVICE",
  "SETFCAP",
  "SETGID",
  "SETPCAP",
  "SETUID",
  "SYS_CHROOT",
];
const SAFE_SYSCTLS = [
  "kernel.shm_rmid_forced",
  ...[
    "ip_local_port_range",
    "ip_local_reserved_ports",
    "ip_unprivileged_port_start",
    "ping_group_range",
    "tcp_fin_timeout",
    "tcp_keepalive_intvl",
    "tcp_keepalive_probes",
    "tcp_keepalive_time",
    "tcp_rmem",
    "tcp_syncookies",
    "tcp_wmem",
  ].map((name) => `net.ipv4.${name}`),
];
const RESTRICTED_VOLUMES = [
  "configMap",
  "csi",
  "downwardApi",
  "emptyDir",
  "ephemeral",
  "persistentVolumeClaim",
  "projected",
  "secret",
];
const SELINUX_TYPES = ["", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"];

type Context = PodSpec["securityContext"] | ContainerSpec["securityContext"];
type Check = readonly [failed: unknown, setting: string, needs: Violation["needs"]];

/** The bindings let a token stand for any list. Synth cannot look into one. */
function listOf<T>(list: readonly T[] | object | undefined): readonly T[] {
  return Array.isArray(list) ? (list as T[]) : [];
}

function contextChecks(of: string, context: Context): Check[] {
  const { type = "", user, role } = context?.seLinuxOptions ?? {};
  return [
    [context?.seccompProfile?.type === "Unconfined", `unconfined seccomp in ${of}`, "privileged"],
    [!SELINUX_TYPES.includes(type) || user || role, `the SELinux options of ${of}`, "privileged"],
    [context?.runAsUser === "0", `user 0 in ${of}`, "baseline"],
  ];
}

function containerChecks(container: ContainerSpec, pod: PodSpec): Check[] {
  const of = `container "${container.name}"`;
  const context = container.securityContext;
  const { readinessProbe, livenessProbe, startupProbe, lifecycle } = container;
  const actions = [
    readinessProbe,
    livenessProbe,
    startupProbe,
    ...listOf<typeof readinessProbe>(lifecycle?.postStart),
    ...listOf<typeof readinessProbe>(lifecycle?.preStop),
  ];
  return [
    ...contextChecks(of, context),
    [context?.privileged, `privileged in ${of}`, "privileged"],
    [listOf<{ hostPort?: number }>(container.port).some(({ hostPort }) => hostPort), `hostPort in ${of}`, "privileged"],
    [actions.some((action) => action?.httpGet?.host), `a probe's or hook's host in ${of}`, "privileged"],
    ...(context?.capabilities?.add ?? []).map((name): Check => [
      name !== "NET_BIND_SERVICE",
      `the capability ${name} in ${of}`,
      BASELINE_CAPABILITIES.includes(name) ? "baseline" : "privileged",
    ]),
    [!context?.capabilities?.drop?.includes("ALL"), `not dropping all capabilities in ${of}`, "baseline"],
    [context?.allowPrivilegeEscalation !== false, `privilege escalation in ${of}`, "baseline"],
    [!(context ?? pod.securityContext)?.runAsNonRoot, `allowing root in ${of}`, "baseline"],
    [!(context?.seccompProfile ?? pod.securityContext?.seccompProfile), `no seccomp profile in ${of}`, "baseline"],
  ];
}

function volumeChecks(volume: object & { name?: string }): Check[] {
  return Object.entries(volume)
    .filter(([type, source]) => type !== "name" && source !== undefined)
    .map(([type]) => [
      !RESTRICTED_VOLUMES.includes(type),
      `the ${type} volume "${volume.name}"`,
      type === "hostPath" ? "privileged" : "baseline",
    ]);
}

/** What Pod Security admission would reject at `level`. It sees the final spec, overrides included. */
export function violationsOf(pod: PodSpec, level: SecurityLevel): Violation[] {
  if (level === "privileged") return [];
  const checks: Check[] = [
    [pod.hostNetwork, "hostNetwork", "privileged"],
    [pod.hostPid, "hostPid", "privileged"],
    [pod.hostIpc, "hostIpc", "privileged"],
    [pod.securityContext?.windowsOptions?.hostProcess, "hostProcess", "privileged"],
    [pod.securityContext && !pod.securityContext.runAsNonRoot, "allowing root in the pod", "baseline"],
    ...contextChecks("the pod", pod.securityContext),
    ...listOf<{ name: string }>(pod.securityContext?.sysctl).map(({ name }): Check => [
      !SAFE_SYSCTLS.includes(name),
      `the sysctl ${name}`,
      "privileged",
    ]),
    ...listOf<object>(pod.volume).flatMap(volumeChecks),
    ...[...listOf<ContainerSpec>(pod.initContainer), ...listOf<ContainerSpec>(pod.container)].flatMap((container) =>
      containerChecks(container, pod),
    ),
  ];
  return checks
    .filter(([failed, , needs]) => failed && (level === "restricted" || needs === "privileged"))
    .map(([, setting, needs]) => ({ setting, needs }));
}
