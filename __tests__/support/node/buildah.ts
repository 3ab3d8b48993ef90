import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { debianPackages } from "../debian";
import { scratchDirectory, writeFiles } from "../scratch";
import { REGISTRY } from "./settings";

/**
 * The environment in which Keelson builds Dockerfiles with Debian's buildah: `new Project({ prefix, env })`.
 * It needs no daemon, keeps its storage in a scratch folder, and can pull from the node's open registry.
 */
export async function buildahEnvironment(): Promise<NodeJS.ProcessEnv> {
  const debian = await debianPackages(["buildah"]);
  const home = scratchDirectory("buildah");
  writeFiles(home, {
    "bin/buildah": `#!/bin/sh
export HOME='${home}' LD_LIBRARY_PATH='${debian.env.LD_LIBRARY_PATH}' BUILDAH_ISOLATION=chroot
exec unshare --mount '${debian.root}/usr/bin/buildah' --storage-driver vfs --root "$HOME/storage" --runroot "$HOME/run" \\
  --registries-conf "$HOME/registries.conf" "$@"
`,
    "registries.conf": `[[registry]]\nlocation = "${REGISTRY}"\ninsecure = true\n`,
    ".config/containers/policy.json": JSON.stringify({ default: [{ type: "insecureAcceptAnything" }] }),
  });
  chmodSync(join(home, "bin/buildah"), 0o755);
  return { KEELSON_IMAGE_BUILDER: "buildah", PATH: [join(home, "bin"), process.env.PATH].join(delimiter) };
}
