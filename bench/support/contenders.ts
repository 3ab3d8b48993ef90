// The programs of the contenders, `synth-<tool>.ts`, and the projects that run them.
import { join } from "node:path";
import type { ControlPlane } from "../../__tests__/support/control-plane";
import { Project } from "../../__tests__/support/project";
import { REPOSITORY } from "../../__tests__/support/scratch";

export type Tool = "keelson" | "cdk8s" | "bindings";

/** What the guide to stacks advises: well under the size at which synth warns. */
export const APPLICATIONS_PER_STACK = 50;

export const CDKTF = [process.execPath, join(REPOSITORY, "node_modules", "cdktf-cli", "bundle", "bin", "cdktf")];
/** `terraform providers lock` ignores the mirror. */
export const OFFLINE = ["--skip-provider-lock", "--no-color"];

/** A cdktf project whose app declares `count` applications on `plane`, in one stack unless `perStack` is given. */
export function projectOf(tool: Tool, plane: ControlPlane, count: number, perStack = count): Project {
  const program = [
    process.execPath,
    join(__dirname, `synth-${tool}.js`),
    count,
    plane.kubeconfig,
    plane.context,
    perStack,
  ];
  const project = new Project();
  const app = program.map((word) => `'${word}'`).join(" ");
  project.write({
    "cdktf.json": JSON.stringify({ language: "typescript", app, projectId: "bench", sendCrashReports: false }),
  });
  return project;
}
