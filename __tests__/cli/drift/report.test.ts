import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { type Finding, shellWords, type StackReport } from "../../../cli/drift/findings";
import { markdownReport } from "../../../cli/drift/report/markdown";
import { terminalReport } from "../../../cli/drift/report/terminal";
import { holdsSecret } from "../../../cli/drift/secrecy";
import { COMMENT_LIMIT } from "../../../cli/shared/markdown";

const changed = (name: string, expected: unknown, live: unknown): Finding => ({
  type: "changed",
  address: `kubernetes_config_map_v1.shop_${name}`,
  kind: "ConfigMap",
  namespace: "shop",
  name,
  fields: [{ path: "data.text", expected, live, changedBy: [] }],
  changedBy: [{ manager: "@octocat </details>" }],
  remedy: { summary: "Undo the edit.", commands: ["kubectl patch '```'"] },
});

const stackOf = (findings: Finding[]): StackReport[] => [
  { name: "shop", status: "drifted", findings, ignored: [], notes: [], checked: 9 },
];

test("700 changes fit into an issue, with the only deletion first, the markup whole and nobody mentioned", () => {
  const findings = Array.from({ length: 700 }, (_, index) => changed(`c${index}`, "a", "`` </details> @octocat | x"));
  findings.push({ ...changed("gone", "", ""), type: "deleted", fields: [] });
  const markdown = markdownReport(stackOf(findings), { limit: COMMENT_LIMIT, whereIsTheRest: "Run it." });
  expect(markdown.length).toBeLessThanOrEqual(COMMENT_LIMIT);
  expect(/^#### .*/m.exec(markdown)?.[0]).toContain("shop/gone");
  expect(markdown).toMatch(/Left out for length:\*\* \d+ changed objects/);
  expect(markdown.replace(/(`+)[^]*?[^`]\1(?!`)/g, "")).not.toMatch(/@octocat|<\/details>|`/);
});

test("the terminal shows long values from where they differ, and no control character", () => {
  const long = "x".repeat(5000);
  const finding = { ...changed("a", `${long}before`, `${long}after`), changedBy: [{ manager: "\u001b[2J" }] };
  const report = terminalReport(stackOf([finding]), false);
  expect(report).toMatch(/expected +…x{40}before"\n +live +…x{40}after"/);
  expect(report).not.toContain("\u001b");
});

test("a shell reads back the words of a command as they were", () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"$`\\*~#;{}\n!é") }), { seed: 1, numRuns: 300 });
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${shellWords(...words)}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

test.each([
  ["DB_PASSWORD", "x", true],
  ["env", [{ name: "API_TOKEN", value: "x" }], true],
  ["args", ["--password", "x"], true],
  ["url", "postgres://app:x@db/shop", true],
  ["text", "prefix-known-value", true],
  ["image", "ghcr.io/acme/web:1", false],
  ["secretName", "tls", false],
  ["env", [{ name: "PASSWORD", valueFrom: { secretKeyRef: { name: "login", key: "password" } } }], false],
  ["automountServiceAccountToken", true, false],
])("%s = %j is hidden: %s", (name, value, hidden) => {
  expect(holdsSecret(name, value, ["known-value"])).toBe(hidden);
});
