import {
  type Budget,
  code,
  count,
  fenced,
  joinSections,
  type Section,
  tableHead,
  tableRow,
  text,
} from "../../shared/markdown";
import { blocks, canBeAccepted, TRAILER } from "../acceptance";
import { type Finding, isEffective, type Review, type Risk, type StackReview, type StackStatus } from "../model";
import { listOf } from "../risks/grants";
import { changeSections } from "./changes";
import { connectionGraph } from "./graph";
import { type Counts, countsOf } from "./summary";

const RULE_TITLES: Readonly<Record<Finding["rule"], string>> = {
  guard: "Stopped by the data guard",
  state: "State left behind",
  cluster: "Cluster",
  data: "Data",
  version: "Kubernetes version",
  iam: "Wider IAM",
  rbac: "Wider RBAC",
  privilege: "More privilege",
  exposure: "Public exposure",
  nodes: "Nodes",
  release: "Helm release",
};

const COLUMNS: Readonly<Record<keyof Counts, string>> = {
  create: "Create",
  update: "Update",
  replace: "Replace",
  delete: "Delete",
  forget: "Forget",
  move: "Move",
  import: "Import",
  drift: "Changed outside",
};
const USUAL_COLUMNS = new Set(["create", "update", "replace", "delete"]);

const STATUS_TEXT: Readonly<Record<StackStatus, string>> = {
  planned: "planned",
  stopped: "**stopped by the data guard**",
  unchanged: "not planned: unchanged",
  "not-selected": "not planned: changed, but not selected",
  "not-planned": "not planned",
  "waiting-for-upstream": "not planned: waiting for upstream",
  removed: "removed from the code",
  failed: "**failed**",
};

const MOST_ERROR_LINES = 40;

/** Returns a function that writes the report, whole or within a budget. */
export function markdownReport(review: Review): (budget?: Budget) => string {
  const { risks, restarts, stacks, caveats } = review;
  const summary: Section[] = [
    { items: [headline(review)], noun: "headline", essential: true },
    ...riskSections(risks),
    {
      head: "### Failed",
      items: stacks.flatMap(({ name, error }) =>
        error === undefined ? [] : `\n${code(name)}\n\n${fenced(errorLines(error))}`,
      ),
      noun: "error",
    },
    ...connectionSections(review),
    {
      head: `### Restarts\n\n${tableHead(["Workload", "Stack", "Why"])}`,
      items: restarts.map(({ workload, stack, why }) => tableRow([code(workload), code(stack), why])),
      noun: "restart",
    },
    { head: "### Not seen\n", items: caveats.map((caveat) => `- ${caveat}`), noun: "caveat" },
    ...stackSections(stacks),
  ];
  const changes = changeSections(stacks);
  return (budget) => joinSections([...summary, ...changes(budget !== undefined)], budget);
}

function errorLines(error: string): string[] {
  const lines = error.split("\n");
  const more = lines.length - MOST_ERROR_LINES;
  return more > 0 ? [...lines.slice(0, MOST_ERROR_LINES), `… ${count(more, "more line")}`] : lines;
}

function headline({ source, stacks, risks }: Review): string {
  const withStatus = (...statuses: StackStatus[]) => stacks.filter(({ status }) => statuses.includes(status)).length;
  const [blocking, failed] = [risks.filter(blocks).length, withStatus("failed")];
  const accepted = risks.filter((risk) => risk.accepted !== undefined).length;
  const warnings = risks.filter((risk) => !risk.blocking).length;
  const changes = stacks.flatMap((stack) => stack.changes.filter(isEffective));
  const resources = changes.filter(({ type }) => type !== "output").length;
  const isQuiet = changes.length === 0 && risks.length === 0 && withStatus("planned", "unchanged") === stacks.length;
  const verdict = [
    ...(failed > 0 ? [`${count(failed, "stack")} failed`] : []),
    ...(blocking > 0 ? [count(blocking, "blocking risk")] : []),
    ...(failed + blocking === 0 ? [isQuiet ? "no changes" : "no blocking risks"] : []),
    ...(accepted > 0 ? [`${accepted} accepted`] : []),
    ...(warnings > 0 ? [count(warnings, "warning")] : []),
  ];
  const [planned, unplanned] = [withStatus("planned", "stopped"), withStatus("not-planned", "waiting-for-upstream")];
  const scope = `${count(resources, "resource changes", "resources change")}. Planned ${planned} of ${count(stacks.length, "stack")}.`;
  const lines = [`## Keelson review: ${verdict.join(", ")}`, "", `${source} ${scope}`];
  if (unplanned > 0) {
    const subject =
      planned === 0 ? "**Nothing was planned.** This report" : `For ${count(unplanned, "stack")}, this report`;
    lines.push(
      "",
      `> ${subject} comes from the synthesized files alone. It cannot see drift, and may miss a replacement.`,
    );
  }
  return lines.join("\n");
}

function riskSections(risks: readonly Risk[]): Section[] {
  const line = (risk: Risk) => `- **${RULE_TITLES[risk.rule]}** in ${code(risk.stack)}: ${risk.message}`;
  const blocking = risks.filter(blocks);
  const howToAccept = `\nTo accept a risk, put its line in a commit message of this change, or pass its name to ${code("--accept")}.`;
  return [
    {
      head: "### Blocking\n",
      items: blocking.map(
        (risk) => line(risk) + (canBeAccepted(risk) ? `\\\n  ${code(`${TRAILER}: ${risk.name}`)}` : ""),
      ),
      tail: blocking.some(canBeAccepted) ? howToAccept : undefined,
      noun: "blocking risk",
      essential: true,
    },
    {
      head: "### Accepted\n",
      items: risks.flatMap((risk) =>
        risk.accepted === undefined ? [] : `${line(risk)}\\\n  ${code(risk.name)} was accepted ${text(risk.accepted)}.`,
      ),
      noun: "accepted risk",
    },
    { head: "### Warnings\n", items: risks.filter((risk) => !risk.blocking).map(line), noun: "warning" },
  ];
}

function connectionSections({ connections }: Review): Section[] {
  if (connections.length === 0) return [];
  const hasClusters = new Set(connections.map(({ cluster }) => cluster)).size > 1;
  const rows = connections.map(({ change, cluster, from, to, ports, stacks }) => {
    // A connection needs the consent of both ends, and is lost as soon as one withdraws it.
    const deploy = stacks.map(code).join(change === "allowed" ? " **and** " : " or ");
    const cells = [change === "allowed" ? "Newly allowed" : "Lost", code(from), code(to), listOf(ports, text), deploy];
    return tableRow(hasClusters ? [...cells, code(cluster)] : cells);
  });
  const titles = ["Change", "From", "To", "Ports", "After the deploy of", ...(hasClusters ? ["Cluster"] : [])];
  return [
    { head: `### Connections\n\n${tableHead(titles)}`, items: rows, noun: "connection" },
    { items: [connectionGraph(connections)], noun: "graph" },
  ];
}

function stackSections(stacks: readonly StackReview[]): Section[] {
  const listed = stacks
    .filter(({ status }) => status !== "unchanged")
    .map((stack) => ({ stack, counts: countsOf(stack) }));
  const columns = (Object.keys(COLUMNS) as (keyof Counts)[]).filter(
    (column) => USUAL_COLUMNS.has(column) || listed.some(({ counts }) => counts[column] > 0),
  );
  const rows = listed.map(({ stack: { name, status, note }, counts }) =>
    tableRow([
      code(name),
      STATUS_TEXT[status] + (note === undefined ? "" : ` (${text(note)})`),
      ...columns.map((column) => (counts[column] > 0 ? counts[column].toLocaleString("en-US") : "")),
    ]),
  );
  const unchanged = stacks.filter(({ status }) => status === "unchanged").map(({ name }) => code(name));
  return [
    {
      head: `### Stacks\n\n${tableHead(["Stack", "Status", ...columns.map((column) => COLUMNS[column])])}`,
      items: rows,
      noun: "stack",
    },
    { items: unchanged.length > 0 ? [`Unchanged, and so not planned: ${unchanged.join(", ")}.`] : [], noun: "list" },
  ];
}
