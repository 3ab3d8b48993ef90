import { isDeepStrictEqual } from "node:util";
import { beforeAll, expect, test } from "@jest/globals";
import * as keelson from "keelson";
import { isObject } from "../../../cli/shared/json";
import { KUBERNETES_TYPES } from "../../../cli/shared/kubernetes-object";
import { TYPED_RESOURCES } from "../../../constructs/terraform/formats/object-types";
import { type ControlPlane, type LiveObject, sharedControlPlane, uniqueName } from "../../support/control-plane";
import { Project } from "../../support/project";
import { describeWith, needs } from "../../support/requirements";
import { eventually } from "../../support/run";
import { widgetDefinition } from "../../support/widgets";
import { editsOf, Random } from "./random-edits";
import { CHART, drift, Editor, expectClean, follow, LOCAL } from "./support";

const SEED = Number(process.env.KEELSON_DRIFT_SEED ?? 1);
const ROUNDS = Number(process.env.KEELSON_DRIFT_ROUNDS ?? 4);

const name = uniqueName("differ");
const group = `${name}.example.com`;

const WIDGETS = widgetDefinition(group, {
  colour: { type: "string" },
  enabled: { type: "boolean" },
  minReadySeconds: { type: "integer" },
  parts: {
    type: "array",
    items: {
      type: "object",
      properties: { size: { type: "integer" }, weight: { type: "integer", default: 1 } },
    },
  },
});

function program(stack: keelson.KubernetesStack, revision: number): void {
  const shop = new keelson.Namespace(stack, name);
  const storageClass = new keelson.StorageClass(stack, "disks", { name, provisioner: "example.com/disks" });
  new keelson.ResourceQuota(shop, "quota", { hard: { pods: 100, "requests.storage": "1Ti" } });
  new keelson.LimitRange(shop, "limits", { container: { defaultRequests: { cpu: "0.1" } } });
  const settings = new keelson.ConfigMap(shop, "settings", { data: { "run.sh": "echo ${HOME}", empty: "" } });
  const login = new keelson.GeneratedSecret(shop, "login", { revision });
  const licence = new keelson.Secret(shop, "licence", {
    revision,
    data: { key: keelson.SecretValue.variable("licence") },
  });
  const serviceAccount = new keelson.ServiceAccount(shop, "app");
  serviceAccount.grantRead(settings);
  serviceAccount.grantRead({ resources: ["nodes"], in: "cluster" });
  new keelson.Claim(shop, "uploads", { size: "1.5Gi", storageClass });
  const container = {
    image: "registry.example/app:1",
    args: ["--port", "8080"],
    env: { A: "", B: 0, LOGIN: login.key("password"), LICENCE: licence.key("key"), POD: { field: "metadata.name" } },
    mounts: { "/etc/app": settings, "/scratch": { emptyDir: {} } },
    resources: { cpu: "0.5", memory: "1024Mi" },
  } as const;
  const containers = [{ ...container, ports: [{ port: 8080 }, { port: 9125, protocol: "UDP" as const }] }];
  const web = new keelson.Deployment(shop, "web", { replicas: 2, containers, serviceAccount });
  new keelson.Deployment(shop, "scaled", { containers: [container], autoscale: { min: 1, max: 9, cpuPercent: 70 } });
  const db = new keelson.StatefulSet(shop, "db", {
    containers: [
      { image: "registry.example/db:1", ports: [{ port: 5432 }], mounts: { "/data": { claim: { size: "1Gi" } } } },
    ],
  });
  new keelson.DaemonSet(shop, "agent", { containers: [container], tolerations: [{ key: "dedicated" }] });
  new keelson.Job(shop, "migrate", { containers: [{ image: container.image }] });
  new keelson.CronJob(shop, "report", { schedule: "0 3 1 1 *", containers: [container] });
  const controller = { className: "nginx", from: { addresses: ["192.0.2.0/24"] } };
  new keelson.Ingress(shop, "web", {
    host: "shop.example.com",
    controller,
    tls: false,
    rules: [{ backends: [{ to: web, port: 8080 }] }],
  });
  web.allowTo(db);
  web.allowTo(keelson.Peer.cidr("203.0.113.0/24"), { ports: [{ port: 443 }] });
  new keelson.HelmChart(shop, "cache", { chart: "./chart" });
  const spec = { colour: "red", enabled: false, parts: [{ size: 1 }, { size: 2, weight: 5 }] };
  new keelson.Manifest(shop, "widget", {
    object: { apiVersion: `${group}/v1`, kind: "Widget", metadata: { name: "widget" }, spec },
  });
}

/** Records that Kubernetes keeps for itself. They are no part of the comparison on either side. */
const RECORDS =
  /^(resource_version|generation|status)$|kubernetes\.io\/(revision|metadata\.name)|template\.generation|controller-uid|job-name/;

/** For these fields, false or zero means the same as absent. */
const REMOVES_A_FALSE =
  /"remove".*\/(optional|shareProcessNamespace|immutable|privileged|suspend|manualSelector|updateStrategy\/rollingUpdate|partition)"/;

/** Without versions and records, and with all the spellings of "nothing" made one. */
function substance(value: unknown): unknown {
  if (Array.isArray(value))
    return value.some((item) => substance(item) !== undefined) ? value.map(substance) : undefined;
  if (!isObject(value)) return value || undefined;
  const entries = Object.entries(value).map(([key, item]) => [key, RECORDS.test(key) ? undefined : substance(item)]);
  const kept = entries.filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function editable({ apiVersion: _version, kind: _kind, status: _status, metadata, ...content }: LiveObject) {
  const own = (map?: Record<string, string>) =>
    map && Object.fromEntries(Object.entries(map).filter(([key]) => !RECORDS.test(key)));
  return JSON.parse(
    JSON.stringify({ metadata: { labels: own(metadata.labels), annotations: own(metadata.annotations) }, ...content }),
  );
}

interface Subject {
  readonly title: string;
  readonly path: string;
  /** Set when Terraform itself can see the object. */
  readonly address?: string;
}

describeWith([needs.controlPlane(), needs.programs("helm")], "drift beside a refresh-only plan", () => {
  const project = new Project({ files: CHART, env: { TF_VAR_licence: "the-licence" } });
  const stack = project.stack("shop");
  const random = new Random(SEED);
  let plane: ControlPlane;
  let subjects: Subject[];
  let revision = 1;

  const synth = () =>
    project.synth((app) =>
      program(
        new keelson.KubernetesStack(app, "shop", { cluster: plane.cluster, backend: LOCAL, waitForReady: false }),
        revision,
      ),
    );

  function subjectAt(type: string, objectName: string, address?: string): Subject {
    const { apiVersion, kind, plural, namespaced } = KUBERNETES_TYPES.get(type) ?? {
      apiVersion: `${group}/v1`,
      kind: "Widget",
      plural: "widgets",
      namespaced: true,
    };
    const root = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${namespaced ? `/namespaces/${name}` : ""}`;
    return { title: `${kind}/${objectName}`, path: `${root}/${plural}/${objectName}`, address };
  }

  beforeAll(async () => {
    plane = await sharedControlPlane();
    await plane.apply([WIDGETS]);
    await plane.kubectl(["wait", "--for=condition=Established", `crd/widgets.${group}`]);
    synth();
    // The provider can read the API's description before it has the new kind.
    await eventually(() => stack.apply(), 30);
    const { resource } = stack.json<{ resource: Record<string, Record<string, { metadata?: { name: string } }>> }>();
    subjects = Object.entries(resource)
      .filter(([type]) => type.startsWith("kubernetes_"))
      .flatMap(([type, all]) =>
        Object.entries(all).map(([id, { metadata }]) => subjectAt(type, metadata?.name ?? "widget", `${type}.${id}`)),
      );
    for (const kind of ["Deployment", "Service", "Secret"] as const)
      subjects.push(subjectAt(TYPED_RESOURCES[kind], "cache"));
  });

  test("the stack has every kind that Keelson makes, and is clean when nothing was touched", async () => {
    expect(subjects.map(({ title }) => title.split("/")[0])).toEqual(
      expect.arrayContaining(Object.keys(TYPED_RESOURCES)),
    );
    const { stacks } = await expectClean(project);
    // The release counts too.
    expect(stacks[0]?.checked).toBe(subjects.length + 1);
  });

  const expectGone = (editor: Editor, path: string) =>
    eventually(async () => expect((await editor.send("GET", path)).status).toBe(404));

  /** Tries edits until the server accepts one that changes something. */
  async function edit(editor: Editor, { title, path }: Subject): Promise<string | undefined> {
    if (!title.startsWith("Namespace") && random.below(10) === 0) {
      await editor.must("DELETE", `${path}?propagationPolicy=Background`);
      await expectGone(editor, path);
      return "deleted";
    }
    const before = editable(await editor.must("GET", path));
    const edits = [...editsOf(before)].filter((each) => !RECORDS.test(each.path.replaceAll("~1", "/")));
    for (let attempt = 0; attempt < 20; attempt++) {
      const chosen = random.pick(edits);
      const { status, object } = await editor.send("PATCH", path, [chosen], "application/json-patch+json");
      if (status === 200 && !isDeepStrictEqual(editable(object), before)) return JSON.stringify(chosen);
    }
    return undefined;
  }

  test.each(Array.from({ length: ROUNDS }, (_, round) => round + 1))(
    `seed ${SEED}, round %i: it reports every edit, so all that the plan does, and nothing else, and its remedies work`,
    async (round) => {
      const editor = new Editor(plane, random.pick(["kubectl-edit", "k9s", "curl"]));
      const touched = new Map<string, string>();
      for (const subject of subjects) {
        const done = random.below(5) > 0 ? await edit(editor, subject) : undefined;
        if (done) touched.set(subject.title, done);
      }
      // The same object under another name, which no stack knows.
      const model = random.pick(
        subjects.filter(
          ({ title }) =>
            /^(ConfigMap|NetworkPolicy|Role|Widget|Secret)\//.test(title) && touched.get(title) !== "deleted",
        ),
      );
      const copy = { ...(await editor.must("GET", model.path)), metadata: { name: `added-${round}` } };
      await editor.must("POST", model.path.replace(/\/[^/]+$/, ""), copy);
      touched.set(`${copy.kind}/added-${round}`, "added");

      const plan = await stack.plan({ args: ["-refresh-only"] });
      const seenByPlan = (plan.resource_drift ?? [])
        .filter(({ change }) => !isDeepStrictEqual(substance(change.before), substance(change.after)))
        .map(({ address }) => subjects.find((subject) => subject.address === address)?.title ?? address)
        // Controllers fill in fields after a deploy, and a plan shows those too.
        .filter((title) => touched.has(title));
      const { findings, status } = await drift(project);
      const reported = new Set(findings.map((finding) => `${finding.kind}/${finding.name}`));

      expect(status).toBe(2);
      expect(seenByPlan.length).toBeGreaterThan(subjects.length / 3);
      const missedByDrift = [...touched]
        .filter(([title]) => !reported.has(title))
        .filter(([title, done]) => !(title === "Deployment/scaled" && done.includes('"/spec/replicas"')))
        .filter(([title, done]) => seenByPlan.includes(title) || !REMOVES_A_FALSE.test(done));
      const falseAlarms = findings.filter((finding) => !touched.has(`${finding.kind}/${finding.name}`));
      if (findings.some(({ remedy }) => remedy.summary.includes("Raise this secret's revision"))) {
        revision++;
        synth();
      }
      await follow(
        project,
        findings.map(({ remedy }) => remedy),
      );
      await expectClean(project);
      expect({ missedByDrift, falseAlarms }).toEqual({ missedByDrift: [], falseAlarms: [] });
    },
  );

  test("after all the remedies, Terraform has nothing left to do", async () => {
    await stack.expectEmptyPlan();
    expect((await drift(project)).summary).toEqual([]);
  });
});
