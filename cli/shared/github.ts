import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";
import { messageOf, UserError } from "./errors";

export interface GitHubSettings {
  readonly token: string;
  /** `owner/name`. */
  readonly repository: string;
  readonly apiUrl: string;
}

/** Reads the variables that GitHub Actions sets. Call it before long work, so that a missing one is reported at once. */
export function githubSettings(env: NodeJS.ProcessEnv = process.env): GitHubSettings {
  const token = env.GITHUB_TOKEN || env.GH_TOKEN;
  if (!token) throw new UserError("Set GITHUB_TOKEN to a token that may write to the repository's issues or comments.");
  const repository = env.GITHUB_REPOSITORY ?? "";
  if (!/^[\w.-]+\/[\w.-]+$/.test(repository)) {
    throw new UserError(`Set GITHUB_REPOSITORY to the repository's owner/name. It is ${JSON.stringify(repository)}.`);
  }
  return { token, repository, apiUrl: env.GITHUB_API_URL || "https://api.github.com" };
}

export interface Published {
  readonly action: "created" | "updated" | "unchanged" | "closed";
  readonly url: string;
}

interface Post {
  readonly body?: string | null;
  readonly user: { readonly login: string; readonly type: string } | null;
}

const LONGEST_WAIT_SECONDS = 120;
const RATE_LIMIT_RETRIES = 3;

/** Keeps one comment or one issue up to date. Each is found again by a hidden marker that holds its `key`. */
export class GitHub {
  private readonly client: Octokit;
  private readonly repo: { readonly owner: string; readonly repo: string };

  constructor(private readonly settings: GitHubSettings) {
    const [owner = "", repo = ""] = settings.repository.split("/");
    this.repo = { owner, repo };
    const waitAndRetry = (seconds: number, _request: unknown, _client: unknown, retries: number) => {
      const worthIt = seconds <= LONGEST_WAIT_SECONDS && retries < RATE_LIMIT_RETRIES;
      if (worthIt) process.stderr.write(`GitHub's rate limit is reached. Trying again in ${seconds} s.\n`);
      return worthIt;
    };
    const quiet = () => {};
    this.client = new (Octokit.plugin(throttling, retry))({
      auth: settings.token,
      baseUrl: settings.apiUrl.replace(/\/$/, ""),
      userAgent: "keelson",
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
      throttle: { onRateLimit: waitAndRetry, onSecondaryRateLimit: waitAndRetry },
      // The throttling plugin alone handles 403 and 429: it knows how long to wait.
      retry: { doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451] },
    });
  }

  /** `markdown` must be within `COMMENT_LIMIT`. */
  keepComment(pullRequest: number, key: string, markdown: string): Promise<Published> {
    return this.explaining(`comment on pull request ${pullRequest}`, "pull-requests", async () => {
      const { issues } = this.client.rest;
      const thread = { ...this.repo, issue_number: pullRequest };
      const all = await this.client.paginate(issues.listComments, { ...thread, per_page: 100 });
      const [comment, ...extras] = await this.ours(all, key);
      // Two runs at once, or a request repeated after a lost answer, can each have made one.
      for (const extra of extras) await issues.deleteComment({ ...this.repo, comment_id: extra.id });
      const body = marker(key) + markdown;
      if (comment === undefined) {
        return { action: "created", url: (await issues.createComment({ ...thread, body })).data.html_url };
      }
      if (comment.body?.trimEnd() === body.trimEnd()) return { action: "unchanged", url: comment.html_url };
      await issues.updateComment({ ...this.repo, comment_id: comment.id, body });
      return { action: "updated", url: comment.html_url };
    });
  }

  /** Updates the open issue of this key, or opens one. `markdown` must be within `COMMENT_LIMIT`. */
  keepIssue(key: string, title: string, markdown: string): Promise<Published> {
    return this.explaining("write an issue", "issues", async () => {
      const { issues } = this.client.rest;
      const [issue, ...extras] = await this.openIssues(key);
      for (const extra of extras) await issues.update({ ...this.repo, issue_number: extra.number, state: "closed" });
      const body = marker(key) + markdown;
      if (issue === undefined) {
        return { action: "created", url: (await issues.create({ ...this.repo, title, body })).data.html_url };
      }
      if (issue.title === title && issue.body?.trimEnd() === body.trimEnd()) {
        return { action: "unchanged", url: issue.html_url };
      }
      await issues.update({ ...this.repo, issue_number: issue.number, title, body });
      return { action: "updated", url: issue.html_url };
    });
  }

  /** Closes the open issue of this key, if there is one, with a last comment. Its body stays as the record. */
  closeIssue(key: string, comment: string): Promise<Published | undefined> {
    return this.explaining("close an issue", "issues", async () => {
      const open = await this.openIssues(key);
      for (const { number } of open) {
        const issue = { ...this.repo, issue_number: number };
        await this.client.rest.issues.createComment({ ...issue, body: comment });
        await this.client.rest.issues.update({ ...issue, state: "closed", state_reason: "completed" });
      }
      return open[0] && { action: "closed", url: open[0].html_url };
    });
  }

  private async openIssues(key: string) {
    const query = { ...this.repo, state: "open", direction: "asc", per_page: 100 } as const;
    const all = await this.client.paginate(this.client.rest.issues.listForRepo, query);
    return this.ours(
      all.filter((issue) => issue.pull_request === undefined),
      key,
    );
  }

  /** Anyone can paste the marker into a post that they can edit later, so the author must match too. */
  private async ours<T extends Post>(posts: readonly T[], key: string): Promise<T[]> {
    const marked = posts.filter((post) => post.body?.startsWith(marker(key).trimEnd()));
    if (marked.length === 0) return [];
    const login = await this.client.rest.users.getAuthenticated().then(
      ({ data }) => data.login,
      (error: unknown) => {
        // An app's token, such as the one of GitHub Actions, belongs to no user.
        if (statusOf(error) === 403 && !isRateLimit(error)) return undefined;
        throw error;
      },
    );
    return marked.filter(({ user }) => (login === undefined ? user?.type === "Bot" : user?.login === login));
  }

  private async explaining<T>(task: string, permission: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const status = statusOf(error);
      if (status === undefined) throw error;
      let remedy = `Check that ${this.settings.apiUrl} is up, and run the command again.`;
      if (isRateLimit(error)) remedy = "Run the command again when the rate limit has reset.";
      else if (status === 401) remedy = "Check GITHUB_TOKEN.";
      else if (status === 403 || status === 404) {
        remedy = `Check that it exists, and that the token has the permission "${permission}: write".`;
      }
      throw new UserError(`Could not ${task} in ${this.settings.repository}: ${messageOf(error)}. ${remedy}`);
    }
  }
}

function marker(key: string): string {
  return `<!-- keelson:${encodeURIComponent(key)} -->\n`;
}

function statusOf(error: unknown): number | undefined {
  return error instanceof Error && "status" in error && typeof error.status === "number" ? error.status : undefined;
}

function isRateLimit(error: unknown): boolean {
  return statusOf(error) === 429 || /rate limit/i.test(messageOf(error));
}
