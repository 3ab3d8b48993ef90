import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { UserError } from "../shared/errors";
import { caveatsOf, listConnections, type Analysis, type AnalysisOptions, type Connection } from "./analysis";
import { Network } from "./network";
import { jsonLines } from "./output/json";
import { mermaidLines } from "./output/mermaid";
import { answerLines, caveatLines, tableLines } from "./output/text";
import { parsePorts, type Ports } from "./ports";
import { answer, findParty, unknownParty, type Answer } from "./question";
import { clusterOfManifests } from "./sources/manifests";
import type { Source, SourceFlags } from "./sources/project";

export interface NetworkFlags extends SourceFlags {
  readonly manifests?: readonly string[];
  readonly namespace?: readonly string[];
  readonly from?: string;
  readonly to?: string;
  readonly port?: string;
  readonly json?: boolean;
  readonly mermaid?: boolean;
}

export async function runNetwork(patterns: readonly string[], flags: NetworkFlags): Promise<void> {
  const ports = checkFlags(patterns, flags);
  const source: Source = flags.manifests
    ? { clusters: [clusterOfManifests(flags.manifests)] }
    : await (require("./sources/project") as typeof import("./sources/project")).readStacksOrClusters(patterns, flags);
  const networks = source.clusters.map((cluster) => new Network(cluster));

  const { from, to } = flags;
  const answers = from !== undefined && to !== undefined ? answerAll(networks, from, to, ports) : undefined;
  const connections = answers
    ? answers.filter((each) => each.allowed).map(toConnection)
    : list(networks, source, flags);
  const { unevaluated, warnings } = caveatsOf(networks);
  const analysis: Analysis = { connections, unevaluated, warnings: [...(source.failures ?? []), ...warnings] };

  const caveats = caveatLines(analysis);
  if (flags.json) await print(jsonLines(analysis, answers));
  else if (flags.mermaid) await print(mermaidLines(analysis));
  else await print(answers ? answerLines(answers) : tableLines(analysis), caveats.length > 0 ? ["", ...caveats] : []);
  if (flags.json || flags.mermaid) for (const caveat of caveats) process.stderr.write(`${caveat}\n`);
  if (source.failures?.length) throw new UserError("The result leaves out the clusters that could not be read.");
}

function checkFlags(patterns: readonly string[], flags: NetworkFlags): Ports | undefined {
  if (flags.manifests && patterns.length > 0) {
    throw new UserError(`Name either stacks (${patterns.join(", ")}) or --manifests. Repeat the flag for each path.`);
  }
  if ((flags.context ?? flags.kubeconfig) !== undefined && !flags.live) {
    throw new UserError("--context and --kubeconfig choose a cluster to read. Add --live.");
  }
  if (flags.port === undefined) return undefined;
  if (flags.from === undefined || flags.to === undefined) throw new UserError("--port needs both --from and --to.");
  const ports = parsePorts(flags.port);
  if (!ports) throw new UserError(`--port "${flags.port}" is not a port. Write it like 443, UDP/53 or TCP/8000-9000.`);
  return ports;
}

/** One answer for each cluster that has both ends. */
function answerAll(networks: readonly Network[], from: string, to: string, ports: Ports | undefined): Answer[] {
  const answers = networks.flatMap((network) => {
    const [source, target] = [findParty(network, from), findParty(network, to)];
    return source && target ? [answer(network, source, target, ports)] : [];
  });
  if (answers.length > 0) return answers;
  const missing = [from, to].find((text) => !networks.some((network) => findParty(network, text)));
  if (missing !== undefined) throw unknownParty(networks, missing);
  throw new UserError(`${from} and ${to} are in different clusters. Ask about an address instead of one of them.`);
}

function toConnection({ cluster, from, fromKind, to, toKind, ports }: Answer): Connection {
  return { cluster, from, fromKind, to, toKind, ports };
}

function list(networks: readonly Network[], source: Source, flags: NetworkFlags): Connection[] {
  for (const namespace of flags.namespace ?? []) {
    if (!networks.some((network) => [...network.workloads.keys()].some((each) => each.namespace === namespace))) {
      throw new UserError(`There is no workload in the namespace "${namespace}". Check --namespace.`);
    }
  }
  const focus: AnalysisOptions["focus"] = (workload, cluster) =>
    (source.focus?.(workload, cluster) ?? true) && (flags.namespace?.includes(workload.namespace) ?? true);
  const forPeople = !flags.json;
  const only = flags.from ?? flags.to;
  if (only === undefined) return networks.flatMap((network) => listConnections(network, { forPeople, focus }));

  if (!networks.some((network) => findParty(network, only))) throw unknownParty(networks, only);
  return networks.flatMap((network) => {
    const party = findParty(network, only);
    if (party === undefined) return [];
    if (party.pods === undefined) {
      return [...network.workloads]
        .filter(([workload]) => focus(workload, network.cluster))
        .map(([workload, pods]) => ({ ...workload, pods }))
        .map((other) => (flags.from === undefined ? answer(network, other, party) : answer(network, party, other)))
        .filter((each) => each.allowed)
        .map(toConnection);
    }
    const end = flags.from === undefined ? "to" : "from";
    return listConnections(network, { forPeople, focus: ({ id }) => id === party.id }).filter(
      (each) => each[end] === party.id && each[`${end}Kind`] === party.kind,
    );
  });
}

async function print(...parts: Iterable<string>[]): Promise<void> {
  function* chunks(): Generator<string> {
    let chunk = "";
    for (const part of parts) {
      for (const line of part) {
        chunk += `${line}\n`;
        if (chunk.length < 65_536) continue;
        yield chunk;
        chunk = "";
      }
    }
    yield chunk;
  }
  // main.ts deals with a failure to write.
  await pipeline(Readable.from(chunks()), process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall !== "write") throw error;
  });
}
