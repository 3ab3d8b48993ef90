import type { Construct } from "constructs";
import { RandomProvider } from "../../.gen/providers/random/provider";
import { requireInteger } from "../terraform/errors";
import { Marks } from "../terraform/formats/marks";
import { oncePer } from "../terraform/per-app";
import { SecretValue } from "../terraform/secret-value";
import { Stack } from "../terraform/stack";
import { type BaseSecretProps, OwnedSecret } from "./secret";

export interface GeneratedSecretProps extends BaseSecretProps {
  /** It applies from the next `revision`. @default 32 */
  readonly length?: number;
  /** Characters to use besides letters and digits. It applies from the next `revision`. @default none */
  readonly symbols?: string;
}

const addRandomProvider = oncePer(
  (stack: Stack) => stack.hasProvider("random") || new RandomProvider(stack, "provider.random"),
);

/**
 * One random value, under the key `password`. It exists only in the cluster, changes only with `revision`, and is
 * guarded as data. It has a Secret to itself, because write-only data can only be written as a whole.
 */
export class GeneratedSecret extends OwnedSecret {
  constructor(scope: Construct, id: string, props: GeneratedSecretProps = {}) {
    super(scope, id, props);
    addRandomProvider(Stack.of(this));
    const { length = 32, symbols } = props;
    const annotations = { ...props.annotations, [Marks.secretOrigin]: "generated" };
    const resource = this.write({ ...props, annotations }, undefined, () => {
      requireInteger("length", length, 8, 4096);
      // One of each class, so that the value passes the usual complexity rules.
      const config = {
        length,
        special: Boolean(symbols),
        override_special: symbols,
        min_upper: 1,
        min_lower: 1,
        min_numeric: 1,
      };
      const name = [this.namespace, this.name];
      const value = SecretValue.ephemeral({ type: "random_password", name, config, attribute: "result" });
      return { password: { origin: "generated", value: value.token(this, "write") } };
    });
    resource.guardAsData();
  }
}
