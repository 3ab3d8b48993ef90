import { KubernetesStack } from "keelson";
import { MAP_ARGUMENTS, toProviderSpelling } from "../../../constructs/cluster/provider-spelling";
import { TYPED_RESOURCES } from "../../../constructs/terraform/formats/object-types";
import { Project } from "../../support/project";
import { needs, testWith } from "../../support/requirements";

/** Every argument and block below a block of the provider's schema. */
function fieldsOf({ attributes = {}, block_types: blocks = {} }) {
  return [
    ...Object.entries(attributes)
      .filter(([, { optional, required }]) => optional || required)
      .map(([name, { type }]) => ({ name, type: type[0] })),
    ...Object.entries(blocks).flatMap(([name, { block }]) => [{ name, type: "block" }, ...fieldsOf(block)]),
  ];
}

testWith(
  [needs.terraform()],
  "every field of the provider's schema is spelt right, and users' keys are left alone",
  async () => {
    const project = new Project();
    const cluster = {
      connection: { auth: { kind: "kubeconfig", path: "unused", context: "dev" } },
      network: { cni: "calico" },
    };
    project.synth(
      (app) => new KubernetesStack(app, "main", { cluster, backend: { kind: "local", directory: ".state" } }),
    );
    const { stdout } = await project.stack("main").terraform(["providers", "schema", "-json"]);
    const schemas = JSON.parse(stdout).provider_schemas["registry.terraform.io/hashicorp/kubernetes"].resource_schemas;
    const fields = Object.values(TYPED_RESOURCES).flatMap((type) => fieldsOf(schemas[type].block));
    const names = (keep) => [...new Set(fields.filter(keep).map(({ name }) => name))];

    expect(names(({ name, type }) => type === "map" && !MAP_ARGUMENTS.has(name))).toEqual([]);
    expect(names(({ name, type }) => type === "block" && MAP_ARGUMENTS.has(name))).toEqual(["selector"]);
    const camelCase = (name) => name.replace(/_(.)/g, (_all, letter) => letter.toUpperCase());
    expect(
      Object.keys(toProviderSpelling(Object.fromEntries(names(() => true).map((name) => [camelCase(name), 1])))),
    ).toEqual(names(() => true));
    expect(toProviderSpelling([{ selector: { myApp: "a" } }, { selector: { matchLabels: { myApp: "a" } } }])).toEqual([
      { selector: { myApp: "a" } },
      { selector: { match_labels: { myApp: "a" } } },
    ]);
  },
);
