import { append } from "../../shared/collections";
import { mermaidLabel } from "../../shared/mermaid";
import { ENTITY_ENDS, EXTERNAL, type Analysis } from "../analysis";
import { byCluster, caveatLines, endNamer } from "./text";

const OUTSIDE_KINDS = new Set([EXTERNAL, "Host", ...Object.values(ENTITY_ENDS).map(({ kind }) => kind)]);

/** A flowchart with a box for each cluster and namespace. */
export function* mermaidLines(analysis: Analysis): Generator<string> {
  yield "flowchart LR";
  let serial = 0;
  for (const [cluster, rows] of byCluster(analysis.connections)) {
    const name = endNamer(rows);
    const nodes = new Map<string, string>();
    const boxes = new Map<string, string[]>();
    function node(id: string, kind: string): string {
      const text = name(id, kind);
      let key = nodes.get(text);
      if (key === undefined) {
        nodes.set(text, (key = `n${serial++}`));
        const slash = text.indexOf("/");
        if (OUTSIDE_KINDS.has(kind)) append(boxes, "", `${key}([${mermaidLabel(text)}])`);
        else append(boxes, text.slice(0, slash), `${key}[${mermaidLabel(text.slice(slash + 1))}]`);
      }
      return key;
    }
    for (const row of rows) {
      node(row.from, row.fromKind);
      node(row.to, row.toKind);
    }

    yield `  subgraph g${serial++}[${mermaidLabel(cluster)}]`;
    for (const [namespace, members] of boxes) {
      if (namespace !== "") yield `    subgraph g${serial++}[${mermaidLabel(namespace)}]`;
      for (const member of members) yield `${namespace === "" ? "" : "  "}    ${member}`;
      if (namespace !== "") yield "    end";
    }
    yield "  end";
    for (const row of rows) {
      yield `  ${node(row.from, row.fromKind)} -->|${mermaidLabel(row.ports.join(", "))}| ${node(row.to, row.toKind)}`;
    }
  }
  // A comment would not show in the picture, and a picture without them could mislead.
  for (const caveat of caveatLines({ ...analysis, warnings: [] })) yield `  n${serial++}>${mermaidLabel(caveat)}]`;
}
