import type { ImageBuild } from "../../constructs/terraform/formats/image-builds";
import type { Progress } from "../shared/progress";
import type { Registry } from "./registry";

/** One image that is being built. */
export interface Job {
  readonly build: ImageBuild;
  /** A temporary folder. */
  readonly work: string;
  /** Inside `work`: a copy of the build context, or of the files that go beside a program. */
  readonly folder: string;
  readonly registry: Registry;
  readonly progress: Progress;
}

/** The arguments with which crane pushes what was built. */
export type Push = readonly string[];
