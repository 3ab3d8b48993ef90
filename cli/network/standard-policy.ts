import { ALL_ADDRESSES } from "./addresses";
import type { Field } from "./field";
import { unite, type Interval } from "./intervals";
import { ALL_PODS, readBlock, type Direction, type Peers, type PodSelection, type Policy, type Rule } from "./policy";
import { ALL_PORTS, LAST_PORT, portRange, PROTOCOLS } from "./ports";
import { hasLabel, NAMESPACE_LABEL, readSelector, type Selector } from "./selectors";

/** Reads a `networking.k8s.io` NetworkPolicy. */
export function readStandardPolicy(
  object: Field,
  name: string,
  namespace: string,
  warn: (message: string) => void,
): Policy {
  const ownNamespace = [hasLabel(NAMESPACE_LABEL, namespace)];

  /** A misspelt field is the commonest way in which a policy allows more than was meant. */
  function checked(field: Field, ...known: string[]): Field {
    for (const other of field.others(known)) {
      warn(`${other.path} is not a field of NetworkPolicy, so it restricts nothing. Use ${known.join(", ")}.`);
    }
    return field;
  }

  const selector = (field: Field): Selector => readSelector(checked(field, "matchLabels", "matchExpressions"));

  function readPeers(peers: readonly Field[]): Peers {
    if (peers.length === 0) return { everything: true, pods: [ALL_PODS], addresses: ALL_ADDRESSES };
    const pods: PodSelection[] = [];
    const addresses: Interval<bigint>[][] = [];
    for (const peer of peers) {
      checked(peer, "podSelector", "namespaceSelector", "ipBlock");
      const [podSelector, namespaces] = [peer.get("podSelector"), peer.get("namespaceSelector")];
      const block = checked(peer.get("ipBlock"), "cidr", "except");
      if (block.present === (podSelector.present || namespaces.present)) peer.expected("an ipBlock, or else selectors");
      if (block.present) addresses.push([...readBlock(block.get("cidr"), block.get("except").items())]);
      else {
        pods.push({
          namespaces: namespaces.present ? selector(namespaces) : ownNamespace,
          pods: selector(podSelector),
        });
      }
    }
    return { pods, addresses: unite(addresses.flat()) };
  }

  function readPorts(ports: readonly Field[]): Pick<Rule, "ports" | "namedPorts"> {
    const ranges: Interval<number>[] = [];
    const namedPorts: Rule["namedPorts"][number][] = [];
    for (const entry of ports) {
      checked(entry, "port", "endPort", "protocol");
      const [port, endPort] = [entry.get("port"), entry.get("endPort")];
      const protocol = entry.get("protocol").oneOf(PROTOCOLS, "TCP");
      if (endPort.present && typeof port.value !== "number") port.expected("a number, as there is an endPort");
      if (!port.present) ranges.push(portRange(protocol));
      else if (typeof port.value === "string") {
        if (!/[a-z]/i.test(port.value)) port.expected("a name, or a number without quotes");
        namedPorts.push({ name: port.value, protocol });
      } else {
        const first = port.integer(1, LAST_PORT);
        ranges.push(portRange(protocol, first, endPort.present ? endPort.integer(first, LAST_PORT) : first));
      }
    }
    return { ports: ports.length === 0 ? ALL_PORTS : unite(ranges), namedPorts };
  }

  checked(object, "apiVersion", "kind", "metadata", "spec", "status");
  const spec = checked(object.get("spec"), "podSelector", "policyTypes", "ingress", "egress");
  const types = spec.get("policyTypes").items();
  const isolates = types.map((type): Direction =>
    type.oneOf(["Ingress", "Egress"]) === "Egress" ? "egress" : "ingress",
  );
  if (types.length === 0)
    isolates.push("ingress", ...(spec.get("egress").items().length > 0 ? ["egress" as const] : []));

  function readRules(direction: Direction, peers: "from" | "to"): Rule[] {
    const rules = spec.get(direction).items();
    if (!isolates.includes(direction)) {
      if (rules.length > 0) warn(`${spec.get(direction).path} has no effect, as policyTypes leaves it out.`);
      return [];
    }
    return rules.map((rule) => ({
      policy: name,
      ...readPeers(checked(rule, peers, "ports").get(peers).items()),
      ...readPorts(rule.get("ports").items()),
    }));
  }

  return {
    name,
    subject: { namespaces: ownNamespace, pods: selector(spec.get("podSelector")) },
    isolates,
    ingress: readRules("ingress", "from"),
    egress: readRules("egress", "to"),
  };
}
