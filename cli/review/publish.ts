import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "../shared/errors";
import { code, COMMENT_LIMIT } from "../shared/markdown";
import type { Review } from "./model";
import { reviewJson } from "./report/json";
import { markdownReport } from "./report/markdown";

export interface PublishOptions {
  readonly json?: boolean;
  readonly output?: string;
  readonly summary?: boolean;
  /** A pull request's number. */
  readonly comment?: number;
  readonly commentKey: string;
}

/** GitHub drops a step's summary that is larger than 1 MiB. */
const SUMMARY_BYTES = 1_000_000;
const MOST_BYTES_PER_CHARACTER = 3;

/** Checks at once that the report can go where it should, and returns the function that sends it there. */
export function publisher(options: PublishOptions): (review: Review) => Promise<void> {
  const summaryFile = options.summary ? process.env.GITHUB_STEP_SUMMARY : undefined;
  if (options.summary && !summaryFile) {
    throw new UserError(
      "--summary needs GITHUB_STEP_SUMMARY, which GitHub Actions sets. Elsewhere, use --output FILE.",
    );
  }
  const comment = options.comment === undefined ? undefined : commenter(options.comment, options.commentKey);

  return async (review) => {
    const render = markdownReport(review);
    const whole = render();
    const within = (limit: number, whereIsTheRest: string) =>
      whole.length <= limit ? whole : render({ limit, whereIsTheRest });
    const inFile = options.output
      ? `The whole report is in ${code(options.output)}.`
      : `${code("--output FILE")} writes the whole report.`;
    const fitsSummary = Buffer.byteLength(whole) <= SUMMARY_BYTES;
    const report = within(
      COMMENT_LIMIT,
      summaryFile && fitsSummary ? `The whole report is in ${jobSummary()}.` : inFile,
    );

    process.stdout.write(options.json ? reviewJson(review) : report);
    if (options.output) write(options.output, whole, writeFileSync);
    if (summaryFile) {
      write(
        summaryFile,
        fitsSummary ? whole : within(SUMMARY_BYTES / MOST_BYTES_PER_CHARACTER, inFile),
        appendFileSync,
      );
    }
    await comment?.(report);
  };
}

function commenter(pullRequest: number, key: string): (report: string) => Promise<void> {
  const { GitHub, githubSettings } = require("../shared/github") as typeof import("../shared/github");
  const github = new GitHub(githubSettings());
  return async (report) => {
    const { action, url } = await github.keepComment(pullRequest, key, report);
    process.stderr.write(`Comment ${action}: ${url}\n`);
  };
}

function jobSummary(): string {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: run } = process.env;
  return server && run ? `[the job summary](${server}/${repository}/actions/runs/${run})` : "the job summary";
}

function write(path: string, report: string, how: (path: string, data: string) => void): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    how(path, report);
  } catch (error) {
    throw new UserError(`Cannot write the report to ${path}: ${messageOf(error)}`);
  }
}
