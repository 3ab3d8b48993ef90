// "Install the package" of docs/getting-started.md, block by block, as a newcomer would paste it.
import { copyFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect } from "@jest/globals";
import { ClusterClient } from "../support/control-plane";
import { NPM_SETTINGS, tarball } from "../support/fixtures";
import { needs, testWith } from "../support/requirements";
import { output, run } from "../support/run";
import { REPOSITORY, scratchDirectory } from "../support/scratch";

testWith(
  [needs.controlPlane(), needs.programs("npm")],
  "the guide's commands install the package and deploy with cdktf's own command",
  async () => {
    const guide = readFileSync(join(REPOSITORY, "docs", "getting-started.md"), "utf8");
    const section = guide.slice(guide.indexOf("\n## Install the package"));
    const [install = "", settings = "", tsconfig = "", program = "", deploy = ""] = [
      ...section.matchAll(/^```\w+\n(.*?)^```/gms),
    ].map(([, block]) => block);
    const cwd = scratchDirectory("newcomer", { "cdktf.json": settings, "tsconfig.json": tsconfig, "main.ts": program });
    const packed = await tarball();
    copyFileSync(packed, join(cwd, basename(packed)));
    const options = { cwd, env: NPM_SETTINGS };

    await output(["sh", "-ec", install], options);
    try {
      // `terraform providers lock` ignores the mirror, and would call the registry.
      await output(["sh", "-ec", deploy.replace("cdktf deploy", "$& --auto-approve --skip-provider-lock")], options);
      const cluster = new ClusterClient(join(cwd, ".keelson", "sandbox", "kubeconfig"), "keelson-sandbox");
      expect(await cluster.list("deployments", "hello")).toMatchObject([{ metadata: { name: "web" } }]);
    } finally {
      await run(["npx", "keelson", "sandbox", "down", "--delete-data"], options);
    }
  },
  900_000,
);
