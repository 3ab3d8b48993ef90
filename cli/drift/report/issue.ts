import { messageOf } from "../../shared/errors";
import { GitHub, githubSettings, type Published } from "../../shared/github";
import { COMMENT_LIMIT } from "../../shared/markdown";
import type { StackReport } from "../findings";
import { markdownReport, reasonText } from "./markdown";
import { summaryOf } from "./wording";

/** The one open issue about a selection of stacks. A check of other stacks has its own, and so cannot close this one. */
export class DriftIssue {
  private readonly github = new GitHub(githubSettings());
  private readonly key: string;
  private readonly title: string;

  constructor(patterns: readonly string[], key = "") {
    const selection = [key, ...patterns.toSorted()].join(" ").trim();
    this.key = `drift ${selection}`.trim();
    this.title = selection ? `Drift in ${selection}`.slice(0, 200) : "Drift";
  }

  async report(stacks: readonly StackReport[]): Promise<void> {
    if (stacks.some(({ status }) => status === "drifted" || status === "failed")) {
      const budget = { limit: COMMENT_LIMIT, whereIsTheRest: "Run `keelson drift` to see all of it." };
      announce(await this.github.keepIssue(this.key, this.title, markdownReport(stacks, budget)));
    } else if (stacks.some(({ status }) => status === "clean")) {
      announce(await this.github.closeIssue(this.key, `No drift: ${summaryOf(stacks)}.`));
    } else {
      // As when the state is local to another machine. That is no evidence that the drift is gone.
      process.stderr.write("No stack is deployed, so the issue was left as it is.\n");
    }
  }

  /** Its own failure is only mentioned, so that it does not hide the first. */
  async reportFailure(error: unknown): Promise<void> {
    const body = `## Drift: the check could not start\n\n${reasonText(messageOf(error))}\n`;
    await this.github
      .keepIssue(this.key, this.title, body)
      .then(announce, (second: unknown) => process.stderr.write(`${messageOf(second)}\n`));
  }
}

function announce(published: Published | undefined): void {
  if (published) process.stderr.write(`Issue ${published.action}: ${published.url}\n`);
}
