import { readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Bytes } from "../../../cli/review/plans/bytes";
import { JsonSlice, MalformedJson } from "../../../cli/review/plans/json-slices";
import { namePlanFiles, readPlanFile } from "../../../cli/review/plans/plan-file";
import { reviewPlans } from "../../../cli/review/plans/review-plans";
import { markdownReport } from "../../../cli/review/report/markdown";
import { countsOf } from "../../../cli/review/report/summary";
import { Project } from "../../support/project";
import { describeWith, needs, referencePath, testWith } from "../../support/requirements";
import { scratchDirectory, writeFiles } from "../../support/scratch";
import { planned, planOf } from "./plans";

const PLAN = JSON.stringify(planOf([planned("aws_s3_bucket.a", { bucket: "é" }, null)]), null, 2);

function saved(content: string | Uint8Array): string {
  const directory = scratchDirectory();
  writeFiles(directory, { "plan.json": content });
  return join(directory, "plan.json");
}

describeWith([needs.reference()], "the published plans", () => {
  const EXPECTED: Record<string, [counts: object, shows: string]> = {
    "110_sensitive_values.json": [{ create: 7 }, "`output.foo`\n\n```diff\n+ value: (hidden)"],
    "120_basic.json": [{ create: 7 }, "**Create** `module.foo.null_resource.aliased`"],
    "action_reason.json": [{ replace: 1 }, "**Replace** `null_resource.example`: it is tainted"],
    "has_changes.json": [{}, "`output.foo`\n\n```diff\n+ value: (hidden)"],
    "identity.json": [
      { update: 1, import: 1 },
      "**Import and update** `corner_user_identity.user`\n\n```diff\n+ age: 999",
    ],
    "moved_block.json": [{ move: 1 }, "from `random_id.test` to `random_id.test2`"],
  };

  test.each(readdirSync(referencePath("plans")))("%s is read correctly", (name) => {
    const evidence = reviewPlans([referencePath("plans", name)]);
    const counts = evidence.stacks.flatMap((stack) =>
      Object.entries(countsOf(stack)).filter(([, amount]) => amount > 0),
    );
    expect(Object.fromEntries(counts)).toEqual(EXPECTED[name]?.[0]);
    expect(markdownReport({ ...evidence, risks: [], restarts: [] })()).toContain(EXPECTED[name]?.[1]);
  });
});

test("a byte order mark and Windows line ends change nothing", () => {
  expect(readPlanFile(saved(`\ufeff${PLAN.replaceAll("\n", "\r\n")}\r\n`))).toEqual(readPlanFile(saved(PLAN)));
});

test.each<[string, string | Uint8Array, RegExp]>([
  ["an empty file", "\n", /is empty/],
  ["UTF-16", Buffer.from(`\ufeff${PLAN}`, "utf16le"), /UTF-16/],
  ["an unknown format", PLAN.replace('"1.2"', '"2.0"'), /format version 2\.0/],
  ["an unknown action", PLAN.replace('"delete"', '"melt"'), /unknown action "melt"/],
  ["a change with no actions", JSON.stringify(planOf([{ address: "a.b", type: "a" }])), /no address, type or actions/],
  ["other JSON", '{"name":"a"}', /not a plan/],
  ["Terraform's text", "Terraform will perform the following actions:", /not a JSON object/],
  ["two plans in one file", PLAN + PLAN, /not valid JSON, near byte/],
  ["deep nesting", `{"a":${"[".repeat(100_000)}`, /nested more than 200 deep/],
])("%s is refused by its cause", (_, content, message) => {
  expect(() => readPlanFile(saved(content))).toThrow(message);
});

test("a plan that is cut anywhere is refused as truncated", () => {
  for (let length = 1; length < PLAN.length; length += 7) {
    expect(() => readPlanFile(saved(PLAN.slice(0, length)))).toThrow(/is truncated/);
  }
});

test("a file past the limit is refused unread", () => {
  const path = saved("");
  truncateSync(path, 2 ** 30 + 1);
  expect(() => readPlanFile(path)).toThrow(/larger than 1024 MiB/);
});

test("slices give what JSON.parse gives, and refuse what is cut", () => {
  fc.assert(
    fc.property(
      fc.array(fc.jsonValue({ maxDepth: 4 })),
      fc.constantFrom(0, 2),
      fc.constantFrom(1, 2, 7, 4096),
      (items, indent, window) => {
        const text = JSON.stringify({ items }, null, indent);
        const slices = new JsonSlice(Bytes.of(Buffer.from(text), window), 0).members().get("items")?.items();
        expect(slices?.map((slice) => slice.parse())).toEqual(JSON.parse(text).items);
        expect(() => new JsonSlice(Bytes.of(Buffer.from(text.slice(0, -1)), window), 0).members()).toThrow(
          MalformedJson,
        );
      },
    ),
    { seed: 8 },
  );
});

test("a plan's stack is named by the argument, its file or its folder", () => {
  const names = namePlanFiles(["web=a.json", "out/shop.plan.json", "one/plan.json", "two/plan.json"]);
  expect(names.map(({ stack }) => stack)).toEqual(["web", "shop", "one", "two"]);
  expect(() => namePlanFiles(["a=x.json", "a=y.json"])).toThrow(/--plan STACK=FILE/);
});

testWith(
  [needs.terraform()],
  "Terraform's other files are told from a plan, and an accepted risk is recorded",
  async () => {
    const project = new Project({ files: { "main.tf": 'resource "terraform_data" "a" {}', "shop.json": PLAN } });
    const terraform = async (...args: string[]) => (await project.run(["terraform", ...args])).stdout;
    await terraform("apply", "-auto-approve");
    project.write({ log: await terraform("plan", "-json", "-out=binary"), shown: await terraform("show", "-json") });
    const refusals = {
      binary: /is a binary plan/,
      "terraform.tfstate": /is a state/,
      shown: /is a state/,
      log: /is the log of/,
    };
    for (const [file, message] of Object.entries(refusals))
      expect(() => readPlanFile(project.path(file))).toThrow(message);

    const refused = await project.keelson(["review", "--plan", "binary"]);
    expect(refused).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("terraform show -json") });
    expect((await project.keelson(["review", "--plan", "-"], { input: PLAN })).status).toBe(2);
    const name = "shop:data:aws_s3_bucket.a";
    const accepted = await project.keelson([
      "review",
      "--plan",
      "shop.json",
      "--accept",
      name,
      "--json",
      "--output",
      "a/b.md",
    ]);
    expect(JSON.parse(accepted.stdout).risks).toMatchObject([{ name, blocking: true, accepted: "with --accept" }]);
    expect(readFileSync(project.path("a/b.md"), "utf8")).toContain(`\`${name}\` was accepted with --accept.`);
    expect(accepted.status).toBe(0);
  },
);
