import type { Project } from "./project";
import { succeeded } from "./run";

interface Report {
  readonly Results: { readonly Misconfigurations?: { ID: string; CauseMetadata: { Resource: string } }[] }[];
}

/** trivy's high and critical findings in these files, offline. */
export async function highFindings(project: Project, folder: string, files: Readonly<Record<string, string>>) {
  project.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text])));
  const offline = ["--skip-check-update", "--skip-version-check", "--disable-telemetry", "--cache-dir=trivy"];
  const result = await project.run(["trivy", "config", ...offline, "--severity=HIGH,CRITICAL", "-f=json", folder]);
  return (JSON.parse(succeeded(result, "trivy").stdout) as Report).Results.flatMap(
    ({ Misconfigurations = [] }) => Misconfigurations,
  ).map(({ ID, CauseMetadata }) => ({ id: ID, resource: CauseMetadata.Resource }));
}
