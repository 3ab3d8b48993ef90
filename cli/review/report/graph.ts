import { fenced, shorten } from "../../shared/markdown";
import { mermaidLabel } from "../../shared/mermaid";
import type { ConnectionChange } from "../model";

/** More arrows than this make a picture that says less than the table. */
const MOST_ARROWS = 15;
const STYLES = { allowed: "stroke:#2da44e,stroke-width:2px", lost: "stroke:#cf222e,stroke-width:2px" };

const label = (value: string) => mermaidLabel(shorten(value, 60));

export function connectionGraph(connections: readonly ConnectionChange[]): string {
  const shown = connections.slice(0, MOST_ARROWS);
  const nodes = new Map<string, string>();
  const node = (cluster: string, name: string, kind: string) => {
    const key = `${cluster} ${kind} ${name}`;
    const known = nodes.get(key);
    if (known !== undefined) return known;
    const id = `n${nodes.size}`;
    nodes.set(key, id);
    return kind === "External" || kind === "Host" ? `${id}([${label(name)}])` : `${id}[${label(name)}]`;
  };
  const arrows = shown.map(({ change, cluster, from, fromKind, to, toKind, ports }) => {
    const arrow = `${change === "allowed" ? "-->" : "-.->"}|${label(`${change === "allowed" ? "new" : "lost"}: ${ports.join(", ")}`)}|`;
    return `  ${node(cluster, from, fromKind)} ${arrow} ${node(cluster, to, toKind)}`;
  });
  const styles = shown.map(({ change }, index) => `  linkStyle ${index} ${STYLES[change]}`);
  const rest = connections.length > shown.length ? [`  more>"and ${connections.length - shown.length} more"]`] : [];
  return fenced(["flowchart LR", ...arrows, ...rest, ...styles], "mermaid");
}
