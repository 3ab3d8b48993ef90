import { readFileSync } from "node:fs";
import { parseCidr } from "../../../cli/network/addresses";
import type { Connection } from "../../../cli/network/analysis";
import { referencePath } from "../../support/requirements";

type End = string | readonly [first: number, last: number];
type Row = readonly [from: End, to: End, ports: string];

const numberOf = (address: string) => address.split(".").reduce((sum, byte) => sum * 256 + Number(byte), 0);

/** Two analysers may cut the same addresses into different ranges, so neighbours with equal ports are joined. */
function normalise(rows: readonly Row[]): string[] {
  const start = ([from, to]: Row) => (typeof from !== "string" ? from[0] : typeof to !== "string" ? to[0] : 0);
  const ranges = new Map<string, [number, number][]>();
  for (const row of rows.toSorted((a, b) => start(a) - start(b))) {
    const key = row.map((part) => (typeof part === "string" ? part : "outside")).join(" ");
    const joined = ranges.get(key) ?? [];
    ranges.set(key, joined);
    const range = row.find((part) => typeof part !== "string");
    const last = joined.at(-1);
    if (range && last && last[1] + 1 === range[0]) last[1] = range[1];
    else if (range) joined.push([...range]);
  }
  return [...ranges].map(([key, joined]) => `${key} ${joined.join(" ")}`.trim()).sort();
}

/** What the independent analyser found in one of the published cases. */
export function expectedConnections(name: string): string[] {
  const end = (text: string): End => {
    const [, first, last] = /^([\d.]+)-([\d.]+)\[External\]$/.exec(text) ?? [];
    return first && last ? [numberOf(first), numberOf(last)] : text;
  };
  const lines = readFileSync(referencePath("network", name, "expected.txt"), "utf8")
    .trim()
    .split("\n");
  return normalise(
    lines.map((line) => {
      const [from = "", to = "", ports = ""] = line.split(/ => | : /);
      let protocol = "";
      const listed = ports.split(",").map((port) => {
        protocol = /^[A-Z]+(?= )/.exec(port)?.[0] ?? protocol;
        return `${protocol}/${port.split(" ").at(-1)}`;
      });
      return [end(from), end(to), ports === "All Connections" ? "all" : listed.sort().join()];
    }),
  );
}

/** Keelson's connections in the form of {@link expectedConnections}. */
export function comparable(connections: readonly Connection[]): string[] {
  const end = (name: string, kind: string): End => {
    const range = kind === "External" ? parseCidr(name) : undefined;
    return range ? [Number(range[0]), Number(range[1]) - 1] : `${name}[${kind}]`;
  };
  return normalise(connections.map((c) => [end(c.from, c.fromKind), end(c.to, c.toKind), c.ports.toSorted().join()]));
}
