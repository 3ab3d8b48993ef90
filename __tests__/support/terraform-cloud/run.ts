import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { resource, type Workspace } from "./workspace";

export interface RunRequest {
  readonly "auto-apply"?: boolean;
  readonly "is-destroy"?: boolean;
  readonly "plan-only"?: boolean;
  readonly "save-plan"?: boolean;
  readonly "refresh-only"?: boolean;
  readonly refresh?: boolean;
  readonly "target-addrs"?: readonly string[];
  readonly "replace-addrs"?: readonly string[];
  /** Each value is HCL. */
  readonly variables?: readonly { key: string; value: string }[];
}

export interface Phase {
  status: "pending" | "finished" | "errored";
  log: string;
}

interface Worker {
  readonly directory: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
}

/** A remote run: the real Terraform, in a new folder that holds nothing but what the client uploaded. */
export class Run {
  status = "planning";
  hasChanges = false;
  /** The output of `terraform show -json`. */
  planJson?: string;
  /** The paths that the client uploaded. */
  files: string[] = [];
  readonly plan: Phase = { status: "pending", log: "" };
  readonly apply: Phase = { status: "pending", log: "" };

  constructor(
    readonly id: string,
    readonly workspace: Workspace,
    readonly request: RunRequest,
    readonly speculative: boolean,
    private readonly worker: Worker,
  ) {}

  async start(archive: Buffer): Promise<void> {
    const { directory } = this.worker;
    const { request } = this;
    mkdirSync(directory, { recursive: true });
    writeFileSync(`${directory}.tar.gz`, archive);
    this.files = (await this.execute("tar", ["-xvzf", `${directory}.tar.gz`])).output.trim().split("\n");
    // The worker hands state to Terraform as a file, and stores what an apply leaves there.
    writeFileSync(
      join(directory, "worker_override.tf"),
      'terraform {\n  backend "local" { path = "run.tfstate" }\n}\n',
    );
    const state = this.workspace.states.at(-1);
    if (state !== undefined) writeFileSync(join(directory, "run.tfstate"), state);
    const variables = (request.variables ?? []).map(({ key, value }) => `${key} = ${value}\n`);
    writeFileSync(join(directory, "run.auto.tfvars"), variables.join(""));

    let result = await this.terraform("init", "-input=false");
    if (result.code === 0) result = await this.terraform("plan", "-input=false", ...planFlags(request));
    if (existsSync(join(directory, "run.tfplan"))) {
      this.planJson = (await this.terraform("show", "-json", "run.tfplan")).output;
    }
    this.hasChanges = result.code === 2;
    const failed = result.code !== 0 && !this.hasChanges;
    Object.assign(this.plan, { log: result.output, status: failed ? "errored" : "finished" });
    if (failed) this.status = "errored";
    else if (this.speculative || !this.hasChanges) this.status = "planned_and_finished";
    else if (request["auto-apply"]) await this.confirm();
    else this.status = request["save-plan"] ? "planned_and_saved" : "planned";
  }

  get confirmable(): boolean {
    return this.status === "planned" || this.status === "planned_and_saved";
  }

  async confirm(): Promise<void> {
    this.workspace.lock();
    const { code, output } = await this.terraform("apply", "-input=false", "run.tfplan");
    const state = join(this.worker.directory, "run.tfstate");
    if (existsSync(state)) this.workspace.states.push(readFileSync(state, "utf8"));
    this.workspace.locked = false;
    Object.assign(this.apply, { log: output, status: code === 0 ? "finished" : "errored" });
    this.status = code === 0 ? "applied" : "errored";
  }

  describe(): object {
    const attributes = {
      status: this.status,
      "has-changes": this.hasChanges,
      "plan-only": this.speculative,
      "auto-apply": this.request["auto-apply"] === true,
      "is-destroy": this.request["is-destroy"] === true,
      actions: { "is-confirmable": this.confirmable, "is-discardable": this.confirmable },
      permissions: { "can-apply": true, "can-discard": true },
    };
    const related = { workspace: this.workspace.id, plan: `plan-${this.id}`, apply: `apply-${this.id}` };
    return resource("runs", `run-${this.id}`, attributes, related);
  }

  describePhase(name: "plan" | "apply", origin: string): object {
    const attributes = {
      status: this[name].status,
      "log-read-url": `${origin}/blobs/logs/${name}-${this.id}`,
      ...(name === "plan" && { "has-changes": this.hasChanges }),
    };
    return resource(name === "plan" ? "plans" : "applies", `${name}-${this.id}`, attributes);
  }

  private terraform(command: string, ...args: string[]): Promise<{ code: number; output: string }> {
    return this.execute(process.env.TERRAFORM_BINARY_NAME ?? "terraform", [command, "-no-color", ...args]);
  }

  private async execute(program: string, args: string[]): Promise<{ code: number; output: string }> {
    const { directory, env, signal } = this.worker;
    const child = spawn(program, args, { cwd: directory, env, signal, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { code: code as number, output: stdout + stderr };
  }
}

function planFlags(request: RunRequest): string[] {
  return [
    "-out=run.tfplan",
    "-detailed-exitcode",
    `-refresh=${request.refresh !== false}`,
    ...(request["is-destroy"] ? ["-destroy"] : []),
    ...(request["refresh-only"] ? ["-refresh-only"] : []),
    ...(request["target-addrs"] ?? []).map((address) => `-target=${address}`),
    ...(request["replace-addrs"] ?? []).map((address) => `-replace=${address}`),
  ];
}
