import { groupBy } from "../../shared/collections";
import { count, oneLine } from "../../shared/markdown";
import type { Analysis, Connection } from "../analysis";
import type { Answer, Verdict } from "../question";

/** A longer end, such as a list of exceptions, runs over its column instead of widening it. */
const WIDEST_COLUMN = 56;

/** Returns how to write an end: with its kind only where two ends of a cluster share a name. */
export function endNamer(connections: readonly Connection[]): (id: string, kind: string) => string {
  const kinds = new Map<string, string>();
  const shared = new Set<string>();
  const note = (id: string, kind: string) => ((kinds.get(id) ?? kind) === kind ? kinds.set(id, kind) : shared.add(id));
  for (const { from, fromKind, to, toKind } of connections) {
    note(from, fromKind);
    note(to, toKind);
  }
  const names = new Map([...kinds.keys()].map((id) => [id, oneLine(id)]));
  return (id, kind) => (shared.has(id) ? oneLine(`${id}[${kind}]`) : (names.get(id) ?? id));
}

export function byCluster(connections: readonly Connection[]): Map<string, Connection[]> {
  return groupBy(connections, ({ cluster }) => cluster);
}

export function* tableLines({ connections }: Analysis): Generator<string> {
  if (connections.length === 0) yield "No connections are allowed.";
  let first = true;
  for (const [cluster, rows] of byCluster(connections)) {
    const name = endNamer(rows);
    const widen = (width: number, text: string) => (text.length > WIDEST_COLUMN ? width : Math.max(width, text.length));
    const fromWidth = rows.reduce((width, row) => widen(width, name(row.from, row.fromKind)), "FROM".length);
    const toWidth = rows.reduce((width, row) => widen(width, name(row.to, row.toKind)), "TO".length);
    const line = (from: string, to: string, ports: string) =>
      `${from.padEnd(fromWidth)}  ${to.padEnd(toWidth)}  ${ports}`;
    yield `${first ? "" : "\n"}Cluster ${oneLine(cluster)}: ${count(rows.length, "connection")}\n`;
    yield line("FROM", "TO", "PORTS");
    for (const row of rows) yield line(name(row.from, row.fromKind), name(row.to, row.toKind), row.ports.join(", "));
    first = false;
  }
}

export function* answerLines(answers: readonly Answer[]): Generator<string> {
  const ports = (list: readonly string[]) => (list[0] === "all" ? "all ports" : list.join(", "));
  function explain(what: string, { status, policies, ports: allowed }: Verdict): string {
    if (status === "open") return `  ${what}: allowed, as no policy isolates it`;
    const names = oneLine(policies.join(", "));
    if (status === "allowed") return `  ${what}: allowed on ${ports(allowed)} by ${names}`;
    return `  ${what}: denied, as no rule allows it and it is isolated by ${names}`;
  }
  for (const each of answers) {
    const [from, to] = [oneLine(each.from), oneLine(each.to)];
    const place = answers.length > 1 ? ` in cluster ${oneLine(each.cluster)}` : "";
    yield each.allowed
      ? `yes: ${from} can reach ${to} on ${ports(each.ports)}${place}`
      : `no: ${from} cannot reach ${to}${place}`;
    if (each.egress) yield explain(`egress from ${from}`, each.egress);
    if (each.ingress) yield explain(`ingress to ${to}`, each.ingress);
    if (each.note) yield `  ${oneLine(each.note)}`;
  }
}

/** What qualifies a result, one line each. */
export function caveatLines({ unevaluated, warnings }: Omit<Analysis, "connections">): string[] {
  return [
    ...unevaluated.map(({ cluster, apiVersion, kind, namespace, name, reason }) => {
      const object = namespace === undefined ? name : `${namespace}/${name}`;
      return `Not evaluated: ${kind} ${object} (${apiVersion}) in ${cluster}: ${reason}.`;
    }),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].map(oneLine);
}
