// The shop on `keelson sandbox`, or with KEELSON_CONTEXT on a cluster of your own such as kind.
import { createHash } from "node:crypto";
import type { App } from "cdktf";
import { type KubeconfigAuth, KubernetesStack } from "keelson";
import { defineShop } from "../shop";

const SANDBOX: KubeconfigAuth = { kind: "kubeconfig", path: ".keelson/sandbox/kubeconfig", context: "keelson-sandbox" };

/** A stack's id names its state, so no two contexts may give the same one. */
function stackIdOf(context: string): string {
  const plain = context.toLowerCase().replace(/[^a-z0-9-]+/g, "-");
  const suffix = plain === context ? "" : `_${createHash("sha256").update(context).digest("hex").slice(0, 8)}`;
  return `local-${plain}${suffix}-shop`;
}

export function define(app: App): void {
  const { KEELSON_CONTEXT: context, KEELSON_KUBECONFIG: path, KEELSON_NO_WAIT: noWait } = process.env;
  const stack = new KubernetesStack(app, context ? stackIdOf(context) : "local-shop", {
    cluster: {
      name: "local",
      connection: { auth: context ? { kind: "kubeconfig", path: path || undefined, context } : SANDBOX },
      network: { cni: "other" },
    },
    backend: { kind: "local", directory: ".state" },
    // The sandbox has no nodes, so nothing there ever becomes ready.
    waitForReady: Boolean(context) && !noWait,
  });
  defineShop(stack);
}
