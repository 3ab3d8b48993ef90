import type { Analysis } from "../analysis";
import type { Answer } from "../question";

const SCHEMA_VERSION = 1;

/** One JSON document with a connection on each line, made piece by piece because there may be millions. */
export function* jsonLines({ connections, ...caveats }: Analysis, answers?: readonly Answer[]): Generator<string> {
  const allowed = answers?.some((answer) => answer.allowed);
  const head = JSON.stringify({ schemaVersion: SCHEMA_VERSION, allowed, answers, ...caveats }, null, 2);
  yield `${head.slice(0, -"\n}".length)},\n  "connections": [`;
  for (const [index, connection] of connections.entries()) {
    yield `    ${JSON.stringify(connection)}${index < connections.length - 1 ? "," : ""}`;
  }
  yield "  ]\n}";
}
