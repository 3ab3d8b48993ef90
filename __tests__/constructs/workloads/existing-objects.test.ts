import { Claim, ConfigMap, Deployment, KubernetesStack, Namespace, Secret, SecretValue, Service } from "keelson";
import { sharedControlPlane } from "../../support/control-plane";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";

const image = "ghcr.io/acme/app:1";

describeWith([needs.controlPlane()], "objects that already exist", () => {
  let plane, ns;
  const stackOf = (app, id) =>
    new KubernetesStack(app, id, {
      cluster: plane.cluster,
      backend: { kind: "local", directory: ".state" },
      waitForReady: false,
    });
  const deployment = (name) => ({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: ns, labels: { owner: "them" } },
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: "main", image, env: [{ name: "THEIRS", value: "1" }] }] },
      },
    },
  });

  beforeEach(async () => {
    plane = await sharedControlPlane();
    ns = await plane.createNamespace("existing");
  });

  test("a patch sets its own fields and leaves the rest, also when it is removed", async () => {
    await plane.apply([
      deployment("theirs"),
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "shared", namespace: ns }, data: { theirs: "1" } },
      { apiVersion: "v1", kind: "Secret", metadata: { name: "shared", namespace: ns }, stringData: { theirs: "1" } },
    ]);
    const project = new Project({ env: { TF_VAR_ours: "s3cret" } });
    project.synth((app) => {
      const theirs = Namespace.existing(stackOf(app, "main"), ns);
      const secret = Secret.existing(theirs, "shared");
      secret.patch({ ours: SecretValue.variable("ours") }, { storeInState: true });
      ConfigMap.existing(theirs, "shared").patch({ ours: "${HOME}" });
      Deployment.existing(theirs, "theirs").patch({
        env: { main: { OURS: 0, KEY: secret.key("ours") } },
        labels: { team: "us" },
        annotations: { note: "x" },
        podAnnotations: { scrape: "true" },
      });
    });
    const stack = project.stack("main");
    await stack.apply();
    await stack.expectEmptyPlan();
    const read = () =>
      Promise.all([
        plane.get("deployment", "theirs", ns),
        plane.get("configmap", "shared", ns),
        plane.get("secret", "shared", ns),
      ]);
    let [workload, config, secret] = await read();
    expect(workload.metadata.labels).toEqual({ owner: "them", team: "us" });
    expect(workload.spec.template.metadata.annotations).toEqual({ scrape: "true" });
    expect(workload.spec.template.spec.containers[0].env.map(({ name }) => name).toSorted()).toEqual([
      "KEY",
      "OURS",
      "THEIRS",
    ]);
    expect([config.data, secret.data]).toEqual([
      { theirs: "1", ours: "${HOME}" },
      { theirs: btoa("1"), ours: btoa("s3cret") },
    ]);

    await stack.destroy();
    [workload, config, secret] = await read();
    expect(workload.metadata.labels).toEqual({ owner: "them" });
    expect(workload.spec.template.spec.containers[0].env).toEqual([{ name: "THEIRS", value: "1" }]);
    expect([config.data, secret.data]).toEqual([{ theirs: "1" }, { theirs: btoa("1") }]);
  });

  test("objects are adopted, handed to another stack and let go, and stay the same objects", async () => {
    await plane.apply([
      deployment("web"),
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "front", namespace: ns },
        spec: { selector: { app: "web" }, ports: [{ port: 8080 }] },
      },
      {
        apiVersion: "v1",
        kind: "PersistentVolumeClaim",
        metadata: { name: "files", namespace: ns },
        spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
      },
    ]);
    const uids = async () => (await plane.list("deployment,service,pvc", ns)).map(({ metadata }) => metadata.uid);
    const before = await uids();
    const claimIdentity = { kind: "PersistentVolumeClaim", namespace: ns, name: "files" };
    const project = new Project();
    const synth = (owner) =>
      project.synth((app) => {
        const [first, second] = [stackOf(app, "first"), stackOf(app, "second")];
        const shop = new Namespace(first, ns, { adopt: true });
        if (owner === "first") new Claim(shop, "files", { size: "1Gi", adopt: true });
        else first.forget(claimIdentity);
        if (owner === "second") new Claim(Namespace.existing(second, ns), "files", { size: "1Gi", adopt: true });
        if (owner === "nobody") second.forget(claimIdentity);
        const web = new Deployment(shop, "web", {
          adopt: true,
          selector: { app: "web" },
          service: false,
          containers: [
            { name: "main", image, ports: [{ port: 8080 }], mounts: { "/files": Claim.existing(shop, "files") } },
          ],
        });
        new Service(shop, "front", { workload: web, adopt: true });
      });
    const [first, second] = [project.stack("first"), project.stack("second")];

    synth("first");
    await first.apply();
    await first.expectEmptyPlan();
    expect(await plane.list("networkpolicy", ns)).toEqual([]);
    expect((await plane.get("namespace", ns)).metadata.labels).toEqual({ "kubernetes.io/metadata.name": ns });

    synth("second");
    await first.apply();
    await second.apply();
    expect(
      [await first.state(), await second.state()].map((state) =>
        state.includes("kubernetes_persistent_volume_claim_v1"),
      ),
    ).toEqual([false, true]);

    synth("nobody");
    await first.apply();
    await second.apply();
    expect(await second.state()).not.toContain("kubernetes_persistent_volume_claim_v1");
    expect(await uids()).toEqual(before);
  });
});
