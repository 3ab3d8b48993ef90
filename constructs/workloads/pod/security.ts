import { InputError, requireInteger } from "../../terraform/errors";
import { unlessEmpty } from "../../terraform/plain-data";

/** The "nonroot" user of distroless images. */
const DEFAULT_USER = 65532;

export interface RunAs {
  /** A numeric id, or `"image"` for the image's own user. 0 is root. @default 65532, or for a container the pod's */
  readonly user?: number | "image";
  /** @default the same as `user` */
  readonly group?: number;
  /** Whether the kubelet refuses to start it as root. @default true, unless `user` is 0 */
  readonly nonRoot?: boolean;
  /** @default "RuntimeDefault" */
  readonly seccomp?: "RuntimeDefault" | "Unconfined" | { readonly localhostProfile: string };
}

export interface PodSecurity extends RunAs {
  /** The group that may write the pod's volumes. @default the pod's group, if it mounts a claim or a Secret */
  readonly fsGroup?: number;
  /** @default none */
  readonly supplementalGroups?: readonly number[];
  /** @default none */
  readonly sysctls?: Readonly<Record<string, string | number>>;
}

export interface ContainerSecurity extends RunAs {
  /** @default true */
  readonly readOnlyRoot?: boolean;
  /** Capabilities to add, such as `NET_BIND_SERVICE`. @default none */
  readonly capabilities?: readonly string[];
  /** @default ["ALL"] */
  readonly dropCapabilities?: readonly string[];
  /** @default false, unless it is privileged or has SYS_ADMIN */
  readonly allowPrivilegeEscalation?: boolean;
  /** @default false */
  readonly privileged?: boolean;
}

function idsOf({ user, group }: RunAs, hardened: boolean) {
  const uid = user === "image" ? undefined : user;
  requireInteger("security.user", uid, 0);
  requireInteger("security.group", group, 0);
  return { runAsUser: uid?.toString(), runAsGroup: (group ?? (hardened ? uid : undefined))?.toString() };
}

function seccompOf(seccomp: RunAs["seccomp"]) {
  return typeof seccomp === "object" ? { type: "Localhost", ...seccomp } : seccomp && { type: seccomp };
}

function isNonRoot(security: RunAs, inherited: boolean): boolean {
  if (security.user === 0 && security.nonRoot) throw new InputError("security has user 0 and nonRoot. Keep one.");
  return security.nonRoot ?? (security.user !== 0 && inherited);
}

export function podSecurityOf(security: PodSecurity | undefined, hardened: boolean, ownsVolumes: boolean) {
  if (!security && !hardened) return undefined;
  const pod = { ...security, user: security?.user ?? (hardened ? DEFAULT_USER : undefined) };
  const ids = idsOf(pod, hardened);
  const automaticGroup =
    hardened && ownsVolumes && pod.user !== 0 ? (ids.runAsGroup ?? String(DEFAULT_USER)) : undefined;
  const fsGroup = pod.fsGroup?.toString() ?? automaticGroup;
  return {
    ...ids,
    runAsNonRoot: isNonRoot(pod, hardened),
    seccompProfile: seccompOf(pod.seccomp ?? (hardened ? "RuntimeDefault" : undefined)),
    fsGroup,
    // Otherwise every start walks the whole volume.
    fsGroupChangePolicy: hardened && fsGroup !== undefined ? "OnRootMismatch" : undefined,
    supplementalGroups: pod.supplementalGroups && [...pod.supplementalGroups],
    sysctl: pod.sysctls && Object.entries(pod.sysctls).map(([name, value]) => ({ name, value: String(value) })),
  };
}

/** Every boolean is spelt out: the provider sends a missing one as its zero value, which would override the pod's. */
export function containerSecurityOf(
  security: ContainerSecurity | undefined,
  pod: PodSecurity | undefined,
  hardened: boolean,
) {
  if (!security && !hardened) return undefined;
  const container = security ?? {};
  if (container.user === "image" && (pod?.user ?? (hardened ? DEFAULT_USER : "image")) !== "image") {
    throw new InputError("A container cannot undo the pod's user. Put user: \"image\" in the workload's security.");
  }
  const add = [...new Set(container.capabilities?.map((name) => name.replace(/^CAP_/, "")))];
  const drop = [...(container.dropCapabilities ?? (hardened ? ["ALL"] : []))];
  const escalates = container.privileged === true || add.includes("SYS_ADMIN");
  if (escalates && container.allowPrivilegeEscalation === false) {
    throw new InputError(
      "privileged and SYS_ADMIN always allow privilege escalation. Remove allowPrivilegeEscalation.",
    );
  }
  return {
    ...idsOf(container, hardened),
    runAsNonRoot: isNonRoot(container, isNonRoot(pod ?? {}, hardened)),
    readOnlyRootFilesystem: container.readOnlyRoot ?? hardened,
    allowPrivilegeEscalation: container.allowPrivilegeEscalation ?? (escalates || !hardened),
    privileged: container.privileged,
    capabilities: add.length + drop.length > 0 ? { add: unlessEmpty(add), drop: unlessEmpty(drop) } : undefined,
    seccompProfile: seccompOf(container.seccomp),
  };
}
