import { UserError } from "./errors";

/** Runs `work` while no other process does so for this path. The lock of a killed process lapses by itself. */
export async function exclusively<T>(path: string, work: () => Promise<T>): Promise<T> {
  const { lock } = require("proper-lockfile") as typeof import("proper-lockfile");
  const retries = { retries: 6000, factor: 1, minTimeout: 200 };
  const release = await lock(path, { realpath: false, stale: 20_000, update: 2000, retries }).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === "ELOCKED" ? new UserError(`Another command still holds ${path}.lock. End it first.`) : error;
    },
  );
  try {
    return await work();
  } finally {
    await release();
  }
}
