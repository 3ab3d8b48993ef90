import { App } from "cdktf";
import { KubernetesStack } from "keelson";
import { applications } from "./applications";
import { defineApplications } from "./keelson-applications";
import { given } from "./program-arguments";

const app = new App();
const all = applications(given.count);
for (let first = 0; first < all.length; first += given.perStack) {
  const stack = new KubernetesStack(app, first === 0 ? "bench" : `bench-${first}`, {
    cluster: {
      connection: { auth: { kind: "kubeconfig", path: given.kubeconfig, context: given.context } },
      network: { cni: "calico" },
    },
    backend: { kind: "local", directory: ".state" },
    waitForReady: false,
  });
  defineApplications(all.slice(first, first + given.perStack), () => stack);
}
app.synth();
