import { existsSync } from "node:fs";
import { SANDBOX_PROGRAMS } from "../../cli/sandbox/sandbox";
import { findProgram } from "../../cli/sandbox/toolchain";

/** Why a test cannot run here, or undefined if it can. */
export type Requirement = string | undefined;

function programs(...names: string[]): Requirement {
  const missing = names.filter((name) => findProgram(name) === undefined);
  return missing.length > 0 ? `${missing.join(", ")} not on PATH (\`npm test\` installs the toolchain)` : undefined;
}

export const needs = {
  programs,
  terraform: (): Requirement => programs("terraform"),
  /** What `control-plane.ts` and `project.ts` run. */
  controlPlane: (): Requirement => programs(...SANDBOX_PROGRAMS, "kubectl", "terraform"),
  root: (): Requirement => (process.getuid?.() === 0 ? undefined : "not running as root"),
  linux: (): Requirement => (process.platform === "linux" ? undefined : "not running on Linux"),
  reference: (): Requirement =>
    existsSync(process.env.KEELSON_REFERENCE ?? "") ? undefined : "KEELSON_REFERENCE names no folder of reference data",
  that: (met: boolean, reason: string): Requirement => (met ? undefined : reason),
};
