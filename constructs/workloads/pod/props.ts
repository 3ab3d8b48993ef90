import type { ServiceAccountReference } from "../../access/service-account";
import type { KeySource } from "../../config/key-source";
import type { ImageSource } from "../../images/image-source";
import type { PeerLike } from "../../network/peer";
import type { DeepPartial } from "../../terraform/plain-data";
import type { EnvSource, EnvValue } from "./environment";
import type { Mount } from "./mounts";
import type { ContainerPort } from "./port";
import type { Action, Probe } from "./probes";
import type { ContainerSpec, PodSpec } from "./provider-types";
import type { Resources } from "./resources";
import type { SchedulingProps } from "./scheduling";
import type { ContainerSecurity, PodSecurity } from "./security";

/** What an init container takes besides its image. */
export interface InitContainerSettings {
  /** @default the workload's name for the first container, then `<name>-2`…; `init`, `init-2`… */
  readonly name?: string;
  /** @default Kubernetes' choice */
  readonly imagePullPolicy?: "Always" | "IfNotPresent" | "Never";
  /** Kubernetes expands `$(NAME)` here and in `args` and `env`, and reads `$$` as `$`. @default the image's entry point */
  readonly command?: readonly string[];
  /** @default the image's */
  readonly args?: readonly string[];
  /** @default the image's */
  readonly workingDir?: string;
  /** @default none */
  readonly env?: Readonly<Record<string, EnvValue>>;
  /** Secrets and ConfigMaps whose keys all become variables. @default none */
  readonly envFrom?: readonly EnvSource[];
  /** What to mount, by path. The pod's volumes follow from these. @default only a writable /tmp */
  readonly mounts?: Readonly<Record<string, Mount>>;
  /** @default none */
  readonly resources?: Resources;
  /** @default hardened */
  readonly security?: ContainerSecurity;
  /** Gives it /dev/net/tun and NET_ADMIN, in the way that the cluster's profile says. @default false */
  readonly tun?: boolean;
  /** Any other field of the provider's container. Maps are merged, and lists replace. @default none */
  readonly overrides?: DeepPartial<ContainerSpec>;
  /** What it connects to, such as `"10.0.0.5:5432"` or a workload. The pod's policy allows each. @default none */
  readonly endpoints?: readonly PeerLike[];
}

/** What a container takes besides its image. */
export interface ContainerSettings extends InitContainerSettings {
  /** @default none */
  readonly ports?: readonly ContainerPort[];
  /** When it takes traffic. @default in a long-running workload, once its first TCP port accepts */
  readonly readiness?: Probe | false;
  /** When it is restarted. @default only when it exits */
  readonly liveness?: Probe;
  /** Holds the other probes back until it has passed. @default none */
  readonly startup?: Probe;
  /** Runs right after the start. @default nothing */
  readonly postStart?: Action;
  /** Runs before SIGTERM, within the pod's grace period. @default nothing */
  readonly preStop?: Action;
}

export type InitContainerProps = ImageSource & InitContainerSettings;
export type ContainerProps = ImageSource & ContainerSettings;

export interface DnsProps {
  /** `None` uses only `nameservers`. @default "ClusterFirst", or "ClusterFirstWithHostNet" on the host's network */
  readonly policy?: "ClusterFirst" | "ClusterFirstWithHostNet" | "Default" | "None";
  /** Up to three addresses. @default none */
  readonly nameservers?: readonly string[];
  /** @default none */
  readonly searches?: readonly string[];
  /** Such as `{ ndots: 2, edns0: true }`. @default none */
  readonly options?: Readonly<Record<string, string | number | true>>;
  /** Host names for /etc/hosts, by address. @default none */
  readonly hostAliases?: Readonly<Record<string, readonly string[]>>;
}

/** The one pod model of all workloads. */
export interface PodProps extends SchedulingProps {
  /** The containers of each pod, at least one. */
  readonly containers: readonly ContainerProps[];
  /** They run to the end, in order, before `containers` start. @default none */
  readonly initContainers?: readonly InitContainerProps[];
  /** For the pods alone. The workload's `labels` are on them too. @default none */
  readonly podLabels?: Readonly<Record<string, string>>;
  /** @default none */
  readonly podAnnotations?: Readonly<Record<string, string>>;
  /** @default the namespace's default account, with no token */
  readonly serviceAccount?: ServiceAccountReference;
  /** Mounts the service account's token. @default true if the account has a grant */
  readonly mountToken?: boolean;
  /** Registry logins. @default none */
  readonly pullSecrets?: readonly KeySource[];
  /** @default hardened */
  readonly security?: PodSecurity;
  /** @default the cluster's DNS */
  readonly dns?: DnsProps;
  /** @default the pod's name */
  readonly hostname?: string;
  /** Uses the node's network, to which no policy applies. It needs a privileged namespace. @default false */
  readonly hostNetwork?: boolean;
  /** The time between SIGTERM and SIGKILL. @default 30 */
  readonly terminationGracePeriodSeconds?: number;
  /**
   * False leaves out all that Keelson would add: hardening, /tmp, the readiness probe, the memory limit, the name
   * label, the config hash and the disruption budget. An adopted workload then keeps its settings, though its pods
   * roll once if the provider has to spell out a default, such as `mountToken`.
   * @default true
   */
  readonly defaults?: boolean;
  /** Any other field of the provider's pod spec. Maps are merged, and lists replace. @default none */
  readonly podOverrides?: DeepPartial<PodSpec>;
}
