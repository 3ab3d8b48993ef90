import fc from "fast-check";
import { KubernetesStack } from "keelson";
import {
  KUBERNETES_TYPES,
  kubernetesPath,
  objectFromConfig,
  objectFromValues,
  UNKNOWN,
} from "../../../cli/shared/kubernetes-object";
import { configValue, withUnknowns } from "../../../cli/shared/terraform-values";
import { TYPED_RESOURCES } from "../../../constructs/terraform/formats/object-types";
import { literal } from "../../../constructs/terraform/literal";
import { sharedControlPlane } from "../../support/control-plane";
import { Project } from "../../support/project";
import { needs, testWith } from "../../support/requirements";

type AttributeType = string | [string, AttributeType];
interface Block {
  readonly attributes?: Record<string, { type: AttributeType }>;
  readonly block_types?: Record<string, { block: Block }>;
}
interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly items?: Schema;
  readonly properties?: Record<string, Schema>;
  readonly "x-kubernetes-group-version-kind"?: { group: string; version: string; kind: string }[];
}

function sample(type: AttributeType): unknown {
  if (typeof type === "string") return { string: "7", number: 7, bool: true }[type];
  if (type[0] === "object") return {};
  return type[0] === "map" ? { user_key: "7" } : [sample(type[1])];
}

/** Values for every attribute and block. */
function filled({ attributes = {}, block_types: blocks = {} }: Block): Record<string, unknown> {
  return Object.fromEntries([
    ...Object.entries(attributes).map(([name, { type }]) => [name, sample(type)]),
    ...Object.entries(blocks).map(([name, { block }]) => [name, [filled(block)]]),
  ]);
}

function mismatches(value: unknown, given: Schema | undefined, all: Record<string, Schema>, path: string[]): string[] {
  const schema = given?.$ref ? all[given.$ref.replace("#/definitions/", "")] : given;
  const type = Array.isArray(value) ? "array" : typeof value === "number" ? "integer" : typeof value;
  if (type !== (schema?.format === "int-or-string" ? "integer" : schema?.type)) return [path.slice(-3).join(".")];
  if (Array.isArray(value)) return mismatches(value[0], schema?.items, all, path);
  if (type !== "object") return [];
  if (!schema?.properties) return "user_key" in (value as object) ? [] : [path.join(".")];
  return Object.entries(value as object).flatMap(([key, item]) =>
    mismatches(item, schema.properties?.[key], all, [...path, key]),
  );
}

testWith(
  [needs.controlPlane()],
  "every attribute of the provider becomes a field of the API server's, of its type",
  async () => {
    const plane = await sharedControlPlane();
    const project = new Project();
    project.synth(
      (app) =>
        new KubernetesStack(app, "s", { cluster: plane.cluster, backend: { kind: "local", directory: ".state" } }),
    );
    const { provider_schemas: providers } = JSON.parse(
      (await project.stack("s").terraform(["providers", "schema", "-json"])).stdout,
    );
    const resources: Record<string, { block: Block }> =
      providers["registry.terraform.io/hashicorp/kubernetes"].resource_schemas;
    const api: { definitions: Record<string, Schema>; paths: object } = JSON.parse(
      await plane.kubectl(["get", "--raw", "/openapi/v2"]),
    );

    const found = [...KUBERNETES_TYPES].flatMap(([type, { apiVersion, kind, plural, namespaced }]) => {
      const root = `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}`;
      expect(Object.keys(api.paths)).toContain(
        `${root}/${namespaced ? "namespaces/{namespace}/" : ""}${plural}/{name}`,
      );
      const schema = Object.values(api.definitions).find((each) =>
        each["x-kubernetes-group-version-kind"]?.some(
          (id) => id.kind === kind && [id.group, id.version].filter(Boolean).join("/") === apiVersion,
        ),
      );
      return mismatches(objectFromValues(type, filled(resources[type]?.block ?? {})), schema, api.definitions, [kind]);
    });
    // The provider offers these in pods too, and Kubernetes has them only in PersistentVolumes.
    expect([...new Set(found)].sort()).toEqual([
      "cephfs.secretRef.namespace",
      "flexVolume.secretRef.namespace",
      "rbd.secretRef.namespace",
      "spec.volumes.local",
      "volumes.azureFile.secretNamespace",
    ]);
  },
);

test("every typed resource that the library writes is known, under its kind", () => {
  for (const [kind, type] of Object.entries(TYPED_RESOURCES)) expect(KUBERNETES_TYPES.get(type)?.kind).toBe(kind);
});

test("state and configuration give the same object, and only zero values that mean something stay", () => {
  const security = { run_as_user: "0", allow_privilege_escalation: false };
  const pod = { automount_service_account_token: false };
  const config = {
    metadata: { name: "web" },
    spec: {
      replicas: "0",
      template: { spec: { ...pod, container: [{ name: "a", args: [""], security_context: security }] } },
    },
    depends_on: ["x"],
  };
  const container = {
    name: "a",
    args: [null],
    env: [],
    tty: false,
    security_context: [{ ...security, run_as_group: "" }],
  };
  const state = {
    id: "default/web",
    metadata: [{ name: "web", namespace: "default", labels: {}, annotations: null }],
    spec: [{ replicas: "0", min_ready_seconds: 0, template: [{ spec: [{ ...pod, container: [container] }] }] }],
  };
  const securityContext = { runAsUser: 0, allowPrivilegeEscalation: false };
  const spec = { automountServiceAccountToken: false, containers: [{ name: "a", args: [""], securityContext }] };
  const expected = {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: "web", namespace: "default" },
    spec: { replicas: 0, template: { spec } },
  };
  expect(objectFromConfig("kubernetes_deployment_v1", config)).toEqual(expected);
  expect(objectFromValues("kubernetes_deployment", state)).toEqual(expected);
});

test("an empty selector or rule stays, because it means everything", () => {
  const spec = [{ pod_selector: [null], ingress: [null, { from: [{ namespace_selector: [{ match_labels: {} }] }] }] }];
  expect(objectFromValues("kubernetes_network_policy_v1", { spec })?.spec).toEqual({
    podSelector: {},
    ingress: [{}, { from: [{ namespaceSelector: {} }] }],
  });
});

test("a Secret comes without its data, from a typed resource and from a manifest in state", () => {
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a", namespace: "default" } };
  expect(objectFromValues("kubernetes_secret_v1", { metadata: [{ name: "a" }], data: { k: "v" } })).toEqual(secret);
  const manifest = { value: { ...secret, stringData: { k: "v" }, type: null }, type: ["object", {}] };
  expect(objectFromValues("kubernetes_manifest", { manifest })).toEqual(secret);
});

test("the library's escapes are undone, in keys too", () => {
  const texts = fc.array(fc.constantFrom("$", "%", "{", "}", '"', "\\", "a", " ")).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(texts, (text) => void expect(configValue(literal({ [text]: text }))).toEqual({ [text]: text })),
    { seed: 8, numRuns: 1000 },
  );
});

test("an expression is unknown unless it is resolved", () => {
  expect(configValue(["$${a} %%{b}", "x-${var.a}", "%{ if a }b%{ endif }"])).toEqual(["${a} %{b}", UNKNOWN, UNKNOWN]);
  expect(configValue('${f("}${g("}")}")}!', (expression) => expression.length)).toBe("15!");
  expect(withUnknowns({ a: [{ b: 1 }] }, { a: [{ c: true }], d: true, e: {} })).toEqual({
    a: [{ b: 1, c: UNKNOWN }],
    d: UNKNOWN,
  });
});

test("a path loses the indexes of single blocks, and keeps those of lists", () => {
  const path = ["spec", 0, "volume_claim_template", 1, "metadata", 0, "labels", "a_b"];
  expect(kubernetesPath("kubernetes_stateful_set_v1", path)).toEqual([
    "spec",
    "volumeClaimTemplates",
    1,
    "metadata",
    "labels",
    "a_b",
  ]);
});
