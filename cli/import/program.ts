import { cached } from "../shared/collections";
import { call, Code, code, library, Reference, type Section, type Statement } from "./code";

const CLASSES: Readonly<Record<string, string>> = { PersistentVolumeClaim: "Claim" };

/** The statements of one stack: a namespace's objects, or the cluster-wide ones. */
export class StackCode {
  readonly statements: Statement[] = [];
  readonly stack: Reference;
  /** What its objects are declared in. */
  readonly scope: Reference;
  private readonly byObject = new Map<string, Reference>();

  constructor(readonly namespace: string | undefined) {
    const id = new Code((printer) => JSON.stringify(printer.stackId(namespace)));
    this.stack = this.add("scope", code`new ${library("KubernetesStack")}(app, ${id}, settings)`, [
      `${namespace ?? "cluster-wide"}-stack`,
    ]);
    const existing = code`${library("Namespace")}.existing(${this.stack}, ${namespace}, { isolated: false })`;
    this.scope = namespace === undefined ? this.stack : this.add("scope", existing, [namespace, "namespace"]);
  }

  add(section: Section, value: Code, words: readonly string[] = []): Reference {
    const statement = { section, value, words };
    this.statements.push(statement);
    return new Reference(statement);
  }

  /** Adds the construct that adopts an object. */
  declare(section: Section, kind: string, name: string, props: object): Reference {
    const construct = call(code`new ${library(CLASSES[kind] ?? kind)}`, this.scope, name, { adopt: true, ...props });
    const reference = this.add(section, construct, [name, CLASSES[kind] ?? kind]);
    this.byObject.set(`${kind}/${name}`, reference);
    return reference;
  }

  /** The construct for an object that another refers to: the one that adopts it, or else a reference to it. */
  refer(
    kind: "ConfigMap" | "Secret" | "PersistentVolumeClaim" | "ServiceAccount",
    name: string | undefined,
  ): Reference {
    return cached(this.byObject, `${kind}/${name}`, () => {
      const className = CLASSES[kind] ?? kind;
      const reference = this.add("config", code`${library(className)}.existing(${this.scope}, ${name})`, [
        String(name),
        className,
      ]);
      reference.statement.onlyIfUsed = true;
      return reference;
    });
  }
}

export class Program {
  readonly stacks = new Map<string | undefined, StackCode>();
  /** What the code does not say with constructs, and what became of it. */
  readonly findings: string[] = [];
  /** For each object that is not the user's to declare, why. */
  readonly leftOut: string[] = [];
  /** What the policies need the cluster to enforce, beyond what every CNI does. */
  readonly features = new Set<string>();
  adopted = 0;

  stackFor(namespace: string | undefined): StackCode {
    return cached(this.stacks, namespace, () => new StackCode(namespace));
  }
}
