import { forkPoint, git } from "./git";
import type { Risk } from "./model";

export const TRAILER = "Accept-Risk";

/** For each accepted name, plain text that says where it was accepted. */
export type Acceptances = ReadonlyMap<string, string>;

/** The names in `Accept-Risk:` lines of the commits since `ref`. A squash puts them anywhere in the message. */
export async function acceptedInCommits(ref: string, cwd: string): Promise<Acceptances> {
  const log = await git(["log", "-z", "--format=%h by %an%n%B", `${await forkPoint(ref, cwd)}..HEAD`], { cwd });
  const line = new RegExp(`^[ \\t]*${TRAILER}:(.+)$`, "gim");
  return new Map(
    log.split("\0").flatMap((commit) => {
      const [origin] = commit.split("\n", 1);
      return [...commit.matchAll(line)].map(([, name = ""]) => [name.trim(), `in commit ${origin}`] as const);
    }),
  );
}

/** Terraform itself refuses what the data guard stops, so accepting that would promise a deploy that cannot happen. */
export const canBeAccepted = (risk: Risk): boolean => risk.blocking && risk.rule !== "guard";

export const blocks = (risk: Risk): boolean => risk.blocking && risk.accepted === undefined;

export function withAcceptances(risks: readonly Risk[], acceptances: Acceptances): Risk[] {
  return risks.map((risk) => (canBeAccepted(risk) ? { ...risk, accepted: acceptances.get(risk.name) } : risk));
}
