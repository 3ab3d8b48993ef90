import type { TerraformElement } from "cdktf";
import type { Construct } from "constructs";
import { stableName } from "./address";
import { checked } from "./errors";
import { literal } from "./literal";
import { Stack } from "./stack";

type Binding<Config, Element> = new (scope: Construct, id: string, config: Config) => Element;

/**
 * Creates a resource, data source or output from its binding, with `config` taken as text and an address that is
 * made from `name` alone, so that it survives any regrouping of constructs.
 */
export function declare<Config, Element extends TerraformElement>(
  scope: Construct,
  binding: Binding<Config, Element>,
  name: readonly string[],
  config: NoInfer<Config>,
): Element {
  const logicalId = stableName(name);
  const id = `${binding.name}.${logicalId}`;
  const isNew = Stack.of(scope).claim(scope, `${binding.name} "${name.join("/")}"`);
  const text = checked(scope, () => literal(config)) ?? config;
  const element = new binding(scope, isNew ? id : `${id}.${scope.node.children.length}`, text);
  element.overrideLogicalId(logicalId);
  return element;
}
