import { isObject, type JsonObject } from "../../shared/json";
import { code } from "../../shared/markdown";
import { at, objectsAt, textAt, textsAt } from "../values";
import { type Grant, type GrantReader, isPublicRange } from "./grants";

const ANYWHERE = ["0.0.0.0/0", "::/0"];

export const exposureGrants: GrantReader = (values, { kind, type }) => READERS.get(kind ?? type)?.(values) ?? [];

function openings(what: string, ranges: readonly string[], ports: readonly string[]): Grant[] {
  return ranges.filter(isPublicRange).flatMap((range) =>
    ports.map((port) => ({
      scope: [what, range, port],
      says: `${what} ${ANYWHERE.includes(range) ? "any address" : code(range)} on`,
      item: port === "*" ? "all ports" : port,
    })),
  );
}

const published = (host: string, path = ""): Grant => ({
  scope: [host, `${path}*`],
  says: "publishes",
  item: host + path,
});

const flag = (isSet: boolean, says: string): Grant[] => (isSet ? [{ scope: [says], says }] : []);

function service(object: JsonObject): Grant[] {
  const type = textAt(object, "spec.type");
  const ports = objectsAt(object, "spec.ports").map((port) => `${textAt(port, "protocol", "TCP")}/${port.port}`);
  const grants = textsAt(object, "spec.externalIPs").map((address) => published(address));
  if (type === "NodePort")
    grants.push(...ports.map((item) => ({ scope: [type, item], says: "opens on every node", item })));
  if (type !== "LoadBalancer") return grants;
  const annotations = at(object, "metadata.annotations");
  const isInternal = Object.entries(isObject(annotations) ? annotations : {}).some(
    ([key, value]) =>
      (key.endsWith("load-balancer-internal") && value !== "false") ||
      (/load-balancer-(scheme|type)$/.test(key) && /^internal$/i.test(String(value))),
  );
  const ranges = isInternal ? [] : textsAt(object, "spec.loadBalancerSourceRanges", ANYWHERE);
  return [...grants, ...openings("has a load balancer open to", ranges, ports)];
}

function ingress(object: JsonObject): Grant[] {
  const rules = objectsAt(object, "spec.rules").flatMap((rule) =>
    objectsAt(rule, "http.paths").map((path) => published(textAt(rule, "host", "*"), textAt(path, "path", "/"))),
  );
  return at(object, "spec.defaultBackend") === undefined ? rules : [...rules, published("*", "/")];
}

function route(object: JsonObject): Grant[] {
  const paths = objectsAt(object, "spec.rules").flatMap((rule) => {
    const matches = objectsAt(rule, "matches");
    return matches.length === 0 ? ["/"] : matches.map((match) => textAt(match, "path.value", "/"));
  });
  return textsAt(object, "spec.hostnames", ["*"]).flatMap((host) => paths.map((path) => published(host, path)));
}

function networkPolicy(object: JsonObject): Grant[] {
  return objectsAt(object, "spec.ingress").flatMap((rule) => {
    const peers = objectsAt(rule, "from");
    const ranges = rule.from === undefined ? ANYWHERE : peers.flatMap((peer) => textsAt(peer, "ipBlock.cidr"));
    const ports = objectsAt(rule, "ports").map(
      (port) => `${textAt(port, "protocol", "TCP")}/${[port.port ?? "*", port.endPort ?? []].flat().join("-")}`,
    );
    return openings("admits", ranges, ports.length > 0 ? ports : ["*"]);
  });
}

function securityRule(rule: JsonObject): Grant[] {
  const ranges = ["cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6"].flatMap((key) => textsAt(rule, key));
  const protocol = textAt(rule, "protocol", textAt(rule, "ip_protocol"));
  const span = [...new Set([textAt(rule, "from_port"), textAt(rule, "to_port")])].join("-");
  return openings("admits", ranges, [protocol === "-1" ? "*" : `${protocol.toUpperCase()}/${span}`]);
}

function eksEndpoint(cluster: JsonObject): Grant[] {
  if (at(cluster, "vpc_config.endpoint_public_access") === false) return [];
  const given = textsAt(cluster, "vpc_config.public_access_cidrs").filter((range) => !range.startsWith("(known"));
  return openings("opens its API server to", given.length > 0 ? given : ANYWHERE, ["TCP/443"]);
}

function googleFirewall(firewall: JsonObject): Grant[] {
  const ports = objectsAt(firewall, "allow").flatMap((rule) =>
    textsAt(rule, "ports", ["*"]).map((port) => `${textAt(rule, "protocol").toUpperCase()}/${port}`),
  );
  return firewall.direction === "EGRESS" ? [] : openings("admits", textsAt(firewall, "source_ranges"), ports);
}

const PUBLIC_ACCESS_BLOCKS = [
  "block_public_acls",
  "block_public_policy",
  "ignore_public_acls",
  "restrict_public_buckets",
];

const READERS = new Map<string, (values: JsonObject) => Grant[]>(
  Object.entries({
    Service: service,
    Ingress: ingress,
    HTTPRoute: route,
    GRPCRoute: route,
    TLSRoute: route,
    Gateway: (gateway: JsonObject) =>
      objectsAt(gateway, "spec.listeners").map((each) => published(`${textAt(each, "hostname", "*")}:${each.port}`)),
    NetworkPolicy: networkPolicy,
    aws_security_group: (group: JsonObject) => objectsAt(group, "ingress").flatMap(securityRule),
    aws_security_group_rule: (rule: JsonObject) => (rule.type === "ingress" ? securityRule(rule) : []),
    aws_vpc_security_group_ingress_rule: securityRule,
    aws_eks_cluster: eksEndpoint,
    aws_lb: ({ internal }: JsonObject) => flag(internal !== true, "faces the internet"),
    aws_db_instance: (database: JsonObject) => flag(database.publicly_accessible === true, "has a public address"),
    aws_s3_bucket_acl: ({ acl }: JsonObject) => flag(String(acl).startsWith("public"), "makes the bucket public"),
    aws_s3_bucket_public_access_block: (block: JsonObject) =>
      PUBLIC_ACCESS_BLOCKS.flatMap((key) => flag(!block[key], `has ${code(key)} off`)),
    google_compute_firewall: googleFirewall,
  }),
);
