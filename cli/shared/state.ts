import { resolve } from "node:path";
import type { Deferred } from "../../constructs/terraform/formats/stack-file";
import { cached } from "./collections";
import { UserError } from "./errors";
import { isObject, type JsonObject, parseJsonObject, readTextIfPresent } from "./json";
import { type ProjectStack, upstreamOf } from "./project";

/** One instance of a managed resource. */
export interface StateResource {
  readonly address: string;
  readonly type: string;
  readonly name: string;
  readonly attributes: JsonObject;
  /** Where in `attributes` Terraform has marked a value as sensitive. */
  readonly sensitivePaths: readonly (readonly PathStep[])[];
}

type PathStep =
  | { readonly type: "get_attr"; readonly value: string }
  | { readonly type: "index"; readonly value: { readonly value: string | number } };

export interface State {
  /** False when the stack was never applied, or was destroyed. */
  readonly deployed: boolean;
  readonly resources: readonly StateResource[];
  readonly outputs: Readonly<Record<string, { readonly value: unknown; readonly sensitive?: boolean }>>;
}

interface StateFile {
  readonly version?: number;
  readonly encrypted_data?: string;
  readonly outputs?: State["outputs"];
  readonly resources?: readonly {
    readonly module?: string;
    readonly mode: string;
    readonly type: string;
    readonly name: string;
    readonly instances: readonly {
      readonly index_key?: string | number;
      readonly sensitive_attributes?: StateResource["sensitivePaths"];
      readonly deposed?: string;
      readonly attributes?: JsonObject;
    }[];
  }[];
}

export const STATE_VERSION = 4;
const states = new WeakMap<ProjectStack, Promise<State>>();

/** Where a stack's state lies, if it is a plain file on this machine. */
export function localStatePath(stack: ProjectStack): string | undefined {
  if ((process.env["TF_WORKSPACE"] || "default") !== "default") return undefined;
  const backend = stack.file?.backend;
  const path = backend
    ? backend.kind === "local" && backend.path
    : stack.config.terraform?.backend?.["local"]?.["path"];
  return typeof path === "string" ? resolve(stack.directory, path) : undefined;
}

/** Reads a stack's state once, from any backend, with no lock. */
export function readState(stack: ProjectStack): Promise<State> {
  return cached(states, stack, async () => {
    const path = localStatePath(stack);
    const local = path === undefined ? undefined : parseState(readTextIfPresent(path) ?? "", path);
    const file =
      local && local.encrypted_data === undefined ? local : parseState(await pull(stack), `The state of ${stack.name}`);
    requireKnownFormat(stack, file.version);
    const resources = instancesOf(file);
    const outputs = file.outputs ?? {};
    return { deployed: resources.length > 0 || Object.keys(outputs).length > 0, resources, outputs };
  });
}

export function requireKnownFormat(stack: ProjectStack, version: number | undefined): void {
  if (version !== STATE_VERSION) {
    throw new UserError(`The state of ${stack.name} has format ${version}; only format ${STATE_VERSION} is known.`);
  }
}

function pull(stack: ProjectStack): Promise<string> {
  return (require("./terraform") as typeof import("./terraform")).terraform(stack, ["state", "pull"]);
}

function parseState(text: string, source: string): StateFile {
  if (text.trim() === "") return { version: STATE_VERSION };
  return parseJsonObject(text, source, "If a deploy is writing it, try again; otherwise restore it from its backup.");
}

function instancesOf(file: StateFile): StateResource[] {
  return (file.resources ?? [])
    .filter((resource) => resource.mode === "managed")
    .flatMap(({ module, type, name, instances }) =>
      instances
        .filter((instance) => instance.deposed === undefined)
        .map(({ index_key: key, attributes = {}, sensitive_attributes: sensitivePaths = [] }) => ({
          address: `${module ? `${module}.` : ""}${type}.${name}${key === undefined ? "" : `[${JSON.stringify(key)}]`}`,
          type,
          name,
          attributes,
          sensitivePaths,
        })),
    );
}

/** The names of the stacks that this one depends on, directly or not, and that are not deployed. */
export async function undeployedUpstream(stack: ProjectStack): Promise<string[]> {
  const upstream = upstreamOf(stack);
  const read = await Promise.all(upstream.map(readState));
  return upstream.filter((_, index) => !read[index]?.deployed).map(({ name }) => name);
}

export type Deployment =
  | { readonly status: "deployed"; readonly state: State }
  | { readonly status: "not-deployed" }
  | { readonly status: "waiting-for-upstream"; readonly upstream: readonly string[] };

export async function deploymentOf(stack: ProjectStack): Promise<Deployment> {
  const state = await readState(stack);
  if (state.deployed) return { status: "deployed", state };
  const upstream = await undeployedUpstream(stack);
  return upstream.length > 0 ? { status: "waiting-for-upstream", upstream } : { status: "not-deployed" };
}

/** Replaces each `$output` reference in a value from `keelson.json`. State is read only if there is one. */
export async function resolveOutputs<T>(stack: ProjectStack, value: Deferred<T>): Promise<T> {
  const visit = async (node: unknown): Promise<unknown> => {
    if (Array.isArray(node)) return Promise.all(node.map(visit));
    if (!isObject(node)) return node;
    const name = node["$output"];
    if (typeof name !== "string") {
      return Object.fromEntries(await Promise.all(Object.entries(node).map(async ([k, v]) => [k, await visit(v)])));
    }
    const output = (await readState(stack)).outputs[name];
    if (output) return output.value;
    throw new UserError(
      `The state of ${stack.name} has no output "${name}" yet. Deploy it: cdktf deploy ${stack.name}`,
    );
  };
  return (await visit(value)) as T;
}
