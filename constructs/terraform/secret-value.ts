import type { IConstruct } from "constructs";
import { stableName } from "./address";
import { InputError } from "./errors";
import { expression, quote } from "./literal";
import { perApp } from "./per-app";
import { Stack } from "./stack";

export interface SecretVariableOptions {
  /** Lets several clusters use the variable, and so the same secret. @default false */
  readonly shared?: boolean;
}

/** An ephemeral resource, which Terraform opens during a run and never stores. */
export interface EphemeralSource {
  /** Such as `aws_secretsmanager_secret_version`. Its provider must be in the stack. */
  readonly type: string;
  /** Tells it from others of its type in the stack. */
  readonly name: readonly string[];
  /** Its arguments, in Terraform's spelling. */
  readonly config: Readonly<Record<string, unknown>>;
  /** The attribute that holds the secret. */
  readonly attribute: string;
}

type Source = ({ readonly variable: string } & SecretVariableOptions) | EphemeralSource;

/**
 * `write`: needed only by an apply that writes it. `connect`: needed by every run, as a provider's credential is.
 * `store`: needed by every run and kept in the state, which the user must have asked for.
 */
export type SecretUse = "write" | "connect" | "store";

const RESERVED = [
  "source",
  "version",
  "providers",
  "count",
  "for_each",
  "lifecycle",
  "depends_on",
  "locals",
  "provider",
];
const usersOf = perApp(() => new Map<string, { readonly stack: Stack; readonly shared: boolean }[]>());

/** A secret that the program names but never holds. It is in no synthesized file, state, plan or log. */
export class SecretValue {
  private constructor(private readonly source: Source) {}

  /** The value of the environment variable `TF_VAR_<name>`, or of a Terraform Cloud variable `<name>`. */
  static variable(name: string, options: SecretVariableOptions = {}): SecretValue {
    return new SecretValue({ variable: name, ...options });
  }

  /** A value that a provider fetches during the run, such as one from a secret manager. */
  static ephemeral(source: EphemeralSource): SecretValue {
    return new SecretValue(source);
  }

  /** Refuses plain text where a secret belongs, without repeating the text. */
  static require(prop: string, value: unknown): SecretValue {
    if (value instanceof SecretValue) return value;
    throw new InputError(
      `${prop} is plain text, which would be written to the synthesized files. Use SecretValue.variable("name").`,
    );
  }

  /** The name of its variable, if it comes from one. */
  get variable(): string | undefined {
    return "variable" in this.source ? this.source.variable : undefined;
  }

  /** Says where the value comes from, and nothing about the value. */
  get origin(): string {
    const { source } = this;
    return "variable" in source
      ? `var.${source.variable}`
      : `ephemeral.${source.type}.${stableName(source.name)}.${source.attribute}`;
  }

  /** Declares the source in the stack of `scope`, and returns a Terraform expression for use inside a larger one. */
  code(scope: IConstruct, use: SecretUse): string {
    const { source, origin } = this;
    const stack = Stack.of(scope);
    if (!("variable" in source)) {
      if (use === "store") throw new InputError(`${origin} cannot be stored in the state. Use a variable.`);
      stack.addBlock(["ephemeral", source.type, stableName(source.name)], source.config);
      return origin;
    }
    const name = source.variable;
    checkVariable(stack, name, source.shared ?? false);
    const ephemeral = use !== "store";
    if (stack.secretVariables.get(name) === !ephemeral) {
      throw new InputError(
        `The secret variable "${name}" is both stored in the state and kept out of it. Use two names.`,
      );
    }
    // With no default, cdktf would hang at a prompt. A null in write-only data would crash the provider.
    stack.addBlock(["variable", name], { type: "string", default: null, ephemeral, sensitive: true });
    stack.secretVariables.set(name, ephemeral);
    // Terraform has no function that just fails. file() fails, and repeats its argument.
    const fail = `file(${quote(`Set TF_VAR_${name} to the secret value, and run again`)})`;
    const unset = use === "write" ? `(terraform.applying ? ${fail} : "dW5zZXQ=")` : fail;
    return `(${origin} != null && ${origin} != "" ? ${origin} : ${unset})`;
  }

  /** The value as a token, for a write-only argument, a provider's setting or a provisioner's environment. */
  token(scope: IConstruct, use: SecretUse): string {
    return expression(this.code(scope, use));
  }

  /** Throws, so that a template string cannot store the secret. */
  toString(): never {
    throw new Error(
      `The secret ${this.origin} cannot be put into a string, because that would store it. Put it in a Secret, ` +
        "give a container that key as a variable, and refer to the variable as $(NAME).",
    );
  }

  /** Throws, like `toString`. */
  toJSON(): never {
    return this.toString();
  }
}

function checkVariable(stack: Stack, name: string, shared: boolean): void {
  if (!/^[A-Za-z_]\w*$/.test(name) || RESERVED.includes(name)) {
    throw new InputError(
      `"${name}" cannot name a secret variable. Use letters, digits and "_", and none of: ${RESERVED.join(", ")}.`,
    );
  }
  const users = usersOf(stack).get(name) ?? [];
  const { clusterName } = stack;
  if (clusterName === undefined || users.some((user) => user.stack === stack && user.shared === shared)) return;
  const other = users.find((user) => user.stack.clusterName !== clusterName && !(user.shared && shared));
  if (other) {
    throw new InputError(
      `The secret variable "${name}" is used for the clusters "${other.stack.clusterName}" and "${clusterName}", ` +
        `so one's secret could reach the other. Use two names, or pass { shared: true } in both places.`,
    );
  }
  usersOf(stack).set(name, [...users, { stack, shared }]);
}
