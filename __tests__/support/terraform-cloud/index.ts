import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  closeServer,
  listener,
  listenOnLoopback,
  Refusal,
  type Reply,
  selfSigned,
  type StandInRequest,
} from "../stand-in";
import { type Route, runRoutes, stateRoutes, workspaceRoutes } from "./routes";
import { Run, type RunRequest } from "./run";
import { Workspace, type WorkspaceSettings } from "./workspace";

const USER_TOKEN = "stand-in-user-token";
const RUN_TOKEN_PREFIX = "stand-in-run-of-";

/**
 * A stand-in for Terraform Cloud that the real CLI can use: state, locks, outputs and remote runs.
 *
 *     const cloud = await TerraformCloud.start();
 *     cloud.workspace("shop", { remoteRuns: true });
 *     // Synthesize with cloud.hostname and cloud.organization, and run Terraform with cloud.env.
 *
 * It serves from the test's own process, so start Terraform asynchronously.
 */
export class TerraformCloud {
  readonly organization = "acme";
  readonly workspaces = new Map<string, Workspace>();
  readonly runs: Run[] = [];
  /** Requests that the stand-in has no route for. */
  readonly unknownRequests: string[] = [];
  port = 0;

  private readonly directory = mkdtempSync(join(tmpdir(), "keelson-terraform-cloud-"));
  private readonly tls = selfSigned(this.directory, "IP:127.0.0.1");
  private readonly workers = new AbortController();
  private readonly routes: readonly Route[];
  private readonly server: Server;

  /** `cliConfigFile` says where providers come from. The stand-in's own configuration adds credentials to it. */
  static async start(cliConfigFile = process.env.TF_CLI_CONFIG_FILE): Promise<TerraformCloud> {
    const cloud = new TerraformCloud(cliConfigFile === undefined ? "" : readFileSync(cliConfigFile, "utf8"));
    cloud.port = await listenOnLoopback(cloud.server);
    return cloud;
  }

  private constructor(private readonly cliConfig: string) {
    this.routes = [...workspaceRoutes(this), ...stateRoutes(this), ...runRoutes(this)];
    this.server = createServer(
      this.tls,
      listener(
        (incoming) => this.handle(incoming),
        ({ status, message }) => ({ errors: [{ status: String(status), title: message }] }),
      ),
    );
  }

  get hostname(): string {
    return `127.0.0.1:${this.port}`;
  }

  get origin(): string {
    return `https://${this.hostname}`;
  }

  /** Makes Terraform, and Node, trust the stand-in, and logs the user in. */
  get env(): Record<string, string> {
    return this.login(USER_TOKEN);
  }

  /** Returns the workspace, which is made if need be, after applying the settings. */
  workspace(name: string, settings: WorkspaceSettings = {}): Workspace {
    const workspace = this.workspaces.get(name) ?? new Workspace(this.organization, name, {});
    workspace.settings = { ...workspace.settings, ...settings };
    this.workspaces.set(name, workspace);
    return workspace;
  }

  createRun(workspace: Workspace, request: RunRequest, speculative: boolean): Run {
    const id = String(this.runs.length);
    const directory = join(this.directory, `run-${id}`);
    const env = {
      PATH: process.env.PATH,
      HOME: directory,
      CHECKPOINT_DISABLE: "1",
      TFC_RUN_ID: `run-${id}`,
      ...this.login(RUN_TOKEN_PREFIX + workspace.name),
      ...workspace.settings.env,
    };
    const run = new Run(id, workspace, request, speculative, { directory, env, signal: this.workers.signal });
    this.runs.push(run);
    return run;
  }

  async stop(): Promise<void> {
    this.workers.abort();
    await closeServer(this.server);
    rmSync(this.directory, { recursive: true, force: true });
  }

  private login(token: string): Record<string, string> {
    const file = join(this.directory, `${token}.tfrc`);
    writeFileSync(file, `${this.cliConfig}\ncredentials "${this.hostname}" {\n  token = "${token}"\n}\n`);
    return { TF_CLI_CONFIG_FILE: file, SSL_CERT_FILE: this.tls.file, NODE_EXTRA_CA_CERTS: this.tls.file };
  }

  private handle(request: StandInRequest): Reply | Promise<Reply> {
    const token = request.headers.authorization?.replace("Bearer ", "") ?? "";
    const caller = token.startsWith(RUN_TOKEN_PREFIX) ? token.slice(RUN_TOKEN_PREFIX.length) : undefined;
    if (request.path.startsWith("/api/") && token !== USER_TOKEN && caller === undefined) {
      throw new Refusal(401, "unauthorized");
    }
    const line = `${request.method} ${request.path}`;
    for (const [pattern, handle] of this.routes) {
      const match = new RegExp(`^${pattern.replaceAll("*", "([^/]+)")}$`).exec(line);
      if (match) return handle({ ...request, caller }, ...match.slice(1));
    }
    this.unknownRequests.push(line);
    throw new Refusal(404, "not found");
  }
}
