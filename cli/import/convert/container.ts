import { call, code } from "../code";
import { type Fields, some } from "../fields";
import type { StackCode } from "../program";
import { bytes, type PodVolumes } from "./mounts";
import { CONTAINER_OVERRIDES, reshape } from "./passthrough";

export interface DeclaredPort {
  readonly port: number | undefined;
  readonly protocol?: string;
  readonly name?: string;
  readonly hostPort?: number;
}

export function portsOf(container: Fields): DeclaredPort[] {
  return container
    .list("ports")
    .map((port) => ({ port: port.raw("containerPort"), ...port.pick("protocol", "name", "hostPort") }));
}

function valueOf(variable: Fields, stack: StackCode): unknown {
  const from = variable.child("valueFrom");
  if (!from) return String(variable.raw("value") ?? "");
  const secret = from.child("secretKeyRef");
  const key = secret ?? from.child("configMapKeyRef");
  if (key) {
    const source = stack.refer(secret ? "Secret" : "ConfigMap", key.raw("name"));
    return call(code`${source}.key`, key.raw("key"), some(key.pick("optional")));
  }
  const resource = from.child("resourceFieldRef");
  if (!resource) return { field: from.at("fieldRef").raw("fieldPath") };
  return {
    resource: resource.raw("resource"),
    divisor: resource.get<string>("divisor")?.toString(),
    container: resource.get("containerName"),
  };
}

function envOf(container: Fields, stack: StackCode) {
  const variables = container.list("env");
  const env = Object.fromEntries(
    variables.map((variable) => [variable.raw("name"), valueOf(variable, stack)]),
  ) as Record<string, unknown>;
  // `$(NAME)` depends on the order, which a repeated or a numeric name would change.
  if (String(Object.keys(env)) !== String(variables.map((variable) => variable.raw("name")))) container.refuse("env");
  const envFrom = container.list("envFrom").map((entry) => {
    const secret = entry.child("secretRef");
    const source = secret ?? entry.at("configMapRef");
    const from = stack.refer(secret ? "Secret" : "ConfigMap", source.raw("name"));
    const options = some({ ...entry.pick("prefix"), ...source.pick("optional") });
    return options ? { from, ...options } : from;
  });
  return { env: some(env), envFrom: some(envFrom) };
}

function resourcesOf(resources: Fields) {
  const [requests, limits] = [resources.at("requests"), resources.at("limits")];
  const amounts = (of: Fields) => ({
    cpu: of.get<string>("cpu")?.toString(),
    memory: bytes(of, "memory"),
    ephemeralStorage: bytes(of, "ephemeral-storage"),
  });
  const devices = Object.keys(limits.value)
    .filter((name) => !["cpu", "memory", "ephemeral-storage"].includes(name))
    .map((name) => {
      // Kubernetes holds a device's request equal to its limit.
      requests.raw(name);
      return [name, limits.raw(name)];
    });
  return some({
    ...amounts(requests),
    limits: some(amounts(limits)),
    devices: some(Object.fromEntries(devices) as object),
  });
}

function actionOf(action: Fields | undefined, ports: readonly DeclaredPort[]): object | undefined {
  const portIn = (handler: Fields) => {
    const port = handler.raw("port");
    return typeof port === "string" && !ports.some(({ name }) => name === port) ? handler.refuse("port") : port;
  };
  const [exec, http, tcp, grpc] = ["exec", "httpGet", "tcpSocket", "grpc"].map((key) => action?.child(key));
  if (exec) return { exec: exec.raw("command") };
  if (tcp) return { tcp: portIn(tcp) };
  if (grpc) return { grpc: grpc.raw("port"), service: grpc.get("service") };
  if (!http) return undefined;
  const list = http.list("httpHeaders");
  const headers = Object.fromEntries(list.map((header) => [header.raw("name"), header.raw("value") ?? ""])) as object;
  if (Object.keys(headers).length < list.length) http.refuse("httpHeaders");
  return { http: http.get("path") ?? "/", port: portIn(http), scheme: http.get("scheme"), headers: some(headers) };
}

function probeOf(probe: Fields | undefined, ports: readonly DeclaredPort[]) {
  const timing = ["initialDelaySeconds", "periodSeconds", "timeoutSeconds", "failureThreshold", "successThreshold"];
  return probe && { ...actionOf(probe, ports), ...probe.pick(...timing) };
}

function hookOf(hook: Fields | undefined, ports: readonly DeclaredPort[]) {
  return hook?.value["tcpSocket"] ? hook.refuse("tcpSocket") : actionOf(hook, ports);
}

/** What a pod's and a container's security have in common. */
export function runAsOf(context: Fields) {
  const seccomp = context.child("seccompProfile");
  const type = seccomp?.raw("type");
  return {
    user: context.get("runAsUser"),
    group: context.get("runAsGroup"),
    nonRoot: context.raw<boolean>("runAsNonRoot"),
    seccomp: type === "Localhost" ? seccomp?.pick("localhostProfile") : type,
  };
}

function securityOf(context: Fields) {
  const capabilities = context.at("capabilities");
  const security = some({
    ...runAsOf(context),
    readOnlyRoot: context.get("readOnlyRootFilesystem"),
    ...context.pick("allowPrivilegeEscalation", "privileged"),
    capabilities: capabilities.get("add"),
    dropCapabilities: capabilities.get("drop"),
  });
  return security ?? (context.child("seLinuxOptions") && {});
}

export function containerProps(container: Fields, volumes: PodVolumes, stack: StackCode, isInit: boolean) {
  const ports = isInit ? [] : portsOf(container);
  const lifecycle = isInit ? undefined : container.child("lifecycle");
  const probe = (key: string) => (isInit ? undefined : probeOf(container.child(key), ports));
  return {
    ...container.pick("name", "image", "imagePullPolicy", "command", "args", "workingDir"),
    ports: some(ports),
    ...envOf(container, stack),
    mounts: volumes.mountsOf(container),
    resources: resourcesOf(container.at("resources")),
    readiness: probe("readinessProbe"),
    liveness: probe("livenessProbe"),
    startup: probe("startupProbe"),
    postStart: hookOf(lifecycle?.child("postStart"), ports),
    preStop: hookOf(lifecycle?.child("preStop"), ports),
    security: securityOf(container.at("securityContext")),
    overrides: reshape(container, CONTAINER_OVERRIDES),
  };
}
