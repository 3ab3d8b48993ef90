import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../shared/errors";
import type { Toolchain } from "./toolchain";

/** cdktf writes sources with no host, and each tool fills in its own. */
const REGISTRIES = ["registry.terraform.io", "registry.opentofu.org"] as const;

/** The paths that lie exactly `depth` levels below a folder. */
function entriesAt(folder: string, depth: number): string[] {
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder);
  return depth === 1
    ? names
    : names.flatMap((name) => entriesAt(join(folder, name), depth - 1).map((rest) => join(name, rest)));
}

/** Puts a file or link in place in one step, as another command may be reading it. */
function replace(path: string, create: (temporary: string) => void, scratch: string): void {
  const temporary = join(scratch, `new-${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  rmSync(temporary, { force: true });
  create(temporary);
  renameSync(temporary, path);
}

const hclString = (text: string) => JSON.stringify(text);

/** With TF_CLI_CONFIG_FILE set, Terraform no longer reads what `terraform login` saved, but it reads TF_TOKEN_*. */
function savedLogins(): NodeJS.ProcessEnv {
  const file = join(homedir(), ".terraform.d", "credentials.tfrc.json");
  if (!existsSync(file)) return {};
  try {
    const credentials: Record<string, { token?: string }> = JSON.parse(readFileSync(file, "utf8")).credentials ?? {};
    const variable = (host: string) => `TF_TOKEN_${host.replaceAll("-", "__").replaceAll(".", "_")}`;
    return Object.fromEntries(Object.entries(credentials).map(([host, { token }]) => [variable(host), token]));
  } catch (error) {
    const cause = error instanceof SyntaxError ? "it is not JSON" : messageOf(error);
    throw new UserError(`Cannot read ${file}: ${cause}. Delete it and run \`terraform login\` again.`);
  }
}

/**
 * The toolchain's environment, in which Terraform and OpenTofu take the toolchain's providers from a mirror in
 * `directory`. Other providers come from their registries, unless `offline`.
 */
export function withProviderMirror(toolchain: Toolchain, directory: string, offline = false): NodeJS.ProcessEnv {
  const plugins = join(toolchain.prefix, "plugins", REGISTRIES[0]);
  // Each is <namespace>/<type>/<version>/<platform>. Terraform follows a link only at the last level.
  const builds = toolchain.exists ? entriesAt(plugins, 4) : [];
  if (builds.length === 0) return toolchain.env;

  const mirror = join(directory, "providers");
  const providers = new Set<string>();
  for (const registry of REGISTRIES) {
    for (const build of builds) {
      replace(join(mirror, registry, build), (link) => symlinkSync(join(plugins, build), link), directory);
      providers.add(hclString(join(registry, dirname(dirname(build)))));
    }
  }
  const list = `[${[...providers].join(", ")}]`;
  const settings = [
    "disable_checkpoint = true",
    "provider_installation {",
    `  filesystem_mirror {\n    path    = ${hclString(mirror)}\n    include = ${list}\n  }`,
    ...(offline ? [] : [`  direct {\n    exclude = ${list}\n  }`]),
    "}\n",
  ];
  const file = join(directory, "terraformrc");
  replace(file, (temporary) => writeFileSync(temporary, settings.join("\n")), directory);
  return { ...(offline ? {} : savedLogins()), ...toolchain.env, TF_CLI_CONFIG_FILE: file };
}
