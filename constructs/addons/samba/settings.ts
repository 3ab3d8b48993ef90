import { checkName } from "../../cluster/names";
import { hasToken, InputError, requireInteger, requireLiteral } from "../../terraform/errors";
import { familyOf, parseAddress } from "../../terraform/ip";
import type { SambaDomainControllerProps } from "./props";

/** The pod's first name server is its own, and Kubernetes allows three. */
export const MAX_NAME_SERVERS = 2;

/** The start-up script depends on these, or a prop sets them. Samba ignores case and spaces in a parameter's name. */
const OWN_PARAMETERS =
  /^(serverrole|netbiosname|realm|workgroup|dnsforwarder|rpcserver(dynamicportrange|port)|statedirectory|privatedir(ectory)?|xattr_tdb:file)$/;

export interface Names {
  readonly domain: string;
  readonly serverName: string;
  readonly netbiosName: string;
  readonly workgroup: string;
}

export function namesOf(name: string, props: SambaDomainControllerProps): Names {
  const { domain = "", serverName = name } = props;
  return {
    domain,
    serverName,
    netbiosName: (props.netbiosName ?? serverName).toUpperCase(),
    workgroup: (props.workgroup ?? domain.split(".")[0] ?? "").toUpperCase(),
  };
}

function checkNames({ domain, serverName, netbiosName, workgroup }: Names): void {
  if (!checkName("domain", domain, "subdomain", 64).includes(".")) {
    throw new InputError(`domain is "${domain}". Use a DNS name with at least two labels, such as ad.example.com.`);
  }
  checkName("serverName", serverName, "label");
  for (const [prop, value] of Object.entries({ netbiosName, workgroup })) {
    if (!/^(?!\d+$)[A-Z0-9]([-A-Z0-9]{0,13}[A-Z0-9])?$/.test(value)) {
      throw new InputError(`${prop} is "${value}". Set it to at most 15 letters, digits and inner "-".`);
    }
  }
  if (netbiosName === workgroup) {
    throw new InputError(`netbiosName and workgroup are both "${workgroup}", which Samba refuses. Change one.`);
  }
}

function checkAction({ action }: SambaDomainControllerProps): void {
  if (action?.kind !== "provision" && action?.kind !== "join") {
    throw new InputError('action.kind must be "provision", for the first controller of a new domain, or "join".');
  }
  const { nameServers = [] } = action;
  if (action.kind === "join" && (nameServers.length === 0 || !action.password)) {
    throw new InputError("To join, action needs a password and nameServers: the address of one of its controllers.");
  }
  if (nameServers.length > MAX_NAME_SERVERS) {
    throw new InputError(`action.nameServers has ${nameServers.length} addresses. Give at most ${MAX_NAME_SERVERS}.`);
  }
  for (const server of nameServers) if (!hasToken(server)) parseAddress("action.nameServers", server);
}

function checkAddresses({ dnsForwarders = [], podAddresses = [], service = {}, domain }: SambaDomainControllerProps) {
  for (const forwarder of dnsForwarders) parseAddress("dnsForwarders", forwarder);
  const families = podAddresses.map((address) => familyOf(parseAddress("podAddresses", address)));
  if (new Set(families).size < families.length) {
    throw new InputError("podAddresses has two addresses of one family. Give one IPv4 and one IPv6 address at most.");
  }
  const { loadBalancer, dnsNames = {} } = service;
  if (loadBalancer && !hasToken(loadBalancer.ip)) parseAddress("service.loadBalancer.ip", loadBalancer.ip);
  for (const [use, host] of Object.entries(dnsNames)) {
    if (host === undefined) continue;
    checkName(`service.dnsNames.${use}`, host, "subdomain");
    if (!loadBalancer && !host.endsWith(`.${domain}`)) {
      throw new InputError(`Nothing would publish ${host}. Use a name inside ${domain}, or a load balancer.`);
    }
  }
}

function checkParameters({ settings = {} }: SambaDomainControllerProps): void {
  for (const [key, value] of Object.entries(settings)) {
    if (!/^\w[\w :.*-]*$/.test(key) || /\p{Cc}|\\\s*$/u.test(requireLiteral(`settings["${key}"]`, String(value)))) {
      throw new InputError(`settings["${key}"] is not one line of smb.conf. Remove line breaks and a final "\\".`);
    }
    if (OWN_PARAMETERS.test(key.toLowerCase().replaceAll(" ", ""))) {
      throw new InputError(`settings["${key}"] is set by Keelson. Use the prop of that name, if there is one.`);
    }
  }
}

export function checkProps(names: Names, props: SambaDomainControllerProps): void {
  for (const prop of ["domain", "serverName", "netbiosName", "workgroup"] as const) requireLiteral(prop, props[prop]);
  checkAction(props);
  checkNames(names);
  checkAddresses(props);
  checkParameters(props);
  requireInteger("timeoutSeconds", props.timeoutSeconds, 30);
}

export function parameterLines({ settings = {} }: SambaDomainControllerProps): string {
  return Object.entries(settings)
    .map(([key, value]) => `${key} = ${value}`)
    .join("\n");
}
