import type { TunPolicy } from "../../cluster/cluster";
import { InputError } from "../../terraform/errors";
import { deepMerge, firstRepeated, unlessEmpty } from "../../terraform/plain-data";
import { containerOf, type UseImage } from "./container";
import { type VolumeContext, Volumes } from "./mounts";
import type { ContainerProps, DnsProps, PodProps } from "./props";
import type { PodSpec } from "./provider-types";
import { schedulingOf } from "./scheduling";
import { podSecurityOf } from "./security";

export interface PodContext extends VolumeContext {
  /** The workload's. */
  readonly name: string;
  readonly selector: Readonly<Record<string, string>>;
  readonly useImage: UseImage;
  readonly tun: TunPolicy;
  /** Only for pods that run to an end. */
  readonly restartPolicy?: "Never" | "OnFailure";
}

function dnsOf({ policy, nameservers, searches, options, hostAliases }: DnsProps, onHost: boolean): PodSpec {
  const servers = unlessEmpty(nameservers);
  if (policy === "None" && !servers)
    throw new InputError('dns.policy is "None", but there are no nameservers. Give one.');
  if (servers && servers.length > 3) throw new InputError(`dns has ${servers.length} nameservers. Give at most 3.`);
  const option = Object.entries(options ?? {}).map(([name, value]) => ({
    name,
    value: value === true ? undefined : String(value),
  }));
  const dnsConfig = {
    nameservers: servers && [...servers],
    searches: unlessEmpty(searches && [...searches]),
    option: unlessEmpty(option),
  };
  return {
    dnsPolicy: policy ?? (onHost ? "ClusterFirstWithHostNet" : undefined),
    dnsConfig: Object.values(dnsConfig).some(Boolean) ? dnsConfig : undefined,
    hostAliases: hostAliases && Object.entries(hostAliases).map(([ip, names]) => ({ ip, hostnames: [...names] })),
  };
}

function named(containers: readonly ContainerProps[], stem: string): [string, ContainerProps][] {
  const numbered = (index: number) => (index === 0 ? stem : `${stem.slice(0, 60)}-${index + 1}`);
  return containers.map((container, index) => [container.name ?? numbered(index), container]);
}

function checkOnceInPod(what: string, values: readonly string[], remedy: string): void {
  const twice = firstRepeated(values);
  if (twice !== undefined) throw new InputError(`The ${what} ${twice} is given twice in one pod. ${remedy}`);
}

export function podSpecOf(pod: PodProps, context: PodContext): PodSpec {
  if (!pod.containers?.length) throw new InputError("containers is empty. Give at least one.");
  const defaults = pod.defaults ?? true;
  const main = named(pod.containers, context.name.replaceAll(".", "-"));
  const init = named(pod.initContainers ?? [], "init");
  const ports = pod.containers.flatMap((container) => container.ports ?? []);
  checkOnceInPod(
    "container name",
    [...init, ...main].map(([name]) => name),
    "Give each its own name.",
  );
  checkOnceInPod(
    "port",
    ports.map(({ port, protocol = "TCP" }) => `${protocol}/${port}`),
    "Its containers share one network.",
  );

  const volumes = new Volumes(context);
  const build = ([name, props]: [string, ContainerProps]) => {
    try {
      return containerOf(name, props, { ...context, pod, volumes, serves: context.restartPolicy === undefined });
    } catch (error) {
      throw error instanceof InputError ? new InputError(`Container "${name}": ${error.message}`) : error;
    }
  };
  const spec: PodSpec = {
    initContainer: unlessEmpty(init.map(build)),
    container: main.map(build),
    volume: unlessEmpty(volumes.specs),
    securityContext: podSecurityOf(pod.security, defaults, volumes.needsGroup),
    // Always written: left out, the provider would keep the account that the pods had, and so its rights.
    serviceAccountName: pod.serviceAccount?.name ?? "default",
    automountServiceAccountToken: pod.mountToken ?? (!defaults || (pod.serviceAccount?.callsApi ?? false)),
    // Those variables, such as REDIS_PORT=tcp://…, collide with programs' own.
    enableServiceLinks: !defaults,
    imagePullSecrets: pod.pullSecrets?.map((secret) => {
      context.useSource("pullSecrets", secret);
      return { name: secret.name };
    }),
    hostname: pod.hostname,
    hostNetwork: pod.hostNetwork,
    terminationGracePeriodSeconds: pod.terminationGracePeriodSeconds,
    restartPolicy: context.restartPolicy,
    ...dnsOf(pod.dns ?? {}, defaults && pod.hostNetwork === true),
    ...schedulingOf(pod, context.selector),
  };
  return deepMerge(spec, pod.podOverrides);
}
