import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { run } from "../support/run";
import { REPOSITORY, scratchDirectory } from "../support/scratch";

/** The layers of docs/architecture.md. Each may import those before it. */
const LAYERS = [
  ["terraform"],
  ["cluster"],
  ["network"],
  ["namespaces"],
  ["config", "storage", "access", "images"],
  ["workloads", "packages"],
  ["eks", "gke-onprem", "bare-metal", "addons"],
];
const folders = LAYERS.flatMap((names, level) => names.map((name) => ({ name, level })));

type Import = readonly [folder: string, source: string];

const pairs = folders.flatMap((from) => folders.filter((to) => to !== from).map((to) => ({ from, to })));
const importOf = ({ from, to }: (typeof pairs)[number]): Import => [`constructs/${from.name}`, `../${to.name}/thing`];

const FORBIDDEN: Import[] = [
  ...pairs.filter(({ from, to }) => to.level > from.level || to.level === LAYERS.length - 1).map(importOf),
  ["constructs/cluster/nested", "../../workloads"],
  ["constructs/workloads", "keelson"],
  ["constructs/workloads", "../../cli/shared/errors"],
  ["constructs/eks", "@cdktf/provider-aws"],
  ["constructs/terraform/formats", "cdktf"],
  ["constructs/terraform/formats", "../stack"],
  ["stacks", "../constructs/cluster"],
  ["cli/drift", "cdktf"],
  ["cli/drift", "keelson"],
  ["cli/drift", "@cdktf/provider-kubernetes/lib/provider"],
  ["cli/drift", "../../constructs/terraform/stack"],
];
const ALLOWED: Import[] = [
  ...pairs.filter(({ from, to }) => to.level < from.level).map(importOf),
  ["constructs/eks", "@cdktf/provider-aws/lib/eks-cluster"],
  ["stacks", "keelson/eks"],
  ["cli/drift", "../../constructs/terraform/formats/stack-file"],
];

const all = [...FORBIDDEN, ...ALLOWED];
const fileOf = (entry: Import) => `${entry[0]}/case-${all.indexOf(entry)}.ts`;
let status: number | null;
let diagnostics: { code: string; filename: string }[];
const breaking = (rule: string) => diagnostics.filter(({ code }) => code.includes(rule)).map((d) => d.filename);

beforeAll(async () => {
  const cwd = scratchDirectory("lint", {
    ".oxlintrc.json": readFileSync(join(REPOSITORY, ".oxlintrc.json"), "utf8"),
    ...Object.fromEntries(
      all.map((entry) => [fileOf(entry), `import { x } from "${entry[1]}";\nexport const y = x;\n`]),
    ),
    "constructs/config/hen.ts": 'import { egg } from "./egg";\nexport const hen = () => egg;\n',
    "constructs/config/egg.ts": 'import type { hen } from "./hen";\nexport const egg: (typeof hen)[] = [];\n',
  });
  const result = await run([join(REPOSITORY, "node_modules", ".bin", "oxlint"), "--format=json"], { cwd });
  status = result.status;
  diagnostics = JSON.parse(result.stdout).diagnostics;
});

test("the lint fails on every import against the direction of the layers, and on no other", () => {
  const refused = breaking("no-restricted-imports");
  expect(all.filter((entry) => refused.includes(fileOf(entry)))).toEqual(FORBIDDEN);
  expect(status).toBe(1);
});

test("the lint fails on a cycle, even one of types", () => {
  expect(breaking("no-cycle").toSorted()).toEqual(["constructs/config/egg.ts", "constructs/config/hen.ts"]);
});
