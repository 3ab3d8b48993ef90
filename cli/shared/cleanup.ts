import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";

const pending = new Set<() => void>();
let listening = false;

/**
 * Runs `undo` when the command ends, however it ends, latest first: so a process is stopped before its folder goes.
 * The result runs it early. It runs once, and must be synchronous.
 */
export function atExit(undo: () => void): () => void {
  if (!listening) {
    listening = true;
    onExit(() => [...pending].toReversed().forEach((run) => run()));
  }
  const once = (): void => {
    if (pending.delete(once)) undo();
  };
  pending.add(once);
  return once;
}

export interface TemporaryFolder {
  readonly path: string;
  readonly remove: () => void;
}

/** Sockets are made in these folders, and a socket's whole path may have only about 100 bytes. */
const LONGEST_PARENT = 60;

/** A folder that only this user can read. It is removed at exit at the latest. */
export function temporaryFolder(): TemporaryFolder {
  const path = mkdtempSync(join(tmpdir().length > LONGEST_PARENT ? "/tmp" : tmpdir(), "keelson-"));
  return { path, remove: atExit(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 })) };
}

export async function withTemporaryFolder<T>(use: (path: string) => Promise<T>): Promise<T> {
  const folder = temporaryFolder();
  try {
    return await use(folder.path);
  } finally {
    folder.remove();
  }
}
