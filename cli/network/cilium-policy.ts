import { ALL_ADDRESSES } from "./addresses";
import type { Field } from "./field";
import { unite, type Interval } from "./intervals";
import {
  ALL_PODS,
  DIRECTIONS,
  readBlock,
  type Direction,
  type Entity,
  type Peers,
  type PodSelection,
  type Policy,
  type Rule,
} from "./policy";
import { ALL_PORTS, LAST_PORT, portRange, PROTOCOLS } from "./ports";
import { hasLabel, NAMESPACE_LABEL, readSelector, type Requirement } from "./selectors";

const POD_NAMESPACE = "io.kubernetes.pod.namespace";
const NAMESPACE_LABELS = "io.cilium.k8s.namespace.labels.";
const ENTITIES: readonly Entity[] = ["kube-apiserver", "host", "remote-node", "ingress"];

/**
 * Reads the allow rules of a CiliumNetworkPolicy: endpoints, CIDRs, entities, host names and ports. Any other field
 * goes to `skip`, and a rule whose only peers are of another sort allows nothing.
 */
export function readCiliumPolicy(
  object: Field,
  name: string,
  namespace: string,
  skip: (field: Field) => void,
): Policy[] {
  const ownNamespace = hasLabel(NAMESPACE_LABEL, namespace);

  function readEndpoints(selector: Field): PodSelection | undefined {
    const namespaces: Requirement[] = [];
    const pods: Requirement[] = [];
    for (const requirement of readSelector(selector)) {
      const key = requirement.key.replace(/^(k8s|any):/, "");
      if (key === POD_NAMESPACE) namespaces.push({ ...requirement, key: NAMESPACE_LABEL });
      else if (key.startsWith(NAMESPACE_LABELS)) {
        namespaces.push({ ...requirement, key: key.slice(NAMESPACE_LABELS.length) });
      } else if (key.includes(":") || key.startsWith("io.cilium.")) {
        skip(selector);
        return undefined;
      } else pods.push({ ...requirement, key });
    }
    return { namespaces: namespaces.length > 0 ? namespaces : [ownNamespace], pods };
  }

  function readPeers(rule: Field, side: "from" | "to"): Peers {
    const list = (suffix: string) => rule.get(side + suffix).items();
    const namesPeers = rule.keys().some((key) => /^(from|to)(?!Ports)/.test(key) && rule.get(key).present);
    const entities = list("Entities").map((entity) => {
      if (!["all", "world", "cluster", "none", ...ENTITIES].includes(entity.text())) skip(entity);
      return entity.text();
    });
    // Unlike in a NetworkPolicy, a rule with neither peers nor ports allows nothing.
    if (entities.includes("all") || (!namesPeers && rule.get("toPorts").items().length > 0)) {
      return { everything: true, pods: [ALL_PODS], addresses: ALL_ADDRESSES };
    }
    const cluster = entities.includes("cluster");
    return {
      pods: cluster ? [ALL_PODS] : list("Endpoints").flatMap((selector) => readEndpoints(selector) ?? []),
      addresses: unite([
        ...(entities.includes("world") ? ALL_ADDRESSES : []),
        ...list("CIDR").flatMap((cidr) => readBlock(cidr)),
        ...list("CIDRSet").flatMap((block) => {
          block.others(["cidr", "except"]).forEach(skip);
          return block.get("cidr").present ? readBlock(block.get("cidr"), block.get("except").items()) : [];
        }),
      ]),
      hosts: list("FQDNs").map((host) =>
        host
          .get(host.get("matchName").present ? "matchName" : "matchPattern")
          .text()
          .toLowerCase()
          .replace(/\.$/, ""),
      ),
      entities: ENTITIES.filter((entity) => cluster || entities.includes(entity)),
    };
  }

  function readPorts(groups: readonly Field[]): Pick<Rule, "ports" | "namedPorts" | "watchesDns"> {
    const ranges: Interval<number>[] = groups.length === 0 ? [...ALL_PORTS] : [];
    const namedPorts: Rule["namedPorts"][number][] = [];
    let watchesDns = false;
    for (const group of groups) {
      [...group.others(["ports", "rules"]), ...group.get("rules").others(["dns"])].forEach(skip);
      const lookups = group.get("rules").get("dns");
      if (lookups.items().length > 0) {
        watchesDns = true;
        if (!lookups.items().some((lookup) => lookup.get("matchPattern").value === "*")) skip(lookups);
      }
      if (group.get("ports").items().length === 0) ranges.push(...ALL_PORTS);
      for (const entry of group.get("ports").items()) {
        const port = entry.get("port").text();
        const chosen = entry.get("protocol").oneOf([...PROTOCOLS, "ANY"], "ANY");
        for (const protocol of chosen === "ANY" ? PROTOCOLS : [chosen]) {
          if (!/^\d+$/.test(port)) namedPorts.push({ name: port, protocol });
          else if (Number(port) === 0) ranges.push(portRange(protocol));
          else if (Number(port) > LAST_PORT) entry.get("port").expected(`at most ${LAST_PORT}`);
          else {
            const last = entry.get("endPort").value ? entry.get("endPort").integer(Number(port), LAST_PORT) : port;
            ranges.push(portRange(protocol, Number(port), Number(last)));
          }
        }
      }
    }
    return { ports: unite(ranges), namedPorts, watchesDns };
  }

  function readRules(spec: Field, direction: Direction): Rule[] {
    const side = direction === "ingress" ? "from" : "to";
    const known = ["toPorts", "toFQDNs", ...["Endpoints", "Entities", "CIDR", "CIDRSet"].map((end) => side + end)];
    return spec
      .get(direction)
      .items()
      .map((rule) => {
        rule.others(known).forEach(skip);
        return { policy: name, ...readPeers(rule, side), ...readPorts(rule.get("toPorts").items()) };
      });
  }

  const specs = [object.get("spec"), ...object.get("specs").items()].filter((spec) => spec.present);
  return specs.flatMap((spec) => {
    spec.others(["endpointSelector", "description", "labels", "log", "enableDefaultDeny", ...DIRECTIONS]).forEach(skip);
    const selection = spec.get("endpointSelector").present ? readEndpoints(spec.get("endpointSelector")) : undefined;
    if (selection === undefined) return [];
    const hasRules = (key: string) => spec.get(key).items().length > 0;
    return {
      name,
      subject: { namespaces: [ownNamespace], pods: selection.pods },
      isolates: DIRECTIONS.filter(
        (way) => spec.get("enableDefaultDeny").get(way).value ?? (hasRules(way) || hasRules(`${way}Deny`)),
      ),
      ingress: readRules(spec, "ingress"),
      egress: readRules(spec, "egress"),
    };
  });
}
