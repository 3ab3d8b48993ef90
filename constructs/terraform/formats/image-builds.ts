/** A Dockerfile build. Paths are absolute or relative to the stack's folder. */
export interface ContextSource {
  readonly kind: "context";
  readonly path: string;
  readonly dockerfile: string;
  readonly args: Readonly<Record<string, string>>;
  readonly target?: string;
}

/** A program that is bundled onto a base image. Paths are absolute or relative to the stack's folder. */
export interface ProgramSource {
  readonly kind: "main";
  readonly path: string;
  readonly base: string;
  readonly external: readonly string[];
  /** Files and folders to copy, by their path below the program's folder in the image. */
  readonly files: Readonly<Record<string, string>>;
}

/** All that is needed to build and push one image. It holds no secret. */
export interface ImageBuild {
  readonly server: string;
  readonly name: string;
  /** The content hash. */
  readonly tag: string;
  readonly architecture: "amd64" | "arm64";
  /** The password is read from `TF_VAR_<passwordVariable>`. Absent: the machine's own Docker login. */
  readonly login?: { readonly username: string; readonly passwordVariable: string };
  readonly source: ContextSource | ProgramSource;
}

/** The environment variable in which a deploy hands one {@link ImageBuild} to the command, as JSON. */
export const IMAGE_BUILD_VARIABLE = "KEELSON_IMAGE_BUILD";

export function referenceOf({ server, name, tag }: ImageBuild): string {
  return `${server}/${name}:${tag}`;
}

/** The sources of an image cannot be used. The message names the cause and the remedy. */
export class ImageSourceError extends Error {}
