import {
  Claim,
  ConfigMap,
  CronJob,
  DaemonSet,
  Deployment,
  GeneratedSecret,
  Job,
  KubernetesStack,
  LimitRange,
  Namespace,
  RegistrySecret,
  ResourceQuota,
  Secret,
  SecretValue,
  Service,
  ServiceAccount,
  StatefulSet,
  StorageClass,
  TlsSecret,
} from "keelson";
import { sharedControlPlane, uniqueName } from "../../support/control-plane";
import { plannedActions, Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";

const image = "ghcr.io/acme/app:1";
const PASSWORD = 'p"a$s\\word${x}';
const BYTES = Buffer.from([0, 255, 254, 10]);
const FILE = "\ufeffa=1\r\nb=${HOME}\r\n";

describeWith([needs.controlPlane()], "an application that uses every construct", () => {
  const ns = uniqueName("all");
  const agents = `${ns}-agents`;
  const env = { TF_VAR_token: PASSWORD, TF_VAR_blob: BYTES.toString("base64") };
  let plane, project, stack, live;

  function synth({
    greeting = "hello",
    revision = 1,
    size = "1Gi",
    dataPath = "/data",
    team = "a",
    limits = true,
    releaseAll = false,
    command = "up",
  } = {}) {
    project.synth((app) => {
      const main = new KubernetesStack(app, "main", {
        cluster: plane.cluster,
        backend: { kind: "local", directory: ".state" },
        waitForReady: false,
      });
      if (releaseAll) main.releaseAllData();
      const shop = new Namespace(main, ns);
      new ResourceQuota(shop, "quota", { hard: { pods: 100, "requests.storage": "1024Gi" } });
      new LimitRange(shop, "limits", {
        container: { max: { cpu: 4, memory: "8192Mi" }, defaultRequests: { cpu: 0.01 } },
        claim: { min: { storage: "1Mi" } },
      });
      const fast = new StorageClass(main, ns, { provisioner: "example.com/disk", parameters: { fsType: "ext4" } });
      const uploads = new Claim(shop, "uploads", { size: "1.5Gi", storageClass: fast, accessModes: ["ReadWriteMany"] });
      const settings = new ConfigMap(shop, "same", {
        data: { greeting, retries: 0, decomposed: "e\u0301" },
        folder: "conf",
      });
      const token = SecretValue.variable("token");
      const secret = new Secret(shop, "same", {
        data: { token },
        binaryData: { blob: SecretValue.variable("blob") },
        plainData: { user: "web" },
        revision,
      });
      const login = new GeneratedSecret(shop, "login", { labels: { team } });
      const pull = new RegistrySecret(shop, "pull", { server: "ghcr.io", username: "ro${bot}", password: token });
      new TlsSecret(shop, "tls", { certificate: plane.caBundle, key: token });
      const account = new ServiceAccount(shop, "web", { pullSecrets: [pull] });
      account.grantRead(settings, "pods", { resources: ["nodes"], in: "cluster" });
      account.grantReadWrite("leases");

      const db = new StatefulSet(shop, "web", {
        replicas: 2,
        service: { name: "db" },
        labels: { team },
        containers: [
          {
            image,
            ports: [{ port: 5432 }],
            env: { PASSWORD: login.key("password") },
            mounts: { [dataPath]: { claim: { size, storageClass: fast } } },
          },
        ],
      });
      const web = new Deployment(shop, "web", {
        labels: { team },
        serviceAccount: account,
        pullSecrets: [pull],
        autoscale: { min: 2, max: 10 },
        strategy: { maxUnavailable: 0 },
        terminationGracePeriodSeconds: 45,
        dns: {
          nameservers: [],
          searches: ["corp.example"],
          options: { ndots: 2, edns0: true },
          hostAliases: { "192.0.2.1": ["legacy"] },
        },
        nodeSelector: { "kubernetes.io/os": "linux" },
        tolerations: [
          { key: "spot", effect: "NoExecute", seconds: 0 },
          { effect: "NoExecute", seconds: 30 },
        ],
        affinity: {
          nodes: [
            { key: "disk", values: ["ssd"] },
            { key: "new", strength: "prefer" },
          ],
          near: [{ pods: db, within: "zone" }],
          awayFrom: [{ pods: "self", strength: "require" }],
        },
        spread: { zones: "require", nodes: "prefer" },
        podOverrides: { shareProcessNamespace: true },
        overrides: { spec: { revisionHistoryLimit: 3 } },
        initContainers: [{ image, command: ["sh", "-c", "echo ${HOME} %{x}", ""] }],
        containers: [
          {
            image,
            ports: [
              { port: 9125, protocol: "UDP" },
              { port: 8080, name: "http", servicePort: 80 },
            ],
            env: {
              EMPTY: "",
              ZERO: 0,
              OFF: false,
              DB: db.host,
              TOKEN: secret.key("token"),
              GREETING: settings.key("greeting"),
              POD: { field: "metadata.name" },
              MEMORY: { resource: "limits.memory" },
            },
            envFrom: [settings, { from: secret, prefix: "S_" }],
            mounts: {
              "/etc/a": settings,
              "/etc/b": secret,
              "/bin/run": { files: settings, mode: 0o755, subPath: "run", items: { greeting: "run" } },
              "/uploads": uploads,
              "/cache": { emptyDir: { medium: "Memory", sizeLimit: "1024Mi" } },
            },
            resources: limits ? { cpu: 0.5, memory: "1.5Gi", devices: { "nvidia.com/gpu": 1 } } : { cpu: 0.5 },
            liveness: { http: "/healthz", port: "http", headers: { "X-Probe": "1" } },
            startup: { grpc: 8080, failureThreshold: 30 },
            preStop: { exec: ["sleep", "5"] },
            overrides: { terminationMessagePolicy: "FallbackToLogsOnError" },
          },
          { image, resources: { cpu: "10m" }, security: { user: 1000 } },
        ],
      });
      new Service(shop, "nodes", { workload: web, type: "NodePort", externalTrafficPolicy: "Local" });
      new Service(shop, "public", {
        workload: web,
        type: "LoadBalancer",
        ports: [{ port: 443, targetPort: "http" }],
        loadBalancer: { sourceRanges: ["203.0.113.0/24"] },
      });
      new Service(shop, "alias", { externalName: "db.example.com" });
      web.rollsOutAfter(new Job(shop, "migrate", { backoffLimit: 0, containers: [{ image, args: [command] }] }));
      new CronJob(shop, "report", {
        schedule: "0 3 1 1 *",
        timeZone: "Europe/Oslo",
        backoffLimit: 0,
        successfulJobsHistoryLimit: 0,
        containers: [{ image }],
      });
      new Deployment(shop, "single", { containers: [{ image, mounts: { "/data": { claim: { size: "1Gi" } } } }] });

      new DaemonSet(new Namespace(main, agents, { securityLevel: "privileged" }), "vpn", {
        hostNetwork: true,
        containers: [
          {
            image,
            tun: true,
            ports: [{ port: 1194, protocol: "UDP" }],
            security: { user: 0, capabilities: ["NET_RAW"] },
            mounts: { "/logs": { hostPath: "/var/log", readOnly: true } },
          },
        ],
      });
    });
  }

  async function read() {
    const kinds = "deploy,sts,job,cj,svc,cm,secret,pvc,hpa,pdb";
    const objects = [...(await plane.list(kinds, ns)), ...(await plane.list("ds", agents))];
    live = Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
  }
  const pod = (key) => live[key].spec.template.spec;
  const decoded = (name, key) => Buffer.from(live[`Secret/${name}`].data[key], "base64");

  beforeAll(async () => {
    plane = await sharedControlPlane();
    project = new Project({ files: { "conf/app.ini": FILE, "conf/.DS_Store": "x" } });
    project.write({ "conf/logo.bin": BYTES });
    synth();
    stack = project.stack("main");
    await stack.apply({ env });
    await read();
  });

  test("the second plan is empty, with no secret variable, after an autoscaler and a restart have acted", async () => {
    await plane.kubectl(["-n", ns, "scale", "deployment/web", "--replicas=8"]);
    await plane.kubectl(["-n", ns, "rollout", "restart", "deployment/web", "deployment/single", "statefulset/web"]);
    await plane.kubectl(["-n", agents, "rollout", "restart", "daemonset/vpn"]);
    await expect(stack.expectEmptyPlan()).resolves.toBeUndefined();
  });

  test("empty, zero and false variables arrive, and commands keep their text", () => {
    const { containers, initContainers } = pod("Deployment/web");
    expect(containers[0].env.slice(0, 4)).toEqual([
      { name: "EMPTY" },
      { name: "ZERO", value: "0" },
      { name: "OFF", value: "false" },
      { name: "DB", value: `db.${ns}.svc.cluster.local` },
    ]);
    expect(initContainers[0].command).toEqual(["sh", "-c", "echo ${HOME} %{x}", ""]);
  });

  test("unnamed containers get two names, and a Secret and a ConfigMap of one name two volumes", () => {
    const { containers, volumes } = pod("Deployment/web");
    expect(containers.map(({ name }) => name)).toEqual(["web", "web-2"]);
    expect(volumes).toContainEqual({ name: "config-same", configMap: expect.objectContaining({ name: "same" }) });
    expect(volumes).toContainEqual({ name: "secret-same", secret: expect.objectContaining({ secretName: "same" }) });
  });

  test("the pod has its probes, resources, scheduling and overrides", () => {
    expect(live["Deployment/web"].spec).toMatchObject({
      revisionHistoryLimit: 3,
      strategy: { rollingUpdate: { maxUnavailable: 0 } },
    });
    expect(pod("Deployment/web")).toMatchObject({
      shareProcessNamespace: true,
      automountServiceAccountToken: true,
      tolerations: [{ key: "spot", tolerationSeconds: 0 }, { tolerationSeconds: 30 }],
      topologySpreadConstraints: [{ whenUnsatisfiable: "DoNotSchedule" }, { whenUnsatisfiable: "ScheduleAnyway" }],
      dnsConfig: { options: [{ name: "ndots", value: "2" }, { name: "edns0" }] },
    });
    expect(pod("Deployment/web").containers[0]).toMatchObject({
      readinessProbe: { tcpSocket: { port: 8080 } },
      livenessProbe: { httpGet: { path: "/healthz", port: "http" } },
      resources: { requests: { cpu: "500m", memory: "1536Mi" }, limits: { memory: "1536Mi", "nvidia.com/gpu": "1" } },
      terminationMessagePolicy: "FallbackToLogsOnError",
    });
    expect(pod("Deployment/single").automountServiceAccountToken).toBe(false);
  });

  test("setting one security field weakens no other", () => {
    expect(pod("Deployment/web").containers[1].securityContext).toEqual({
      runAsUser: 1000,
      runAsGroup: 1000,
      runAsNonRoot: true,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      privileged: false,
      capabilities: { drop: ["ALL"] },
    });
  });

  test("the cluster admits the pods of each workload", async () => {
    await plane.kubectl(["-n", ns, "wait", "--for=create", "pod/web-0", "--timeout=60s"]);
    const labels = (await plane.list("pods", ns)).flatMap(({ metadata }) =>
      Object.entries(metadata.labels).map((label) => label.join("=")),
    );
    expect(labels).toEqual(
      expect.arrayContaining([
        "keelson/deployment=web",
        "keelson/deployment=single",
        "keelson/statefulset=web",
        "keelson/job=migrate",
      ]),
    );
  });

  test("TUN keeps the container's other capabilities", () => {
    expect(pod("DaemonSet/vpn").containers[0].securityContext.capabilities.add).toEqual(["NET_RAW", "NET_ADMIN"]);
    expect(pod("DaemonSet/vpn").volumes).toContainEqual(
      expect.objectContaining({ hostPath: { path: "/dev/net/tun", type: "CharDevice" } }),
    );
  });

  test("a Deployment and a StatefulSet of one name select different pods, and each has a budget", () => {
    expect(live["Deployment/web"].spec.selector.matchLabels).toEqual({ "keelson/deployment": "web" });
    expect(live["StatefulSet/web"].spec.selector.matchLabels).toEqual({ "keelson/statefulset": "web" });
    expect(Object.keys(live).filter((key) => key.startsWith("PodDisruptionBudget"))).toEqual([
      "PodDisruptionBudget/web",
      "PodDisruptionBudget/web-statefulset",
    ]);
  });

  test("Services of each type exist", () => {
    const types = ["web", "web-headless", "nodes", "public", "alias"].map((name) => live[`Service/${name}`].spec.type);
    expect(types).toEqual(["ClusterIP", "ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]);
    expect(live["Service/web-headless"].spec.clusterIP).toBe("None");
    expect(live["Service/web"].spec.ports).toMatchObject([
      { port: 9125, protocol: "UDP" },
      { name: "http", port: 80, targetPort: 8080 },
    ]);
  });

  test("a Deployment with a claim of its own is recreated, not rolled", () => {
    expect(live["Deployment/single"].spec.strategy).toEqual({ type: "Recreate" });
    expect(pod("Deployment/single").volumes).toContainEqual({
      name: "data",
      persistentVolumeClaim: { claimName: "single-data" },
    });
  });

  test("zero limits of a Job and a CronJob arrive", () => {
    expect(live["Job/migrate"].spec.backoffLimit).toBe(0);
    expect(live["CronJob/report"].spec).toMatchObject({
      successfulJobsHistoryLimit: 0,
      jobTemplate: { spec: { backoffLimit: 0 } },
    });
  });

  test("files and secrets arrive byte for byte", () => {
    expect(live["ConfigMap/same"].data).toEqual({ greeting: "hello", retries: "0", "app.ini": FILE });
    expect(live["ConfigMap/same"].binaryData).toEqual({
      "logo.bin": BYTES.toString("base64"),
      decomposed: Buffer.from("e\u0301").toString("base64"),
    });
    expect([decoded("same", "token"), decoded("same", "user"), decoded("tls", "tls.key")].map(String)).toEqual([
      PASSWORD,
      "web",
      PASSWORD,
    ]);
    expect(decoded("same", "blob")).toEqual(BYTES);
    expect(JSON.parse(decoded("pull", ".dockerconfigjson").toString()).auths["ghcr.io"]).toEqual({
      username: "ro${bot}",
      password: PASSWORD,
      auth: btoa(`ro\${bot}:${PASSWORD}`),
    });
  });

  test.each([
    ["get configmaps/same", "yes"],
    ["get configmaps/other", "no"],
    ["list pods", "yes"],
    ["delete pods", "no"],
    ["create leases", "yes"],
    ["list nodes", "yes"],
    ["get secrets", "no"],
  ])("the service account may %s: %s", async (action, answer) => {
    const { stdout } = await plane.tryKubectl([
      "auth",
      "can-i",
      ...action.split(" "),
      "-n",
      ns,
      `--as=system:serviceaccount:${ns}:web`,
    ]);
    expect(stdout.trim()).toBe(answer);
  });

  test("a larger claim template stops the plan, and the printed steps work", async () => {
    synth({ size: "2Gi" });
    const { status, output } = await stack.tryPlan();
    expect(status).toBe(1);
    expect(output.replace(/\s+/g, " ")).toContain(`kubectl -n ${ns} delete statefulset web --cascade=orphan`);
    const claim = await plane.get("pvc", "data-web-0", ns);
    await plane.kubectl(["-n", ns, "delete", "statefulset", "web", "--cascade=orphan"]);
    await stack.apply();
    await read();
    expect(live["StatefulSet/web"].spec.volumeClaimTemplates[0].spec.resources.requests.storage).toBe("2Gi");
    expect(live["PersistentVolumeClaim/data-web-0"].metadata.uid).toBe(claim.metadata.uid);
  });

  test("a new value alone rotates nothing, and a new revision or config rolls only its consumers", async () => {
    const rotated = { env: { ...env, TF_VAR_token: "second" } };
    const workloads = async () =>
      Object.keys(plannedActions(await stack.plan(rotated))).filter((address) => !address.includes("config_map"));
    expect(await workloads()).toEqual([]);
    synth({ size: "2Gi", greeting: "hi" });
    expect(await workloads()).toEqual([`kubernetes_deployment_v1.${ns}_web`]);
    synth({ size: "2Gi", revision: 2 });
    expect(await workloads()).toEqual([`kubernetes_deployment_v1.${ns}_web`, `kubernetes_secret_v1.${ns}_same`]);
  });

  test("new labels, mount paths, limits and revisions update in place, and an edited Job runs again", async () => {
    const before = live;
    synth({ size: "2Gi", revision: 2, team: "b", dataPath: "/var/db", limits: false, command: "up-2" });
    await stack.apply({ env: { ...env, TF_VAR_token: "second" } });
    await read();
    const replaced = Object.keys(before).filter((key) => live[key].metadata.uid !== before[key].metadata.uid);
    expect(replaced).toEqual(["Job/migrate"]);
    expect(live["Deployment/web"].spec.replicas).toBe(8);
    expect(pod("Deployment/web").containers[0].resources).toEqual({ requests: { cpu: "500m" } });
    expect(pod("StatefulSet/web").containers[0].volumeMounts[0]).toMatchObject({ name: "data", mountPath: "/var/db" });
    expect([decoded("same", "token").toString(), decoded("same", "blob")]).toEqual(["second", BYTES]);
    expect(live["Secret/login"].data).toEqual(before["Secret/login"].data);
    await stack.expectEmptyPlan();
  });

  test("it is destroyed only once its data is released", async () => {
    expect((await stack.tryDestroy()).status).toBe(1);
    synth({ size: "2Gi", releaseAll: true });
    await stack.destroy();
    expect(await plane.exists("namespace", ns)).toBe(false);
  });
});
