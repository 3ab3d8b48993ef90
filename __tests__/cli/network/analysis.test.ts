import fc from "fast-check";
import { parseCidr, toCidrs } from "../../../cli/network/addresses";
import { analyseNetwork } from "../../../cli/network/analysis";
import type { NetworkObject } from "../../../cli/network/field";
import { difference, intersection, unite, type Intervals } from "../../../cli/network/intervals";
import { app, denyAll, deployment, lines, policy } from "./objects";

const analyse = (...objects: NetworkObject[]) => analyseNetwork([{ cluster: "c", objects }]);
const reach = (...objects: NetworkObject[]) => lines(analyse(...objects).connections);
const [a, b] = [deployment("n/a"), deployment("n/b", [{ name: "web", containerPort: 8080 }])];
const closed = [a, b, denyAll("n")];

test("both ends must allow a connection, and it has the ports that they share", () => {
  const out = policy("n/a", {
    podSelector: app("a"),
    egress: [{ to: [{ podSelector: {} }], ports: [{ port: 80, endPort: 90 }] }],
  });
  const into = policy("n/b", {
    podSelector: app("b"),
    ingress: [{ ports: [{ port: 85, endPort: 99 }, { protocol: "UDP" }] }],
  });
  expect(reach(...closed, out)).toEqual([]);
  expect(reach(...closed, out, into)).toEqual(["0.0.0.0/0 > n/b TCP/85-99,UDP/1-65535", "n/a > n/b TCP/85-90"]);
});

test("a named port means what the destination says, and nothing outside the cluster", () => {
  const out = policy("n/a", {
    podSelector: app("a"),
    egress: [{ ports: [{ port: "web" }, { port: "web", protocol: "UDP" }] }],
  });
  expect(reach(a, b, out).filter((line) => line.startsWith("n/a"))).toEqual(["n/a > n/b TCP/8080"]);
});

test("overlapping blocks are split by their ports, in both families", () => {
  const egress = [
    { to: [{ ipBlock: { cidr: "10.0.0.0/8", except: ["10.0.0.0/9"] } }], ports: [{ port: 1 }] },
    { to: [{ ipBlock: { cidr: "10.192.0.0/10" } }, { ipBlock: { cidr: "2001:db8::/32" } }], ports: [{ port: 3 }] },
  ];
  expect(reach(a, denyAll("n"), policy("n/a", { egress }))).toEqual([
    "n/a > 10.128.0.0/10 TCP/1",
    "n/a > 10.192.0.0/10 TCP/1,TCP/3",
    "n/a > 2001:db8::/32 TCP/3",
  ]);
});

describe("pods", () => {
  const owned = (kind: string, name: string, owner: [string, string], labels = {}) => ({
    apiVersion: kind === "Pod" ? "v1" : "apps/v1",
    kind,
    metadata: { namespace: "n", name, labels, ownerReferences: [{ kind: owner[0], name: owner[1], controller: true }] },
  });
  const pod = (name: string, labels = {}) => owned("Pod", name, ["ReplicaSet", "a-1"], labels);
  const ends = (...objects: NetworkObject[]) =>
    analyse(...objects).connections.flatMap(({ to, toKind }) => (toKind === "External" ? [] : `${to} ${toKind}`));

  test("are named after the highest owner that is known", () => {
    expect(ends(pod("x"), pod("y"))).toEqual(["n/a-1 ReplicaSet"]);
    expect(ends(pod("x"), owned("ReplicaSet", "a-1", ["Deployment", "a"]), a)).toEqual(["n/a Deployment"]);
  });

  test("of one owner that policies tell apart each count", () => {
    const canary = policy("n/canary", { podSelector: { matchLabels: { canary: "yes" } }, ingress: [{}] });
    expect(ends(pod("x"), denyAll("n"), canary)).toEqual([]);
    expect(ends(pod("y", { canary: "yes" }), pod("x"), denyAll("n"), canary)).toEqual(["n/a-1 ReplicaSet"]);
  });
});

describe("what it cannot evaluate", () => {
  const foreign = (apiVersion: string, kind: string, spec = {}) => ({
    apiVersion,
    kind,
    metadata: { namespace: "n", name: "x" },
    spec,
  });

  test.each([
    ["policy.networking.k8s.io/v1alpha1", "AdminNetworkPolicy"],
    ["projectcalico.org/v3", "NetworkPolicy"],
    ["crd.projectcalico.org/v1", "GlobalNetworkPolicy"],
    ["cilium.io/v2", "CiliumClusterwideNetworkPolicy"],
    ["security.istio.io/v1", "AuthorizationPolicy"],
  ])("%s %s is named", (apiVersion, kind) => {
    expect(analyse(a, foreign(apiVersion, kind)).unevaluated).toMatchObject([{ apiVersion, kind, name: "x" }]);
  });

  test("a part of a Cilium policy is named, and allows nothing", () => {
    const spec = {
      endpointSelector: {},
      egress: [{ toServices: [{}], toPorts: [{ ports: [{ port: "80" }] }] }],
      ingressDeny: [{}],
    };
    const { connections, unevaluated } = analyse(a, foreign("cilium.io/v2", "CiliumNetworkPolicy", spec));
    expect(connections).toEqual([]);
    expect(unevaluated[0]?.reason).toMatch(/spec.ingressDeny, spec.egress\[0\].toServices/);
  });

  test("a host name with no rule that watches DNS allows nothing", () => {
    const spec = { endpointSelector: {}, egress: [{ toFQDNs: [{ matchName: "example.com" }] }] };
    const { connections, warnings } = analyse(...closed, foreign("cilium.io/v2", "CiliumNetworkPolicy", spec));
    expect(connections).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining("watches their DNS")]);
  });
});

test("a misspelt kind and a custom workload are left out with a warning", () => {
  const others = [
    { ...denyAll("n"), kind: "Networkpolicy" },
    { ...b, apiVersion: "example.com/v1" },
  ];
  expect(analyse(a, ...others).warnings).toEqual([
    expect.stringMatching(/"Networkpolicy" of "networking.k8s.io\/v1" is not a known/),
    expect.stringMatching(/"Deployment" of "example.com\/v1" is not a known/),
  ]);
});

test("a misspelt field opens what Kubernetes would open, with a warning", () => {
  const { connections, warnings } = analyse(
    a,
    denyAll("n"),
    policy("n/a", { ingress: [{ form: [{ podSelector: {} }] }] }),
  );
  expect(lines(connections)).toEqual(["0.0.0.0/0 > n/a all"]);
  expect(warnings).toEqual([expect.stringContaining("NetworkPolicy n/a: spec.ingress[0].form is not a field")]);
});

test.each([
  [{ ingress: [{ from: [{ ipBlock: { cidr: "10.0.0.0/33" } }] }] }, /ipBlock.cidr is "10.0.0.0\/33"/],
  [{ ingress: [{ from: [{}] }] }, /from\[0\] is \{\}/],
  [{ ingress: [{ ports: [{ port: 90, endPort: 80 }] }] }, /endPort is 80/],
  [{ ingress: { from: [] } }, /spec.ingress is .* a list/],
  [{ podSelector: { matchExpressions: [{ key: "a", operator: "in", values: ["b"] }] } }, /operator is "in"/],
])("a policy that Kubernetes would refuse is an error: %j", (spec, message) => {
  expect(() => analyse(a, policy("n/bad", spec))).toThrow(message);
});

test("sets of intervals agree with sets of numbers, and survive being written as CIDRs", () => {
  const interval = fc.tuple(fc.nat(60), fc.integer({ min: 1, max: 12 })).map(([at, size]) => [at, at + size] as const);
  const members = (set: Intervals<number>) =>
    [...Array(80).keys()].filter((n) => set.some(([s, e]) => s <= n && n < e));
  fc.assert(
    fc.property(fc.array(interval), fc.array(interval), (first, second) => {
      const [x, y] = [unite(first), unite(second)];
      expect(members(x)).toEqual(members(first));
      expect(members(intersection(x, y))).toEqual(members(x).filter((n) => members(y).includes(n)));
      expect(members(difference(x, y))).toEqual(members(x).filter((n) => !members(y).includes(n)));
      const addresses = x.map(([start, end]) => [BigInt(start), BigInt(end)] as const);
      expect(unite(toCidrs(addresses).map((cidr) => parseCidr(cidr)!)).join()).toBe(addresses.join());
    }),
    { seed: 4, numRuns: 100 },
  );
});
