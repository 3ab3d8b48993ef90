import { diffConnections } from "../../../cli/review/connections";

const metadata = (name: string) => ({ name, namespace: "shop" });
const workload = (name: string, image = "1") => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: metadata(name),
  spec: { template: { metadata: { labels: { app: name } }, spec: { containers: [{ name, image }] } } },
});
const policy = (app: string, spec: object) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: metadata(app),
  spec: { podSelector: { matchLabels: { app } }, policyTypes: ["Ingress", "Egress"], ...spec },
});
const ports = (...numbers: number[]) => numbers.map((port) => ({ port }));
const pods = (app: string) => [{ podSelector: { matchLabels: { app } } }];

function changes(before: object, after: object): string[] {
  const db = [workload("db"), policy("db", { ingress: [{ from: pods("web"), ports: ports(1, 3, 5) }] })];
  const { connections } = diffConnections("c", [
    {
      stack: "front",
      isChanged: true,
      before: [workload("web"), policy("web", before)],
      after: [workload("web", "2"), policy("web", after)],
    },
    { stack: "back", isChanged: false, before: db, after: db },
  ]);
  return connections.map((each) => `${each.change} ${each.from} > ${each.to} ${each.ports} by ${each.stacks}`);
}

test("only the ports that change, and that the other end admits, are listed", () => {
  const to = (...numbers: number[]) => ({ egress: [{ to: pods("db"), ports: ports(...numbers) }] });
  expect(changes(to(1, 3), to(3, 5, 7))).toEqual([
    "allowed shop/web > shop/db TCP/5 by front",
    "lost shop/web > shop/db TCP/1 by front",
  ]);
  expect(changes(to(1), to(1))).toEqual([]);
});

test("addresses are compared as sets, however their ranges are cut", () => {
  const to = (...cidrs: string[]) => ({
    egress: [{ to: cidrs.map((cidr) => ({ ipBlock: { cidr } })), ports: ports(443) }],
  });
  expect(changes(to("203.0.113.0/25"), to("203.0.113.0/24"))).toEqual([
    "allowed shop/web > 203.0.113.128/25 TCP/443 by front",
  ]);
  expect(changes(to("203.0.113.0/24"), to("203.0.113.0/25", "203.0.113.128/25"))).toEqual([]);
});

test("a deleted policy opens the pods that it isolated", () => {
  const stack = { stack: "s", isChanged: true, before: [workload("web"), policy("web", {})], after: [workload("web")] };
  expect(diffConnections("c", [stack]).connections).toMatchObject([
    { change: "allowed", from: "0.0.0.0/0", to: "shop/web", ports: ["all"] },
    { change: "allowed", from: "shop/web", to: "0.0.0.0/0", ports: ["all"] },
  ]);
});
