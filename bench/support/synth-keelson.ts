import { App } from "cdktf";
import { KubernetesStack } from "keelson";
import { applications } from "./applications";
import { defineApplications } from "./keelson-applications";

const app = new App();
const stack = new KubernetesStack(app, "bench", {
  cluster: { connection: { auth: { kind: "kubeconfig", context: "bench" } }, network: { cni: "calico" } },
  backend: { kind: "local", directory: ".state" },
});
defineApplications(applications(Number(process.argv[2])), () => stack);
app.synth();
