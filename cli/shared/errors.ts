export const ExitStatus = { ok: 0, error: 1, findings: 2 } as const;

/** A failure that the user can mend. Its message names the cause and the remedy, and is shown with no stack trace. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function describeFailure(error: unknown): string {
  return error instanceof Error && !(error instanceof UserError) ? (error.stack ?? error.message) : messageOf(error);
}
