import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Post {
  readonly id: number;
  readonly user: { readonly login: string; readonly type: "Bot" | "User" };
  body: string;
}

export interface Comment extends Post {
  /** The number of its issue or pull request. */
  readonly thread: number;
}

export interface Issue extends Post {
  readonly number: number;
  title: string;
  state: "open" | "closed";
  readonly pull_request?: object;
}

export interface Refusal {
  readonly status: number;
  readonly message: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export const ACTIONS_BOT = { login: "github-actions[bot]", type: "Bot" } as const;
const TOKEN = "stand-in-token";
const REPOSITORY = "acme/platform";

/** The part of GitHub's REST API that holds issues and comments, on loopback. */
export class GitHubStandIn {
  comments: Comment[] = [];
  readonly issues: Issue[] = [];
  /** `METHOD path` of every request. */
  readonly requests: string[] = [];
  /** Each is the answer to one of the next requests. */
  readonly refusals: Refusal[] = [];
  /** Whose token it is. */
  user: Post["user"] = ACTIONS_BOT;
  private nextId = 100_000;
  private readonly server = createServer((request, response) => void this.answer(request, response));

  static async start(): Promise<GitHubStandIn> {
    const github = new GitHubStandIn();
    await once(github.server.listen(0, "127.0.0.1"), "listening");
    return github;
  }

  get env() {
    const { port } = this.server.address() as AddressInfo;
    return { GITHUB_API_URL: `http://127.0.0.1:${port}`, GITHUB_TOKEN: TOKEN, GITHUB_REPOSITORY: REPOSITORY };
  }

  async stop(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), "close");
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? "", this.env.GITHUB_API_URL);
    const input = JSON.parse((await text(request)) || "{}") as { body: string; title: string };
    const send = (status: number, body?: unknown, headers = {}) =>
      void response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const shown = (post: Post) => ({ ...post, html_url: `${url.origin}/posts/${post.id}` });
    const sendPage = (posts: readonly Post[]) => {
      const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
      const page = Number(url.searchParams.get("page") ?? 1);
      url.searchParams.set("page", String(page + 1));
      const link = page * size < posts.length ? { link: `<${url.href}>; rel="next"` } : {};
      send(200, posts.slice((page - 1) * size, page * size).map(shown), link);
    };
    const add = <T extends Post>(list: T[], post: T) => send(201, shown(list[list.push(post) - 1] ?? post));
    const edit = (post?: Post) => (post ? send(200, shown(Object.assign(post, input))) : send(404, {}));

    this.requests.push(`${request.method} ${url.pathname}`);
    const refusal = this.refusals.shift();
    if (refusal) return send(refusal.status, { message: refusal.message }, refusal.headers);
    if (request.headers.authorization !== `token ${TOKEN}`) return send(401, { message: "Bad credentials" });
    if (input.body?.length > 65_536) return send(422, { message: "Body is too long (maximum is 65536 characters)" });

    const number = Number(/\d+/.exec(url.pathname)?.[0]);
    const fresh = { id: this.nextId++, user: this.user, body: input.body };
    switch (`${request.method} ${url.pathname.replace(`/repos/${REPOSITORY}`, "").replace(/\d+/, "N")}`) {
      case "GET /user":
        if (this.user.type === "User") return send(200, this.user);
        return send(403, { message: "Resource not accessible by integration" });
      case "GET /issues/N/comments":
        return sendPage(this.comments.filter(({ thread }) => thread === number));
      case "POST /issues/N/comments":
        return add(this.comments, { ...fresh, thread: number });
      case "PATCH /issues/comments/N":
        return edit(this.comments.find(({ id }) => id === number));
      case "DELETE /issues/comments/N":
        this.comments = this.comments.filter(({ id }) => id !== number);
        return send(204);
      case "GET /issues":
        return sendPage(this.issues.filter(({ state }) => state === url.searchParams.get("state")));
      case "POST /issues":
        return add(this.issues, { ...fresh, number: fresh.id, title: input.title, state: "open" });
      case "PATCH /issues/N":
        return edit(this.issues.find((issue) => issue.number === number));
      default:
        return send(404, { message: "Not Found" });
    }
  }
}
