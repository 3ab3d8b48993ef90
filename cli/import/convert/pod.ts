import { UNREADABLE_TOLERATIONS } from "../../../constructs/terraform/formats/object-types";
import { type Fields, some } from "../fields";
import type { StackCode } from "../program";
import { type Candidate, usersOwn } from "./candidate";
import { containerProps, type DeclaredPort, portsOf, runAsOf } from "./container";
import { PodVolumes } from "./mounts";
import { POD_OVERRIDES, reshape } from "./passthrough";

export interface PodContext {
  readonly stack: StackCode;
  /** The service accounts that give their pods no token. */
  readonly tokenless: ReadonlySet<string>;
}

export const declaredPorts = (pod: Fields): DeclaredPort[] => pod.list("containers").flatMap(portsOf);

/** A list as a map, where no key may be lost. */
function mapOf(parent: Fields, key: string, entry: (item: Fields) => [unknown, unknown]): object | undefined {
  const items = parent.list(key);
  const map = Object.fromEntries(items.map(entry)) as object;
  return Object.keys(map).length < items.length ? parent.refuse(key) : some(map);
}

function securityOf(pod: Fields) {
  const context = pod.at("securityContext");
  const security = some({
    ...runAsOf(context),
    ...context.pick("fsGroup", "supplementalGroups"),
    sysctls: mapOf(context, "sysctls", (sysctl) => [sysctl.raw("name"), sysctl.raw("value")]),
  });
  // The provider writes a missing runAsNonRoot as false, which the restricted level rejects whatever the containers say.
  const containers = [...pod.list("containers"), ...pod.list("initContainers")];
  const allNonRoot = containers.every((container) => container.at("securityContext").raw("runAsNonRoot") === true);
  return some(context.value) && allNonRoot && security?.user !== 0 ? { ...security, nonRoot: true } : security;
}

function tolerationOf(toleration: Fields) {
  const key = toleration.get<string>("key");
  if (UNREADABLE_TOLERATIONS.test(key ?? "")) toleration.refuse();
  const given = toleration.raw("value") ?? "";
  const value = toleration.raw("operator") === "Exists" ? undefined : given;
  return { key, value, effect: toleration.get("effect"), seconds: toleration.get("tolerationSeconds") };
}

function dnsOf(pod: Fields) {
  const config = pod.at("dnsConfig");
  return some({
    policy: pod.get("dnsPolicy"),
    ...config.pick("nameservers", "searches"),
    options: mapOf(config, "options", (option) => [option.raw("name"), option.raw("value") ?? true]),
    hostAliases: mapOf(pod, "hostAliases", (alias) => [alias.raw("ip"), alias.raw("hostnames")]),
  });
}

/** All props of the pod model but the labels. */
export function podProps(owner: Candidate, template: Fields, { stack, tokenless }: PodContext) {
  const pod = template.at("spec");
  const ports = declaredPorts(pod).map(({ port, protocol }) => `${protocol}/${port}`);
  if (new Set(ports).size < ports.length) pod.refuse("containers[*].ports");
  const volumes = new PodVolumes(owner, pod, stack);
  const containers = pod.list("containers").map((container) => containerProps(container, volumes, stack, false));
  const initContainers = pod.list("initContainers").map((container) => containerProps(container, volumes, stack, true));
  volumes.finish();
  const account = pod.get<string>("serviceAccountName") ?? pod.raw<string>("serviceAccount") ?? "default";
  const mountsToken = pod.raw<boolean>("automountServiceAccountToken") ?? !tokenless.has(account);
  template.at("metadata").raw("name");
  return {
    podAnnotations: usersOwn(template.at("metadata").get("annotations")),
    serviceAccount: account === "default" ? undefined : stack.refer("ServiceAccount", account),
    mountToken: mountsToken ? undefined : false,
    pullSecrets: some(pod.list("imagePullSecrets").map((secret) => stack.refer("Secret", secret.raw("name")))),
    security: securityOf(pod),
    dns: dnsOf(pod),
    ...pod.pick(
      "hostname",
      "hostNetwork",
      "terminationGracePeriodSeconds",
      "nodeSelector",
      "priorityClassName",
      "runtimeClassName",
    ),
    tolerations: some(pod.list("tolerations").map(tolerationOf)),
    initContainers: some(initContainers),
    containers,
    podOverrides: reshape(pod, POD_OVERRIDES),
  };
}
