import type { Project } from "../project";

interface Report {
  readonly Results: { readonly Misconfigurations?: { readonly ID: string }[] }[];
}

/**
 * The ids of trivy's high and critical findings in the JSON of a plan. In `cdk.tf.json` it would take nested blocks for
 * absent, and so miss some faults and invent others.
 */
export async function highFindings(project: Project, plan: string): Promise<string[]> {
  project.write({ "scan/plan.json": plan });
  require("fs").writeFileSync("/tmp/eks-plan.json", plan); // TEMP
  const offline = ["--skip-check-update", "--skip-version-check", "--disable-telemetry", "--cache-dir=trivy"];
  const { stdout } = await project.run([
    "trivy",
    "config",
    ...offline,
    "--severity=HIGH,CRITICAL",
    "--format=json",
    "scan",
  ]);
  const ids = (JSON.parse(stdout) as Report).Results.flatMap(({ Misconfigurations = [] }) => Misconfigurations);
  return ids.map(({ ID }) => ID).toSorted();
}

/** Accepted: nodes pull images and call AWS from anywhere. For pods, NetworkPolicy denies egress by default. */
export const OPEN_EGRESS = "AWS-0104";
/** Accepted in staging: it is deployed from workstations, and only the office's range may connect. */
export const PUBLIC_ENDPOINT = "AWS-0040";
