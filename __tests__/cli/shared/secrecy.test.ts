import { expect, test } from "@jest/globals";
import { holdsSecret } from "../../../cli/drift/secrecy";
import { parsedPlan, readPlan } from "../../../cli/review/plans/plan";
import { diffLines } from "../../../cli/review/report/diff-lines";
import { manifest } from "../review/plans";

const VALUE = "hunter2-value";

function shownBy(name: string, value: string) {
  const spec = { env: [{ name, value }] };
  const plan = { format_version: "1.2", resource_changes: [manifest("Thing", null, { spec })] };
  const lines = readPlan("plan", parsedPlan(plan)).changes.flatMap(diffLines);
  return { review: lines.join("\n").includes(VALUE), drift: !holdsSecret("spec", spec, []) };
}

test.each([
  "PGPASSWORD",
  "DB_PASSWORD_PRIMARY",
  "PASSWORD2",
  "PASSWORDHASH",
  "dbpassWord",
  "SMTP_PASS",
  "LICENSE_KEY",
  "SECRET_KEY_BASE",
  "GITHUB_TOKEN_READONLY",
  "apiKeyProduction",
  "VAULT_SECRET_ID",
  "credentials.json",
])("neither report shows the value of %s", (name) => {
  expect(shownBy(name, VALUE)).toEqual({ review: false, drift: false });
});

test.each([`passphrase: ${VALUE}`, `access_key = ${VALUE}`, `'token': '${VALUE}'`, `amqp://app:${VALUE}@queue`])(
  "neither report shows the secret in %j",
  (text) => {
    expect(shownBy("SETTINGS", text)).toEqual({ review: false, drift: false });
  },
);

test.each([
  ["in aligned columns", `password${" ".repeat(20)}=${" ".repeat(20)}${VALUE}`],
  ["on the next line", `password:\n  ${VALUE}`],
  ["after a long user name", `amqp://${"u".repeat(300)}:${VALUE}@queue`],
  ["of great length", `amqp://app:${VALUE.repeat(500)}@queue`],
  ["after an ARN", `arn:aws:iam::111122223333:role/app password=${VALUE}`],
])("neither report shows a password %s", (_where, text) => {
  expect(shownBy("SETTINGS", text)).toEqual({ review: false, drift: false });
});

test.each(["POSTGRES_PASSWORD_FILE", "secretName", "TOKEN_URL", "TOKENIZER", "PASSIVE", "BYPASS", "existingSecret"])(
  "both reports show the value of %s",
  (name) => {
    expect(shownBy(name, VALUE)).toEqual({ review: true, drift: true });
  },
);
