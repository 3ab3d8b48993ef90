import { chmodSync, mkdirSync } from "node:fs";
import { machine } from "node:os";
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
  const libraries = `/usr/lib/${machine()}-linux-gnu`;
  mkdirSync(join(debian.root, libraries), { recursive: true });
  writeFiles(home, {
    // buildah starts itself again with an empty environment, so its libraries must be where the loader looks anyway.
    "bin/buildah": `#!/usr/bin/env -S unshare --mount sh -e
mount -t overlay -o 'lowerdir=${libraries}:${debian.root}${libraries}' overlay ${libraries}
mount -t tmpfs tmpfs /var/lib # It keeps a cache there, whatever --root says.
export HOME='${home}' BUILDAH_ISOLATION=chroot
exec '${debian.root}/usr/bin/buildah' --storage-driver vfs --root "$HOME/storage" --runroot "$HOME/run" \\
  --registries-conf "$HOME/registries.conf" "$@"
`,
    "registries.conf": `[[registry]]\nlocation = "${REGISTRY}"\ninsecure = true\n`,
    ".config/containers/policy.json": JSON.stringify({ default: [{ type: "insecureAcceptAnything" }] }),
  });
  chmodSync(join(home, "bin/buildah"), 0o755);
  return { KEELSON_IMAGE_BUILDER: "buildah", PATH: [join(home, "bin"), process.env.PATH].join(delimiter) };
}
