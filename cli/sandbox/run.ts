import { relative } from "node:path";
import { SANDBOX_PROGRAMS, startSandbox, stopSandbox } from "./sandbox";
import { environmentWith } from "./toolchain";

export async function up(flags: { dir: string; json?: boolean }): Promise<void> {
  const env = await environmentWith(SANDBOX_PROGRAMS, process.cwd());
  const onStart = () => process.stderr.write("Starting etcd, kube-apiserver and kube-controller-manager…\n");
  const sandbox = await startSandbox(flags.dir, { env, onStart });
  const { kubeconfig, context, endpoint } = sandbox;
  console.log(
    flags.json
      ? JSON.stringify({ schemaVersion: 1, kubeconfig, context, endpoint }, undefined, 2)
      : [
          `The sandbox is ${sandbox.started ? "up" : "already up"} at ${endpoint}.`,
          "It has no nodes: objects are validated and stored, but no pods run. Give its stacks `waitForReady: false`.",
          `  kubeconfig  ${relative(".", kubeconfig)}`,
          `  context     ${context}`,
        ].join("\n"),
  );
}

export async function down(flags: { dir: string; deleteData?: boolean }): Promise<void> {
  const { stopped, existed } = await stopSandbox(flags.dir, flags);
  if (!existed) {
    console.log(`There is no sandbox in ${flags.dir}.`);
    return;
  }
  const data = flags.deleteData ? "Its data is deleted." : `Its data is kept in ${flags.dir}.`;
  console.log(`The sandbox ${stopped ? "is stopped" : "was not running"}. ${data}`);
}
