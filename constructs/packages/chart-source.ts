import { existsSync } from "node:fs";
import { join } from "node:path";
import type { IConstruct } from "constructs";
import { addAsset, readFolder } from "../terraform/assets";
import { InputError, requireLiteral } from "../terraform/errors";
import type { ManifestObject } from "../terraform/formats/manifest-files";
import { projectPath } from "../terraform/paths";
import { readObjects } from "./read-objects";

export interface ChartLocation {
  /** A folder relative to the project, a chart's name in `repository`, or a whole `oci://` reference. */
  readonly chart: string;
  /** An `https://` or `oci://` URL. @default none */
  readonly repository?: string;
  /** Exact, such as `"1.4.2"`. Required unless the chart is a folder. @default none */
  readonly version?: string;
}

export interface ChartSource extends ChartLocation {
  /** What a chart in a folder has in `crds/`. */
  readonly definitions: readonly ManifestObject[];
  /** Whether a chart in a folder has a template for a claim. */
  readonly makesClaims: boolean;
}

function remoteChart({ chart, repository, version }: ChartLocation): ChartSource {
  if (version === undefined || !/^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/.test(requireLiteral("version", version))) {
    throw new InputError(
      `version is ${JSON.stringify(version)}. Give an exact one, such as "1.4.2", so that it moves only when you move it.`,
    );
  }
  const url = repository ?? chart;
  if (!/^(https?|oci):\/\//.test(url)) throw new InputError(`repository is "${url}". Give an https:// or oci:// URL.`);
  if (/^\w+:\/\/[^/]*@/.test(url))
    throw new InputError("The chart's URL holds a login, which would be stored. Use credentials.");
  return { chart, repository, version, definitions: [], makesClaims: false };
}

/** A chart in a folder travels as an asset whose path holds its hash, so that any edit is a diff. */
export function locateChart(
  scope: IConstruct,
  name: readonly string[],
  location: ChartLocation,
  hasSecrets: boolean,
): ChartSource {
  const chart = requireLiteral("chart", location.chart);
  if (location.repository !== undefined || chart.startsWith("oci://")) return remoteChart(location);
  const folder = projectPath(scope, chart);
  if (!existsSync(join(folder, "Chart.yaml"))) {
    throw new InputError(
      `chart "${chart}" is not a folder with a Chart.yaml. Give its path from the project, or repository and version.`,
    );
  }
  if (location.version !== undefined)
    throw new InputError("A chart in a folder has its version in Chart.yaml. Remove version.");
  // The provider stores the rendered notes in the state, and they may repeat a secret.
  const skip = (path: string) => /(^|\/)\.git$/.test(path) || (hasSecrets && path.endsWith("templates/NOTES.txt"));
  const files = readFolder(scope, "chart", chart, skip);
  const claims = /^\s*(kind:\s*"?PersistentVolumeClaim"?|volumeClaimTemplates:)\s*$/m;
  return {
    chart: addAsset(scope, ["chart", ...name], files).path,
    definitions: files.some(({ path }) => /^crds\/.*\.(ya?ml|json)$/.test(path))
      ? readObjects(join(folder, "crds"))
      : [],
    makesClaims: files.some(({ path, content }) => path.includes("templates/") && claims.test(String(content))),
  };
}
