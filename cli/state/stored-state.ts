// A stack's whole state, read and written with `terraform state pull` and `push`, which work on every backend. Unlike
// `state mv` and `import`, they take one run for any number of objects.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withTemporaryFolder } from "../shared/cleanup";
import { messageOf, UserError } from "../shared/errors";
import { type JsonObject, parseJsonObject } from "../shared/json";
import type { ProjectStack } from "../shared/project";
import { requireKnownFormat, STATE_VERSION } from "../shared/state";
import { terraform } from "../shared/terraform";

export interface Instance {
  readonly index_key?: string | number;
  readonly schema_version?: number;
  status?: "tainted";
  attributes: Record<string, unknown>;
}

export interface Entry {
  readonly module?: string;
  readonly mode: "managed" | "data";
  readonly type: string;
  readonly name: string;
  readonly provider: string;
  instances: Instance[];
}

export interface StoredState {
  readonly version: number;
  readonly serial: number;
  readonly lineage: string;
  resources: Entry[];
}

/** Terraform saves an empty entry for a resource that it is still creating. */
const hasInstances = ({ instances }: Entry): boolean => instances.length > 0;

export function addressOf({ module, mode, type, name }: Entry): string {
  return [module, mode === "data" && mode, type, name].filter(Boolean).join(".");
}

/** The block that declares an entry in a stack: its own, or that of the module which it is in. */
export function blockOf({ config }: ProjectStack, { module, mode, type, name }: Entry): JsonObject | undefined {
  if (module !== undefined) return config.module?.[module.split(/[.[]/)[1] ?? ""];
  return (mode === "data" ? config.data : config.resource)?.[type]?.[name];
}

export async function pullState(stack: ProjectStack): Promise<StoredState> {
  const text = (await terraform(stack, ["state", "pull"])).trim() || "{}";
  const state = parseJsonObject<Partial<StoredState>>(
    text,
    `The state of ${stack.name}`,
    "Restore it from its backup.",
  );
  const { version = STATE_VERSION, serial = 0, lineage, resources = [] } = state;
  requireKnownFormat(stack, version);
  return { ...state, version, serial, lineage: lineage || randomUUID(), resources: resources.filter(hasInstances) };
}

/** Terraform takes the lock, and refuses the serial if anything has written the state since it was pulled. */
export function pushState(stack: ProjectStack, state: StoredState): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    const file = join(folder, "state");
    const resources = state.resources.filter(hasInstances);
    writeFileSync(file, JSON.stringify({ ...state, serial: state.serial + 1, resources }));
    await terraform(stack, ["state", "push", "-no-color", file]);
  });
}

/** Throws while a deploy holds the lock. Terraform has no command that only asks, so this is a removal of nothing. */
export async function requireUnlocked(stack: ProjectStack): Promise<void> {
  const args = ["state", "rm", "-dry-run", "-no-color", "terraform_data.keelson_lock_probe"];
  const error = await terraform(stack, args).then(() => "", messageOf);
  if (!error.includes("Error acquiring the state lock")) return;
  if (stack.file?.backend.kind === "local") {
    // The system releases the lock of a file when its process ends.
    throw new UserError(`A Terraform process on this machine is using ${stack.name}. Wait for it, and run again.`);
  }
  const id = (/lock ID: "([^"]+)"/.exec(error) ?? /^\s*ID:\s+(\S+)/m.exec(error))?.[1];
  if (id === undefined) throw new UserError(error);
  const holder = error.match(/^ *(Who|Created): .*/gm) ?? [];
  throw new UserError(
    [
      `The state of ${stack.name} is locked.`,
      // A cloud backend reports the asker's own details, not the holder's.
      ...(stack.file?.backend.kind === "cloud" ? [] : holder),
      "If that deploy is running, wait for it. If you are sure that it has ended:",
      `  keelson state recover ${stack.name} --unlock ${id}`,
    ].join("\n"),
  );
}
