import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import type { Project } from "../project";
import { succeeded } from "../run";
import { scratchDirectory } from "../scratch";

/** Arguments that need a file, a login or a program of the machine that runs Terraform. */
const LOCAL_ARGUMENTS = /^(exec|provisioner|config_paths?|profile|shared_(config|credentials)_files)$/;
const OUTSIDE = /^(\.\.\/|~\/)|path\.(cwd|root)|abspath\(|pathexpand\(|\bfile\w*\((?!"Set TF_VAR_)/;

/** Each place in a stack's configuration that refers to something that is not in `folder`. */
export function outsideReferences(value: unknown, folder: string, project: string, path = ""): string[] {
  if (typeof value === "string") {
    const missing = value.startsWith("./") && !existsSync(join(folder, value));
    return missing || OUTSIDE.test(value) || value.includes(project) ? [`${path}: ${value}`] : [];
  }
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    LOCAL_ARGUMENTS.test(key) ? [`${path}.${key}`] : outsideReferences(inner, folder, project, `${path}.${key}`),
  );
}

/** Copies a synthesized stack's folder to another place, as a remote run does, and checks it there. */
export async function expectSelfContained(project: Project, name: string): Promise<void> {
  const stack = project.stack(name);
  const cwd = scratchDirectory("alone");
  cpSync(stack.directory, cwd, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !path.endsWith("/.terraform"),
  });
  expect(readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((it) => it.isSymbolicLink())).toEqual([]);
  expect(outsideReferences(stack.json(), cwd, project.directory)).toEqual([]);
  succeeded(await project.run([project.binary, "init", "-backend=false", "-no-color"], { cwd }), `init of ${name}`);
  const { stdout } = await project.run([project.binary, "validate", "-json"], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ valid: true, diagnostics: [] });
}
