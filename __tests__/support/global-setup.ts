import { chmodSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import { DEFAULT_SANDBOX_DIRECTORY } from "../../cli/sandbox/command";
import { withProviderMirror } from "../../cli/sandbox/provider-mirror";
import { killSandbox } from "../../cli/sandbox/sandbox";
import { Toolchain } from "../../cli/sandbox/toolchain";
import { REPOSITORY } from "./scratch";

/** Settings of the developer's own that would point a test at a real cluster or change what Terraform does. */
const FOREIGN_SETTINGS =
  /^(KUBE_|KUBERNETES_|HELM_KUBE|TF_(VAR_|CLI_ARGS|TOKEN_|WORKSPACE|DATA_DIR|PLUGIN_CACHE)|KEELSON_(ENV|CONTEXT|KUBECONFIG|NO_WAIT|RELEASE_DATA)$)/;

function cleanUp(run: string): void {
  for (const name of readdirSync(run)) {
    killSandbox(join(run, name));
    killSandbox(join(run, name, DEFAULT_SANDBOX_DIRECTORY));
  }
  rmSync(run, { recursive: true, force: true, maxRetries: 5 });
}

export default function setUp(): void {
  const run = realpathSync(mkdtempSync(join(tmpdir(), "keelson-test-")));
  // Tests that drop root must be able to reach their own folder, though not to list the others.
  chmodSync(run, 0o711);
  // An exit handler rather than globalTeardown, which an interrupted run never reaches.
  onExit(() => cleanUp(run));

  for (const name of Object.keys(process.env)) if (FOREIGN_SETTINGS.test(name)) delete process.env[name];
  Object.assign(process.env, withProviderMirror(new Toolchain(REPOSITORY), join(run, "terraform"), true), {
    KEELSON_TEST_RUN: run,
    KUBECONFIG: join(run, "no-kubeconfig"),
    CHECKPOINT_DISABLE: "1",
    CDKTF_DISABLE_PLUGIN_CACHE_ENV: "true",
    AWS_EC2_METADATA_DISABLED: "true",
  });
}
