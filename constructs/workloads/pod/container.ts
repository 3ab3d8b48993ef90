import type { TunPolicy } from "../../cluster/cluster";
import { checkName } from "../../cluster/names";
import { hasToken, InputError, requireInteger, requireLiteral } from "../../terraform/errors";
import { deepMerge, unlessEmpty } from "../../terraform/plain-data";
import { envFromOf, envOf, type UseSource } from "./environment";
import type { Volumes } from "./mounts";
import type { ContainerPort } from "./port";
import { actionOf, firstTcpPort, probeOf } from "./probes";
import type { ContainerProps, PodProps } from "./props";
import type { ContainerSpec } from "./provider-types";
import { resourcesOf } from "./resources";
import { containerSecurityOf } from "./security";

/** Gives the reference of a container's image, and has it built first if it is not a ready one. */
export type UseImage = (container: ContainerProps) => string;

export interface ContainerContext {
  readonly pod: PodProps;
  readonly volumes: Volumes;
  readonly useSource: UseSource;
  readonly useImage: UseImage;
  readonly tun: TunPolicy;
  /** Whether a TCP port gets a readiness probe. */
  readonly serves: boolean;
}

function portOf({ port, protocol, name, hostPort, servicePort }: ContainerPort, pod: PodProps) {
  for (const [prop, value] of Object.entries({ port: port ?? Number.NaN, hostPort, servicePort })) {
    requireInteger(prop, requireLiteral(prop, value), 1, 65535);
  }
  if (protocol !== undefined && !["TCP", "UDP", "SCTP"].includes(protocol)) {
    throw new InputError(`protocol is "${protocol}". Use "TCP", "UDP" or "SCTP".`);
  }
  if (name !== undefined && (!/[a-z]/.test(checkName("The port's name", name, "label", 15)) || name.includes("--"))) {
    throw new InputError(`The port's name "${name}" is not valid. Use at least one letter, and no "--".`);
  }
  if (pod.hostNetwork && hostPort !== undefined && hostPort !== port) {
    throw new InputError(
      `hostPort is ${hostPort}, but on the host's network it is always the port, ${port}. Remove it.`,
    );
  }
  return { containerPort: port, protocol, name, hostPort };
}

/** Kubernetes' own choice, spelt out because the provider would keep the one that was made for an earlier image. */
function pullPolicyOf(image: string): "Always" | "IfNotPresent" | undefined {
  const [name = "", digest] = image.slice(image.lastIndexOf("/") + 1).split("@");
  if (hasToken(name)) return undefined;
  const [, tag = digest === undefined ? "latest" : ""] = name.split(":");
  return tag === "latest" ? "Always" : "IfNotPresent";
}

function withTun(props: ContainerProps, tun: TunPolicy): ContainerProps {
  const security = { ...props.security, capabilities: [...(props.security?.capabilities ?? []), "NET_ADMIN"] };
  if (tun.kind === "device-plugin") {
    return {
      ...props,
      security,
      resources: { ...props.resources, devices: { ...props.resources?.devices, [tun.resource]: 1 } },
    };
  }
  return {
    ...props,
    security,
    mounts: { ...props.mounts, "/dev/net/tun": { hostPath: "/dev/net/tun", type: "CharDevice" } },
  };
}

export function containerOf(name: string, given: ContainerProps, context: ContainerContext): ContainerSpec {
  const { pod, volumes, useSource, serves } = context;
  const props = given.tun ? withTun(given, context.tun) : given;
  const defaults = pod.defaults ?? true;
  const { ports = [], postStart, preStop } = props;
  const securityContext = containerSecurityOf(props.security, pod.security, defaults);
  const mounts = { ...props.mounts };
  if (
    defaults &&
    securityContext?.readOnlyRootFilesystem &&
    !Object.keys(mounts).some((path) => /^\/tmp\/?$/.test(path))
  ) {
    mounts["/tmp"] = { emptyDir: {}, volumeName: `tmp-${name}`.slice(0, 63).replace(/-+$/, "") };
  }
  const tcp = defaults && serves ? firstTcpPort(ports) : undefined;
  const image = context.useImage(props);
  const container: ContainerSpec = {
    name: checkName("A container's name", name, "label"),
    image,
    imagePullPolicy: props.imagePullPolicy ?? (defaults ? pullPolicyOf(image) : undefined),
    command: props.command && [...props.command],
    args: props.args && [...props.args],
    workingDir: props.workingDir,
    port: unlessEmpty(ports.map((port) => portOf(port, pod))),
    env: envOf(props.env, useSource),
    envFrom: envFromOf(props.envFrom, useSource),
    volumeMount: unlessEmpty(Object.entries(mounts).map(([path, mount]) => volumes.mount(path, mount))),
    resources: resourcesOf(props.resources ?? {}, defaults),
    readinessProbe: probeOf("readiness", props.readiness ?? (tcp !== undefined && { tcp }), ports),
    livenessProbe: probeOf("liveness", props.liveness, ports),
    startupProbe: probeOf("startup", props.startup, ports),
    lifecycle: (postStart ?? preStop) && {
      postStart: postStart && [actionOf("postStart", postStart, ports)],
      preStop: preStop && [actionOf("preStop", preStop, ports)],
    },
    securityContext,
  };
  return deepMerge(container, props.overrides);
}
