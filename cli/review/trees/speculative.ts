import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withTemporaryFolder } from "../../shared/cleanup";
import { UserError } from "../../shared/errors";
import { type JsonObject, parseJsonObject } from "../../shared/json";
import type { ProjectStack } from "../../shared/project";
import { planStack, type PlanResult, terraform, tryTerraform } from "../../shared/terraform";

/** Plans with no lock, wherever the stack's runs happen. */
export async function planAnywhere(stack: ProjectStack): Promise<PlanResult<JsonObject>> {
  const backend = stack.file?.backend;
  const mayBeRemote = backend ? backend.kind === "cloud" && backend.remoteRuns : stack.config.terraform?.cloud;
  return (mayBeRemote && (await planSpeculatively(stack))) || planStack<JsonObject>(stack);
}

/**
 * With `-out`, Terraform Cloud makes a run that waits to be applied, and only a token that may apply can ask for one.
 * Without it the run is speculative. Undefined when the workspace turns out to run Terraform locally.
 */
async function planSpeculatively(stack: ProjectStack): Promise<PlanResult<JsonObject> | undefined> {
  const { stdout, error: stderr } = await tryTerraform(stack, ["plan", "-input=false", "-lock=false", "-no-color"]);
  // Only the errors: the log before them shows values that Terraform does not know to be secret.
  const error = stderr && `${/^(│ )?Error: [^]*/m.exec(stdout)?.[0] ?? ""}\n${stderr}`.trim();
  const [, hostname, id] = /^https:\/\/([^/\s]+)\/app\/\S+\/runs\/(run-\w+)/m.exec(stdout) ?? [];
  if (id === undefined && error === undefined) return undefined;
  if (id === undefined) throw new UserError(`The speculative run of ${stack.name} did not start:\n${error}`);

  return withTemporaryFolder(async (folder) => {
    // This is what `-out` writes for a remote run. From it, Terraform fetches the plan with its own credentials.
    const bookmark = join(folder, "plan");
    writeFileSync(bookmark, JSON.stringify({ remote_plan_format: 1, run_id: id, hostname }));
    const shown = await terraform(stack, ["show", "-json", "-no-color", bookmark]).catch((failure: unknown) => {
      throw error === undefined
        ? failure
        : new UserError(`The speculative run ${id} of ${stack.name} failed:\n${error}`);
    });
    return { plan: parseJsonObject<JsonObject>(shown, `The plan of run ${id}`, "Run the review again."), error };
  });
}
