// No public image can be pulled, so the test images are made from programs that are on the machine.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A shell and the usual tools, `httpd`, `wget` and `nc` among them. */
export function writeBusybox(root: string, busybox: string): void {
  for (const folder of ["bin", "etc", "tmp"]) mkdirSync(join(root, folder), { recursive: true });
  chmodSync(root, 0o755);
  chmodSync(join(root, "tmp"), 0o1777);
  cpSync(busybox, join(root, "bin/busybox"));
  for (const tool of execFileSync(busybox, ["--list"], { encoding: "utf8" }).trim().split("\n")) {
    if (tool !== "busybox") symlinkSync("busybox", join(root, "bin", tool));
  }
  writeFileSync(join(root, "etc/passwd"), "root:x:0:0::/:/bin/sh\napp:x:1000:1000::/tmp:/bin/sh\n");
  writeFileSync(join(root, "etc/group"), "root:x:0:\napp:x:1000:\n");
}

export function sharedLibrariesOfNode(): string[] {
  return execFileSync("ldd", [process.execPath], { encoding: "utf8" }).match(/\/\S+/g) ?? [];
}

/** The Node.js that runs the tests, with its shared libraries. */
export function writeNodeJs(root: string): void {
  for (const file of [process.execPath, ...sharedLibrariesOfNode()]) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    copyFileSync(file, join(root, file));
  }
  mkdirSync(join(root, "bin"), { recursive: true });
  if (process.execPath !== "/bin/node") symlinkSync(process.execPath, join(root, "bin/node"));
}
