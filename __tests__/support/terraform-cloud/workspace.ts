import { Refusal } from "../stand-in";

export interface WorkspaceSettings {
  /** @default false */
  readonly remoteRuns?: boolean;
  /** The environment variables of its remote runs, `TF_VAR_…` included. A worker inherits none from the test. */
  readonly env?: Readonly<Record<string, string>>;
  /** The workspaces whose remote runs may read its state. */
  readonly sharedWith?: readonly string[];
}

export interface StateFile {
  readonly serial: number;
  readonly lineage: string;
  readonly outputs?: Readonly<Record<string, { value: unknown; type: unknown; sensitive?: boolean }>>;
  readonly resources?: readonly { mode: string; type: string; name: string }[];
}

/** A JSON:API resource object. */
export function resource(type: string, id: string, attributes: object, related: Record<string, string> = {}): object {
  const relationships = Object.entries(related).map(([name, target]) => [
    name,
    { data: { type: `${name}s`.replace(/ys$/, "ies"), id: target } },
  ]);
  return { type, id, attributes, relationships: Object.fromEntries(relationships) };
}

export class Workspace {
  readonly id: string;
  /** Every version of the state, oldest first. */
  readonly states: string[] = [];
  locked = false;
  /** How often a lock was granted. */
  locksTaken = 0;

  constructor(
    readonly organization: string,
    readonly name: string,
    public settings: WorkspaceSettings,
  ) {
    this.id = `ws-${name}`;
  }

  get state(): StateFile | undefined {
    const text = this.states.at(-1);
    return text === undefined ? undefined : (JSON.parse(text) as StateFile);
  }

  lock(): void {
    if (this.locked) throw new Refusal(409, "Unable to lock workspace. The workspace is already locked.");
    this.locked = true;
    this.locksTaken += 1;
  }

  checkWrite({ serial, lineage, force }: { serial: number; lineage: string; force?: boolean }): void {
    if (!this.locked) throw new Refusal(409, "The workspace must be locked to write its state");
    const current = this.state;
    if (current && !force && (lineage !== current.lineage || serial < current.serial)) {
      throw new Refusal(409, "The state is not a successor of the current one");
    }
  }

  describe(): object {
    const remote = this.settings.remoteRuns === true;
    const permissions = ["can-queue-run", "can-queue-apply", "can-queue-destroy", "can-lock", "can-unlock"];
    const attributes = {
      name: this.name,
      locked: this.locked,
      operations: remote,
      "execution-mode": remote ? "remote" : "local",
      "terraform-version": "latest",
      permissions: Object.fromEntries(permissions.map((name) => [name, true])),
    };
    return resource("workspaces", this.id, attributes, { organization: this.organization });
  }

  /** A list leaves out sensitive values: the client asks for each of those by its id. */
  describeOutput(name: string, reveal: boolean): object {
    const output = this.state?.outputs?.[name];
    if (output === undefined) throw new Refusal(404, `No output ${name}`);
    const { value, type, sensitive = false } = output;
    const attributes = { name, sensitive, value: sensitive && !reveal ? null : value, "detailed-type": type };
    return resource("state-version-outputs", `wsout-${this.name}.${name}`, attributes);
  }
}
