import { checkName } from "../cluster/names";
import { InputError, requireLiteral } from "../terraform/errors";
import type { GoogleProject } from "./google-stack";

/** What differs between the names on VMware and on bare metal. */
export interface Platform {
  readonly clusters: "vmwareClusters" | "bareMetalClusters";
  readonly pools: "vmwareNodePools" | "bareMetalNodePools";
  readonly maxIdLength: number;
}

export const VMWARE: Platform = { clusters: "vmwareClusters", pools: "vmwareNodePools", maxIdLength: 40 };
export const BARE_METAL: Platform = { clusters: "bareMetalClusters", pools: "bareMetalNodePools", maxIdLength: 63 };

/** A user cluster in the stack's project. */
export interface ClusterId {
  /** The last part of its resource name. */
  readonly id: string;
  /** The region in which Google keeps the cluster's record, such as `us-west1`. */
  readonly location: string;
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export function checkId(prop: string, id: string, platform: Platform): void {
  checkName(prop, id, platform === BARE_METAL ? "service" : "label", platform.maxIdLength);
  if (UUID.test(id)) throw new InputError(`${prop} "${id}" looks like a UUID, which Google refuses. Use a word.`);
}

export function checkLocation(prop: string, location: string): void {
  if (!/^[a-z]+(-[a-z]+)+\d+$/.test(requireLiteral(prop, location))) {
    throw new InputError(`${prop} is ${JSON.stringify(location)}. Use a region, such as "us-west1".`);
  }
}

export function clusterName(project: GoogleProject, platform: Platform, { id, location }: ClusterId): string {
  return `projects/${project.id}/locations/${location}/${platform.clusters}/${id}`;
}

/** Splits a full resource name, and refuses one of another kind or in another project. */
export function parseName(prop: string, name: string, collection: string, project: GoogleProject): ClusterId {
  const pattern = new RegExp(
    `^(?://\\w+\\.googleapis\\.com/)?projects/([^/]+)/locations/([^/]+)/${collection}/([^/]+)$`,
  );
  const [, owner, location, id] = pattern.exec(requireLiteral(prop, name)) ?? [];
  if (location === undefined || id === undefined) {
    throw new InputError(`${prop} is "${name}". Use projects/<project>/locations/<location>/${collection}/<id>.`);
  }
  if (owner !== project.id && owner !== project.number) {
    throw new InputError(
      `${prop} is in the project "${owner}", but this stack deploys to "${project.id}". ` +
        "Correct the name, or use a GoogleStack of that project.",
    );
  }
  return { id, location };
}
