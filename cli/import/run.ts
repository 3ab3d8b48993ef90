import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ExitStatus, messageOf, UserError } from "../shared/errors";
import { convertObjects } from "./convert/objects";
import { printProgram } from "./print";
import { readFiles, readNamespace, type SourceFlags } from "./sources";

export interface ImportFlags extends SourceFlags {
  readonly live?: boolean;
  readonly cni: string;
  readonly name: string;
  readonly wait: boolean;
  readonly environment?: boolean;
  readonly output?: string;
}

function checkFlags(paths: readonly string[], { live, name, namespace }: ImportFlags): void {
  if (live && paths.length > 0) throw new UserError("Give either files or --live, not both.");
  if (!live && paths.length === 0) throw new UserError("Name YAML or JSON files, or give --live and --namespace.");
  for (const [flag, value] of Object.entries({ name, namespace })) {
    if (value !== undefined && !/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(value)) {
      throw new UserError(`--${flag} is "${value}". Use lower-case letters, digits and inner "-".`);
    }
  }
}

function writeNewFile(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw new UserError(
      exists ? `${path} exists already. Remove it, or name another file.` : `Cannot write ${path}: ${messageOf(error)}`,
    );
  }
}

export async function runImport(paths: readonly string[], flags: ImportFlags): Promise<void> {
  checkFlags(paths, flags);
  const source = flags.live ? await readNamespace(flags) : await readFiles(paths, flags);
  const program = convertObjects(source.objects);
  for (const warning of source.warnings) program.findings.push(warning);
  const leftOut = program.leftOut.length > 0 ? `Left out: ${summarise(program.leftOut)}.\n` : "";
  if (program.stacks.size === 0)
    throw new UserError(`There is nothing to import. ${leftOut}${program.findings.join("\n")}`.trim());

  const text = await printProgram(program, {
    ...flags,
    connection: source.connection,
    wait: flags.wait && source.runsPods,
  });
  if (flags.output === undefined) process.stdout.write(text);
  else writeNewFile(flags.output, text);

  const findings = program.findings.map((finding) => `  ${finding}\n`).join("");
  process.stderr.write(
    `The code adopts ${program.adopted} objects. Read \`cdktf diff\` before you deploy: it should replace nothing.\n` +
      leftOut +
      (findings && `Not expressed with Keelson's constructs:\n${findings}`),
  );
  if (findings) process.exitCode = ExitStatus.findings;
}

function summarise(reasons: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  return [...counts].map(([reason, count]) => `${count} ${reason}`).join(", ");
}
