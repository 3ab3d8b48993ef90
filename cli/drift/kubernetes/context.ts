import type { ApiResource } from "../../shared/kubernetes-api";
import type { Project, ProjectStack } from "../../shared/project";
import type { Collector } from "../collector";
import type { Subject } from "../findings";
import type { Baseline } from "./baseline";
import type { Cluster } from "./clusters";

/** What every part of one stack's check needs. */
export interface Context {
  readonly project: Project;
  readonly stack: ProjectStack;
  readonly cluster: Cluster;
  readonly found: Collector;
}

/** A baseline, and where its object is served. */
export interface Target {
  readonly baseline: Baseline;
  readonly resource: ApiResource;
  readonly subject: Subject;
}
