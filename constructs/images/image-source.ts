import { posix } from "node:path";
import { InputError, requireLiteral } from "../terraform/errors";
import type { ContextSource, ProgramSource } from "../terraform/formats/image-builds";
import { mapValues } from "../terraform/plain-data";

const DEFAULT_BASE = "docker.io/library/node:24-slim";
const NAME_PART = "[a-z0-9]+(?:(?:\\.|__?|-+)[a-z0-9]+)*";
const NAME = new RegExp(`^${NAME_PART}(?:/${NAME_PART})*$`);

interface BuiltImageProps {
  /** The repository below the registry's server. @default the workload's name */
  readonly name?: string;
}

/** An image that is built from a Dockerfile. */
export interface ContextProps extends BuiltImageProps {
  /** The folder of the build context. Its `.dockerignore` is honoured. */
  readonly path: string;
  /** Relative to `path`. @default "Dockerfile" */
  readonly dockerfile?: string;
  /** Values of `ARG` instructions. They are kept in the image's history, so they are not for secrets. @default none */
  readonly args?: Readonly<Record<string, string>>;
  /** The stage to build. @default the last */
  readonly target?: string;
}

/** An image that runs a TypeScript or JavaScript program, bundled with all that it imports. It needs no Docker. */
export interface MainProps extends BuiltImageProps {
  /** The program's first file. */
  readonly path: string;
  /** An image that has Node.js. Only this text is hashed, so pin a digest. @default "docker.io/library/node:24-slim" */
  readonly base?: string;
  /** Packages that are left out of the bundle, because the base image or `files` has them. @default none */
  readonly external?: readonly string[];
  /** Files and folders to put beside the program, by their path below `/app`: `{ public: "./web/public" }`. @default none */
  readonly files?: Readonly<Record<string, string>>;
}

/** Where a container's image comes from: exactly one of the three. Paths start at the folder of cdktf.json. */
export type ImageSource =
  | {
      /** A ready image. */
      readonly image: string;
      readonly context?: undefined;
      readonly main?: undefined;
    }
  | {
      /** A folder with a Dockerfile, which is built and pushed to the cluster's registry. */
      readonly context: string | ContextProps;
      readonly image?: undefined;
      readonly main?: undefined;
    }
  | {
      /** A program, which is bundled onto a base image and pushed to the cluster's registry. */
      readonly main: string | MainProps;
      readonly image?: undefined;
      readonly context?: undefined;
    };

type Locate = (path: string) => string;

export function contextSource(props: ContextProps, locate: Locate): ContextSource {
  requireLiteral("context", JSON.stringify(props));
  const { path, dockerfile = "Dockerfile", args = {}, target } = props;
  requirePath("context", path);
  for (const [key, value] of Object.entries(args)) {
    if (!/^[^\s=]+$/.test(key) || typeof value !== "string") {
      throw new InputError(`context.args["${key}"] is not valid. Use a name with no "=" or space, and a string.`);
    }
  }
  const file = posix.isAbsolute(dockerfile) ? dockerfile : posix.join(path, dockerfile);
  return { kind: "context", path: locate(path), dockerfile: locate(file), args, target };
}

export function programSource(props: MainProps, locate: Locate): ProgramSource {
  requireLiteral("main", JSON.stringify(props));
  const { path, base = DEFAULT_BASE, external = [], files = {} } = props;
  requirePath("main", path);
  if (!/^\w[\w.:/@-]*$/.test(base)) throw new InputError(`main.base is "${base}". Use an image's name and tag.`);
  const places = Object.keys(files);
  for (const place of places) {
    if (place.split("/").some((part) => /^\.{0,2}$/.test(part)) || /^main\.[cm]js/.test(place)) {
      throw new InputError(`main.files has the key "${place}". Use a free path below /app, such as "public".`);
    }
    const outer = places.find((other) => place.startsWith(`${other}/`));
    if (outer) throw new InputError(`main.files has "${place}" inside "${outer}". Give them separate places.`);
  }
  return { kind: "main", path: locate(path), base, external, files: mapValues(files, (file) => locate(file)) };
}

export function checkImageName(name: string): string {
  if (requireLiteral("The image's name", name).length > 200 || !NAME.test(name)) {
    throw new InputError(`The image's name "${name}" is not valid. Use lower-case letters, digits and inner "-./_".`);
  }
  return name;
}

function requirePath(prop: string, path: unknown): void {
  if (typeof path !== "string" || path === "") throw new InputError(`${prop} needs a path, such as "./web".`);
}
