// Users' states and clusters hold these names. A changed line of the snapshot replaces a resource or loses a volume.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { objectFromConfig } from "../../cli/shared/kubernetes-object";
import { synthesizedExamples } from "../support/fixtures";

type Body = Record<string, unknown>;

interface Spec {
  readonly selector?: Body & { readonly matchLabels?: Body };
  readonly podSelector?: { readonly matchLabels?: Body };
  readonly volumeClaimTemplates?: readonly { readonly metadata: { readonly name: string } }[];
}

function lineOf(type: string, name: string, body: Body): string {
  const object = objectFromConfig(type, body);
  const { selector, podSelector, volumeClaimTemplates = [] } = (object?.spec ?? {}) as Spec;
  const labels = Object.entries(selector?.matchLabels ?? podSelector?.matchLabels ?? selector ?? {});
  const claims = volumeClaimTemplates.map(({ metadata }) => metadata.name);
  if (object?.kind === "PersistentVolumeClaim") claims.push(String(object.metadata.name));
  return [
    `${type}.${name}`,
    ...labels.map(([key, value]) => `selects ${key}=${value}`),
    ...claims.map((claim) => `claims ${claim}`),
  ].join("  ");
}

test("the example environments keep their addresses, selectors and claim names", async () => {
  const stacks = await synthesizedExamples();
  const sections = readdirSync(stacks).map((stack) => {
    const config: { resource?: Record<string, Record<string, Body>> } = JSON.parse(
      readFileSync(join(stacks, stack, "cdk.tf.json"), "utf8"),
    );
    const lines = Object.entries(config.resource ?? {}).flatMap(([type, resources]) =>
      Object.entries(resources).map(([name, body]) => lineOf(type, name, body)),
    );
    return [stack, ...lines.toSorted()].join("\n  ");
  });
  expect(`\n${sections.toSorted().join("\n")}\n`).toMatchSnapshot();
});
