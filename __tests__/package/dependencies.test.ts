import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { filesUnder } from "../support/fixtures";
import { builtCommand } from "../support/project";
import { REPOSITORY } from "../support/scratch";

// Many packages are loaded on first use, so a missing one would show only when a user reaches that feature.
test("every package that the published code loads is a dependency or a peer, and no dependency is idle", async () => {
  await builtCommand();
  const { name, dependencies, peerDependencies } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  const declared = [name, ...Object.keys({ ...dependencies, ...peerDependencies })];
  const loaded = ["cli", "constructs", ".gen"]
    .flatMap((folder) => Object.entries(filesUnder(join(REPOSITORY, "dist", folder))))
    .filter(([path]) => path.endsWith(".js"))
    .flatMap(([, code]) => [...code.matchAll(/(?<![.\w])(?:require|import)\("((?:@[\w-]+\/)?\w[\w:.-]*)/g)])
    .map(([, source = ""]) => source);
  expect(Object.keys(dependencies).filter((dependency) => !loaded.includes(dependency))).toEqual([]);
  expect([...new Set(loaded)].filter((source) => !isBuiltin(source) && !declared.includes(source))).toEqual([]);
});
