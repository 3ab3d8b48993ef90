import { Deployment, KubernetesStack, Namespace } from "keelson";
import { sharedControlPlane } from "../../support/control-plane";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";

const LEVELS = ["restricted", "baseline"];
const SETTINGS = {
  hardened: {},
  "no-defaults": { defaults: false },
  root: { security: { user: 0 } },
  "image-user": { security: { user: "image" } },
  "may-be-root": { security: { nonRoot: false } },
  "container-root": { container: { security: { user: 0 } } },
  "writable-root": { container: { security: { readOnlyRoot: false } } },
  "bind-service": { container: { security: { capabilities: ["NET_BIND_SERVICE"] } } },
  chown: { container: { security: { capabilities: ["CHOWN"] } } },
  "net-admin": { container: { security: { capabilities: ["NET_ADMIN"] } } },
  "keeps-capabilities": { container: { security: { dropCapabilities: [] } } },
  escalates: { container: { security: { allowPrivilegeEscalation: true } } },
  privileged: { container: { security: { privileged: true } } },
  unconfined: { security: { seccomp: "Unconfined" } },
  "safe-sysctl": { security: { sysctls: { "net.ipv4.ip_unprivileged_port_start": 0 } } },
  "unsafe-sysctl": { security: { sysctls: { "net.core.somaxconn": 1024 } } },
  "host-network": { hostNetwork: true },
  "host-pid": { podOverrides: { hostPid: true } },
  "host-port": { container: { ports: [{ port: 80, hostPort: 80 }] } },
  "host-path": { container: { mounts: { "/h": { hostPath: "/var" } } } },
  nfs: { container: { mounts: { "/n": { volume: { nfs: { server: "nfs.example", path: "/" } } } } } },
  tun: { container: { tun: true } },
  "init-root": { initContainers: [{ image: "a:1", security: { user: 0 } }] },
  selinux: { container: { overrides: { securityContext: { seLinuxOptions: { type: "spc_t" } } } } },
};

describeWith([needs.controlPlane()], "Pod Security", () => {
  test("synth refuses exactly the pods that the API server would", async () => {
    const plane = await sharedControlPlane();
    const ns = await plane.createNamespace("admission");
    const project = new Project();
    const synth = (securityLevel) =>
      project.synth((app) => {
        const stack = new KubernetesStack(app, "main", {
          cluster: plane.cluster,
          backend: { kind: "local", directory: ".state" },
          waitForReady: false,
        });
        const scope = Namespace.existing(stack, ns, { securityLevel });
        for (const [name, { container, ...pod }] of Object.entries(SETTINGS)) {
          new Deployment(scope, name, {
            ...pod,
            replicas: 0,
            service: false,
            containers: [{ image: "a:1", ...container }],
          });
        }
      });
    synth("privileged");
    await project.stack("main").apply();
    const pods = (await plane.list("deployments", ns)).map(({ metadata, spec }) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: metadata.name },
      spec: spec.template.spec,
    }));

    for (const level of LEVELS) {
      await plane.kubectl(["label", "--overwrite", "namespace", ns, `pod-security.kubernetes.io/enforce=${level}`]);
      const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: pods });
      const { stderr } = await plane.tryKubectl(["-n", ns, "create", "--dry-run=server", "-f", "-"], list);
      const byServer = [...stderr.matchAll(/pods "([\w-]+)" is forbidden: violates/g)].map(([, name]) => name);
      let message = "";
      try {
        synth(level);
      } catch (error) {
        message = error.message;
      }
      const bySynth = [...message.matchAll(/\/([\w-]+)\] The namespace/g)].map(([, name]) => name);
      expect(byServer.length).toBeGreaterThan(5);
      expect(bySynth.toSorted()).toEqual(byServer.toSorted());
    }
  });
});
