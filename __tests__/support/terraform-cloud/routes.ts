import { Refusal, type Reply, type StandInRequest } from "../stand-in";
import type { Run, RunRequest } from "./run";
import { resource, type Workspace } from "./workspace";

/** `caller` is the workspace whose remote run makes the request. It is absent for the user's own token. */
export type Call = StandInRequest & { readonly caller?: string };
export type Route = readonly [pattern: string, handle: (call: Call, ...groups: string[]) => Reply | Promise<Reply>];

/** What the routes need of the server. */
export interface Site {
  readonly origin: string;
  readonly organization: string;
  readonly workspaces: ReadonlyMap<string, Workspace>;
  readonly runs: readonly Run[];
  workspace(name: string): Workspace;
  createRun(workspace: Workspace, request: RunRequest, speculative: boolean): Run;
}

interface Document<Attributes> {
  readonly attributes: Attributes;
  readonly relationships: Record<string, { data: { id: string } } | undefined>;
}

function sent<Attributes>(call: Call): Document<Attributes> {
  return (JSON.parse(call.body.toString()) as { data: Document<Attributes> }).data;
}

function data(content: object, included: object[] = []): Reply {
  const meta = Array.isArray(content) ? { pagination: { "current-page": 1, "total-pages": 1 } } : undefined;
  return { headers: { "content-type": "application/vnd.api+json" }, body: { data: content, included, meta } };
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Refusal(404, "not found");
  return value;
}

function workspaceOf(cloud: Site, id: string): Workspace {
  return found(cloud.workspaces.get(id.replace(/^ws-/, "")));
}

export function workspaceRoutes(cloud: Site): Route[] {
  const organization = `/api/v2/organizations/${cloud.organization}`;
  const headers = { "TFP-API-Version": "2.6", "TFP-AppName": "HCP Terraform" };
  const entitlements = resource("entitlement-sets", "org-1", { operations: true, "state-storage": true });
  return [
    ["GET /.well-known/terraform.json", () => ({ body: { "tfe.v2": "/api/v2/", "tfe.v2.1": "/api/v2/" } })],
    ["GET /api/v2/ping", () => ({ status: 204, headers })],
    [`GET ${organization}/entitlement-set`, () => data(entitlements)],
    [`GET ${organization}/workspaces`, () => data([...cloud.workspaces.values()].map((it) => it.describe()))],
    [`GET ${organization}/workspaces/*`, (_, name) => data(found(cloud.workspaces.get(name)).describe())],
    [
      `POST ${organization}/workspaces`,
      (call) => data(cloud.workspace(sent<{ name: string }>(call).attributes.name).describe()),
    ],
    ["(?:GET|PATCH) /api/v2/workspaces/*", (_, id) => data(workspaceOf(cloud, id).describe())],
    ["GET /api/v2/workspaces/*/(?:all-vars|vars)", () => data([])],
    [
      "POST /api/v2/workspaces/*/actions/(lock|unlock|force-unlock)",
      (_, id, action) => {
        const workspace = workspaceOf(cloud, id);
        if (action === "lock") workspace.lock();
        else workspace.locked = false;
        return data(workspace.describe());
      },
    ],
  ];
}

export function stateRoutes(cloud: Site): Route[] {
  function readable({ caller }: Call, id: string): Workspace {
    const workspace = workspaceOf(cloud, id);
    if (caller !== undefined && caller !== workspace.name && !workspace.settings.sharedWith?.includes(caller)) {
      throw new Refusal(403, `This Terraform run is not authorized to read the state of '${workspace.name}'`);
    }
    found(workspace.state);
    return workspace;
  }
  function version(workspace: Workspace): Reply {
    const url = `${cloud.origin}/blobs/states/${workspace.id}`;
    return data(
      resource("state-versions", `sv-${workspace.name}`, {
        serial: workspace.state?.serial,
        "hosted-state-download-url": url,
        "hosted-state-upload-url": url,
        "hosted-json-state-upload-url": `${url}/json`,
      }),
    );
  }
  return [
    ["GET /api/v2/workspaces/*/current-state-version", (call, id) => version(readable(call, id))],
    ["GET /api/v2/state-versions/sv-*", (call, name) => version(readable(call, `ws-${name}`))],
    [
      "POST /api/v2/workspaces/*/state-versions",
      (call, id) => {
        const workspace = workspaceOf(cloud, id);
        const { attributes } = sent<{ serial: number; lineage: string; state?: string }>(call);
        workspace.checkWrite(attributes);
        if (attributes.state) workspace.states.push(Buffer.from(attributes.state, "base64").toString());
        return version(workspace);
      },
    ],
    ["GET /blobs/states/*", (_, id) => ({ body: Buffer.from(found(workspaceOf(cloud, id).states.at(-1))) })],
    [
      "PUT /blobs/states/*",
      (call, id) => {
        workspaceOf(cloud, id).states.push(call.body.toString());
        return {};
      },
    ],
    ["PUT /blobs/states/*/json", () => ({})],
    [
      "GET /api/v2/workspaces/*/current-state-version-outputs",
      (call, id) => {
        const workspace = readable(call, id);
        return data(Object.keys(workspace.state?.outputs ?? {}).map((name) => workspace.describeOutput(name, false)));
      },
    ],
    [
      "GET /api/v2/state-version-outputs/wsout-([^.]+)\\.*",
      (call, workspace, name) => data(readable(call, `ws-${workspace}`).describeOutput(name, true)),
    ],
  ];
}

export function runRoutes(cloud: Site): Route[] {
  const uploads: { speculative: boolean; archive?: Buffer }[] = [];
  const runOf = (id: string): Run => found(cloud.runs[Number(id)]);
  function upload(index: number): Reply {
    const { speculative, archive } = found(uploads[index]);
    const status = archive ? "uploaded" : "pending";
    const attributes = { speculative, status, "upload-url": `${cloud.origin}/blobs/configurations/${index}` };
    return data(resource("configuration-versions", `cv-${index}`, attributes));
  }
  function describe(run: Run): Reply {
    const phases = [run.describePhase("plan", cloud.origin), run.describePhase("apply", cloud.origin)];
    return data(run.describe(), [run.workspace.describe(), ...phases]);
  }
  return [
    [
      "POST /api/v2/workspaces/*/configuration-versions",
      (call) => upload(uploads.push({ speculative: sent<{ speculative: boolean }>(call).attributes.speculative }) - 1),
    ],
    ["GET /api/v2/configuration-versions/cv-*", (_, index) => upload(Number(index))],
    [
      "PUT /blobs/configurations/*",
      (call, index) => {
        found(uploads[Number(index)]).archive = call.body;
        return {};
      },
    ],
    [
      // The answer waits for the run's end, so the client finds no queue and never sleeps between polls.
      "POST /api/v2/runs",
      async (call) => {
        const { attributes, relationships } = sent<RunRequest>(call);
        const workspace = workspaceOf(cloud, found(relationships.workspace).data.id);
        const configuration = found(relationships["configuration-version"]).data.id;
        const { speculative, archive } = found(uploads[Number(configuration.slice("cv-".length))]);
        const run = cloud.createRun(workspace, attributes, speculative || attributes["plan-only"] === true);
        await run.start(found(archive));
        return describe(run);
      },
    ],
    ["GET /api/v2/runs/run-*", (_, id) => describe(runOf(id))],
    ["GET /api/v2/runs/run-*/(?:run-events|task-stages|policy-checks)", () => data([])],
    [
      "POST /api/v2/runs/run-*/actions/(apply|discard)",
      async (_, id, action) => {
        const run = runOf(id);
        if (!run.confirmable) throw new Refusal(409, "transition not allowed");
        if (action === "apply") await run.confirm();
        else run.status = "discarded";
        return { status: 202 };
      },
    ],
    [
      "GET /api/v2/(?:plans|applies)/(plan|apply)-*",
      (_, phase, id) => data(runOf(id).describePhase(phase as "plan" | "apply", cloud.origin)),
    ],
    [
      "GET /api/v2/(?:plans/plan-|runs/run-)*(?:/plan)?/json-output",
      (_, id) => ({ status: 307, headers: { location: `${cloud.origin}/blobs/plans/${id}` } }),
    ],
    ["GET /blobs/plans/*", (_, id) => ({ body: Buffer.from(found(runOf(id).planJson)) })],
    [
      "GET /blobs/logs/(plan|apply)-*",
      ({ query }, phase, id) => {
        // The client knows a complete log by these two control characters.
        const log = Buffer.from(`\x02${runOf(id)[phase as "plan" | "apply"].log}\x03`);
        const offset = Number(query.get("offset"));
        return { body: log.subarray(offset, offset + Number(query.get("limit") ?? log.length)) };
      },
    ],
  ];
}
