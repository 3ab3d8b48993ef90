import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { DataResource, type TerraformResource } from "cdktf";
import type { IConstruct } from "constructs";
import type { Registry } from "../cluster/cluster";
import { KubernetesStack } from "../cluster/kubernetes-stack";
import { declare } from "../terraform/declare";
import { hasToken, InputError } from "../terraform/errors";
import { reading } from "../terraform/files";
import {
  IMAGE_BUILD_VARIABLE,
  type ImageBuild,
  ImageSourceError,
  referenceOf,
} from "../terraform/formats/image-builds";
import { readImageContent } from "../terraform/formats/image-content";
import { pathFromStack, projectPath, stackFolder } from "../terraform/paths";
import { oncePer, perApp } from "../terraform/per-app";
import { SecretValue } from "../terraform/secret-value";
import { checkImageName, contextSource, type ImageSource, programSource } from "./image-source";

const SERVER = /^(localhost|[\w-]+(\.[\w-]+)+|[\w-]+(?=:))(:\d+)?(\/[a-z0-9]([a-z0-9._-]*[a-z0-9])?)*$/;

export interface ResolvedImage {
  readonly reference: string;
  /** What pushes the image. The workload must come after it. */
  readonly dependsOn: readonly TerraformResource[];
}

/** Stacks' folders lie side by side, so one source has the same paths, and is read once, for all of them. */
const tagsOf = perApp(() => new Map<string, string>());
const imagesOf = oncePer((_stack: KubernetesStack) => new Map<string, ResolvedImage>());

/** The reference for a container's `image`, `context` or `main`. Bad input throws an `InputError`. */
export function resolveImage(scope: IConstruct, given: ImageSource, defaultName: string): ResolvedImage {
  const chosen = (["image", "context", "main"] as const).filter((prop) => given[prop] !== undefined);
  if (chosen.length !== 1) {
    throw new InputError(`A container has ${chosen.join(" and ") || "no image"}. Give one of image, context and main.`);
  }
  if (given.image !== undefined) {
    if (typeof given.image !== "string" || !/^\S+$/.test(given.image)) {
      throw new InputError(
        `image is ${JSON.stringify(given.image)}. Give a reference such as "ghcr.io/acme/web:1.4.2".`,
      );
    }
    return { reference: given.image, dependsOn: [] };
  }

  const stack = KubernetesStack.of(scope);
  const build = describeBuild(stack, given, defaultName);
  const reference = referenceOf(build);
  let image = imagesOf(stack).get(reference);
  if (!image) {
    stack.record("images", build);
    // A remote worker has neither the sources nor the tools: `keelson images` runs ahead of it.
    image = { reference, dependsOn: stack.remoteRuns ? [] : [pushOnDeploy(stack, build)] };
    imagesOf(stack).set(reference, image);
  }
  return image;
}

function describeBuild(stack: KubernetesStack, { context, main = "" }: ImageSource, defaultName: string): ImageBuild {
  const { registry, architecture, name: cluster } = stack.cluster;
  if (!registry) {
    throw new InputError(
      `The cluster "${cluster}" has no registry to push a built image to. ` +
        'Give it registry: { server: "ghcr.io/acme" }, or give the container a ready image.',
    );
  }
  if (!hasToken(registry.server) && !SERVER.test(registry.server)) {
    throw new InputError(
      `registry.server is "${registry.server}". Use a host and a lower-case path, with no scheme and no last "/", ` +
        'such as "ghcr.io/acme".',
    );
  }
  const locate = (path: string) => pathFromStack(stack, path);
  const prop = context ?? main;
  const props = typeof prop === "string" ? { path: prop } : prop;
  const source = context === undefined ? programSource(props, locate) : contextSource(props, locate);
  return {
    server: registry.server,
    name: checkImageName(props.name ?? defaultName),
    tag: contentHash(stack, `${source.kind} "${props.path}"`, { source, architecture }),
    architecture,
    login: loginOf(registry),
    source,
  };
}

function contentHash(stack: KubernetesStack, prop: string, build: Pick<ImageBuild, "source" | "architecture">): string {
  const key = JSON.stringify(build);
  try {
    const tag = tagsOf(stack).get(key) ?? reading(prop, () => readImageContent(build, stackFolder(stack)).tag);
    tagsOf(stack).set(key, tag);
    return tag;
  } catch (error) {
    throw error instanceof ImageSourceError ? new InputError(error.message) : error;
  }
}

function loginOf({ credentials }: Registry): ImageBuild["login"] {
  if (!credentials) return undefined;
  const passwordVariable = SecretValue.require("registry.credentials.password", credentials.password).variable;
  if (passwordVariable === undefined) {
    throw new InputError(
      "registry.credentials.password exists only inside Terraform, and images are pushed by the keelson command. " +
        'Use SecretValue.variable("name"), or leave the credentials out to use the Docker login.',
    );
  }
  return { username: credentials.username, passwordVariable };
}

/**
 * The password is inherited from Terraform's environment. As an argument of the provisioner it would make Terraform
 * hide all output, and with it the reason for a failed build.
 */
function pushOnDeploy(stack: KubernetesStack, build: ImageBuild): TerraformResource {
  const reference = referenceOf(build);
  return declare(stack, DataResource, ["image", build.name, build.tag], {
    triggersReplace: { reference },
    provisioners: [
      {
        type: "local-exec",
        // An interpreter of our own means that no shell reads any of this.
        interpreter: ["node", commandPath(stack), "images", "--for-deploy"],
        command: reference,
        environment: { [IMAGE_BUILD_VARIABLE]: JSON.stringify(build) },
      },
    ],
  });
}

/** Through the project's own node_modules if it is there, because where a link leads differs between machines. */
function commandPath(stack: KubernetesStack): string {
  const real = dirname(require.resolve("keelson/package.json"));
  const installed = projectPath(stack, "node_modules/keelson");
  const folder = existsSync(installed) && realpathSync(installed) === real ? installed : real;
  return relative(stackFolder(stack), join(folder, "dist", "cli", "main.js")).replaceAll(sep, "/");
}
