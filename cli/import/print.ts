import { format } from "prettier";
import { cached } from "../shared/collections";
import { print, type Printer, SECTIONS, type Statement } from "./code";
import type { Program, StackCode } from "./program";

export interface PrintOptions {
  readonly connection: object;
  readonly cni: string;
  readonly name: string;
  readonly wait: boolean;
  readonly environment?: boolean;
}

const RESERVED =
  `app settings define arguments await break case catch class const continue debugger default delete do else
  enum eval export exports extends false finally for function if implements import in instanceof interface let module new
  null package private protected public require return static super switch this throw true try typeof undefined var void
  while with yield ignoreDrift`.split(/\s+/);

function camelCase(words: readonly string[]): string {
  const name = words.join("-").replace(/[^A-Za-z0-9]+(.?)/g, (_all, next: string) => next.toUpperCase());
  return /^[a-z]/.test(name) ? name : `the${name}`;
}

/** A line break in a name would end a comment. */
const comment = (text: string): string => `// ${text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, " ")}\n`;

class ProgramPrinter implements Printer {
  readonly imports = new Set<string>();
  private readonly variables = new Map<Statement, string>();
  private readonly taken = new Set(RESERVED);

  constructor(private readonly prefix: string) {}

  use(name: string): string {
    this.imports.add(name);
    return name;
  }

  stackId(namespace: string | undefined): string {
    return `${this.prefix}-${namespace ?? "cluster-wide"}`;
  }

  variable(statement: Statement): string {
    return cached(this.variables, statement, () => {
      // A workload or a namespace goes by its bare name, and what belongs to it by name and kind.
      const bare = ["scope", "workloads"].includes(statement.section)
        ? camelCase(statement.words.slice(0, 1))
        : undefined;
      const full = camelCase(statement.words);
      let name = bare !== undefined && !this.taken.has(bare) ? bare : full;
      for (let count = 2; this.taken.has(name); count++) name = `${full}${count}`;
      this.taken.add(name);
      return name;
    });
  }

  /** From the end, because only a later statement can show that an earlier one needs a variable. */
  stack({ statements }: StackCode): string {
    const sections = SECTIONS.toReversed().map((section) =>
      statements
        .filter((statement) => statement.section === section)
        .toReversed()
        .flatMap((statement) => this.statement(statement) ?? [])
        .toReversed()
        .join(["workloads", "manifests"].includes(section) ? "\n\n" : "\n"),
    );
    return sections.toReversed().filter(Boolean).join("\n\n");
  }

  private statement(statement: Statement): string | undefined {
    const variable = this.variables.get(statement);
    if (variable === undefined && statement.onlyIfUsed) return undefined;
    const declaration = variable === undefined ? "" : `const ${variable} = `;
    return `${statement.comment ? comment(statement.comment) : ""}${declaration}${statement.value.print(this)};`;
  }
}

export function printProgram(program: Program, options: PrintOptions): Promise<string> {
  const printer = new ProgramPrinter(options.name);
  const stacks = [...program.stacks.values()].map((stack) => printer.stack(stack)).join("\n\n");
  const enables =
    options.cni !== "calico" && options.cni !== "other" && program.features.size > 0
      ? [...program.features]
      : undefined;
  const settings = {
    cluster: {
      connection: { auth: { kind: "kubeconfig", ...options.connection } },
      network: { cni: options.cni, enables },
    },
    backend: { kind: "local", directory: ".state" },
    waitForReady: options.wait ? undefined : false,
  };
  const body = `const settings: KubernetesStackProps = ${print(settings, printer)};\n\n${stacks}`;
  const findings =
    program.findings.length > 0
      ? ["Not expressed with Keelson's constructs:", ...program.findings.map((text) => `- ${text}`)]
      : [];
  const text = [
    `import ${options.environment ? "type " : ""}{ App } from "cdktf";`,
    `import { ${[...[...printer.imports].toSorted(), "type KubernetesStackProps"].join(", ")} } from "keelson";`,
    "",
    findings.map(comment).join(""),
    options.environment
      ? `export function define(app: App): void {\n${body}\n}`
      : `const app = new App();\n${body}\n\napp.synth();`,
  ];
  return format(text.join("\n"), { parser: "babel-ts", printWidth: 120, embeddedLanguageFormatting: "off" });
}
