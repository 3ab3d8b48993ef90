import fc from "fast-check";
import { Peer, type Port } from "keelson";
import { Program, workload } from "./program";

// Even numbers only, so that no two ports join into a range.
const port = fc.record({
  port: fc.constantFrom(80, 444, 5432, 8080),
  protocol: fc.constantFrom("TCP", "UDP", "SCTP"),
});
const ports = fc.uniqueArray(port, { minLength: 1, maxLength: 3, selector: (each) => JSON.stringify(each) });

const workloads = fc.uniqueArray(
  fc.record({ namespace: fc.constantFrom("red", "green", "blue"), name: fc.constantFrom("a", "b", "c", "d"), ports }),
  { minLength: 2, maxLength: 8, selector: ({ namespace, name }) => namespace + name },
);
const allows = fc.array(
  fc.record({
    own: fc.nat(),
    other: fc.nat(),
    direction: fc.constantFrom("to", "from"),
    peer: fc.constantFrom("workload", "service", "selector", "namespace", "cidr", "host"),
    ports: fc.option(ports, { nil: undefined }),
  }),
  { maxLength: 10 },
);

test("what is reachable is exactly what was declared, plus DNS", () => {
  fc.assert(
    fc.property(fc.constantFrom("calico", "cilium"), workloads, allows, (cni, specs, rules) => {
      const program = new Program({ cni, enables: ["sctp"] });
      const namespaces = new Map(["red", "green", "blue"].map((name) => [name, program.namespace(name)]));
      const all = specs.map((spec) => ({
        ...spec,
        id: `${spec.namespace}/${spec.name}`,
        construct: workload(namespaces.get(spec.namespace)!, spec.name, spec.ports),
      }));

      const declared = new Map<string, Set<string>>();
      function declare(from: string, to: string, given: readonly Port[]): void {
        const key = `${from} > ${to}`;
        const texts = given.map((each) => `${each.protocol}/${each.port}`);
        if (from !== to) declared.set(key, new Set([...(declared.get(key) ?? []), ...texts]));
      }
      for (const { id } of all) {
        declare(id, "kube-system/kube-dns", [
          { port: 53, protocol: "TCP" },
          { port: 53, protocol: "UDP" },
        ]);
      }

      for (const rule of rules) {
        const [own, other] = [all[rule.own % all.length]!, all[rule.other % all.length]!];
        const outward = rule.direction === "to";
        const kind = rule.peer === "host" && !(outward && cni === "cilium") ? "cidr" : rule.peer;
        const [cidr, host] = [`10.${(rule.other % 4) * 2}.0.0/16`, `${other.name}.example.com`];
        const selector = { namespace: other.namespace, labels: { "app.kubernetes.io/name": other.name } };
        const neighbours = all.filter((each) => each.namespace === other.namespace).map(({ id }) => id);
        const [peer, ends] = (
          {
            workload: [other.construct, [other.id]],
            service: [other.construct.service!, [other.id]],
            selector: [Peer.pods(selector), [other.id]],
            namespace: [namespaces.get(other.namespace)!, neighbours],
            cidr: [Peer.cidr(cidr), [cidr]],
            host: [Peer.host(host), [host]],
          } as const
        )[kind];
        const hasDefaults = !outward || kind === "workload" || kind === "service";
        const used = rule.ports ?? (outward ? other : own).ports;
        own.construct[outward ? "allowTo" : "allowFrom"](peer, { ports: hasDefaults ? rule.ports : used });
        for (const end of ends) declare(outward ? own.id : end, outward ? end : own.id, used);
      }

      const sortPorts = (line: string) => line.replace(/\S+$/, (list) => list.split(",").sort().join());
      const expected = [...declared].map(([ends, set]) => sortPorts(`${ends} ${[...set].join()}`));
      expect(program.connections({ dns: true }).map(sortPorts).sort()).toEqual(expected.sort());
    }),
    { seed: 20_251, numRuns: 150 },
  );
});
