import { reviewJson } from "../../../cli/review/report/json";
import { markdownReport } from "../../../cli/review/report/markdown";
import { COMMENT_LIMIT } from "../../../cli/shared/markdown";
import { proseOf, renderMarkdown } from "../../support/markdown";
import { manifest, planned, reportOf, reviewOf } from "./plans";

const diffOf = (change: object) => reportOf([change]).match(/^[-+!] (?!\*\*).*/gm);
const containers = (...list: object[]) => ({ spec: { template: { spec: { containers: list } } } });

test("of 700 changes with hostile text the only delete comes first, the markup holds and nobody is mentioned", () => {
  const hostile = "``` `</details> @octocat #1 <img src=x> | \n```\n@octocat";
  const changes = Array.from({ length: 700 }, (_, index) =>
    manifest("Deployment", containers({ name: hostile, image: "a" }), {
      metadata: { name: `${hostile}${index}`, labels: { [hostile]: hostile } },
      ...containers({ name: hostile, image: hostile, securityContext: { privileged: true } }),
    }),
  );
  const review = reviewOf([...changes, manifest("PersistentVolumeClaim", { metadata: { name: "last" } }, null)]);
  const report = markdownReport(review)({ limit: COMMENT_LIMIT, whereIsTheRest: "See the file." });

  expect(report.length).toBeLessThan(65_536);
  expect(report.match(/^- .*/m)?.[0]).toContain("`PersistentVolumeClaim/shop/last` is deleted");
  expect(report.match(/^\*\*(Delete|Update)\*\*/m)?.[1]).toBe("Delete");
  expect(report).toMatch(/\*\*Left out for length:\*\* .*\d+ changes\. See the file\.\n$/);
  expect(report).toContain("| `s` | planned |  | 700 |  | 1 |");
  expect(renderMarkdown(report).match(/<\/?(details|img)/g)).toEqual(["<details", "</details"]);
  expect(proseOf(report)).not.toContain("octocat");
  expect(markdownReport(review)().match(/^\*\*Update\*\*/gm)).toHaveLength(700);
});

describe("a secret never appears", () => {
  const SECRET = "s3cr3t-0451";
  const both = (value: (secret: string) => object) => [value(`old-${SECRET}`), value(`new-${SECRET}`)] as const;
  const marked = (mask: unknown) => ({ before_sensitive: mask, after_sensitive: mask });
  const custom = (secret: string) => ({
    apiVersion: "a/v1",
    kind: "Login",
    metadata: { name: "a" },
    spec: { phrase: secret },
  });

  test.each<[string, object, object?]>([
    ["marked on one side only", planned("a_b.c", ...both((x) => ({ x })), { after_sensitive: { x: true } })],
    [
      "copied to an unmarked attribute",
      planned("terraform_data.a", ...both((input) => ({ input, output: `<${input}>` })), marked({ input: true })),
    ],
    [
      "in a Secret that nothing marks",
      planned("kubernetes_secret_v1.a", ...both((k) => ({ metadata: [{ name: "a" }], data: { k } }))),
    ],
    ["in a Secret's manifest", manifest("Secret", ...both((k) => ({ stringData: { k } })))],
    [
      "in Helm's metadata",
      planned("helm_release.a", ...both((x) => ({ name: "a", metadata: { values: `{"x":"${x}"}`, notes: x } }))),
    ],
    [
      "in the metadata of the older Helm provider",
      planned("helm_release.a", ...both((values) => ({ name: "a", metadata: [{ values }] }))),
    ],
    [
      "in Helm values, under a telling name",
      planned("helm_release.a", ...both((x) => ({ name: "a", values: [`auth:\n  rootPassword: ${x}\n`] }))),
    ],
    [
      "in a manifest's object",
      planned(
        "kubernetes_manifest.a",
        ...both((x) => ({ manifest: custom(x), object: custom(x) })),
        marked({ manifest: { spec: { phrase: true } } }),
      ),
    ],
    [
      "in the object of a manifest that is secret as a whole",
      planned(
        "kubernetes_manifest.a",
        ...both((x) => ({ manifest: custom(x), object: custom(x) })),
        marked({ manifest: true }),
      ),
    ],
    [
      "only in the live object",
      planned("kubernetes_manifest.a", ...both((x) => ({ manifest: custom("a"), object: custom(x) }))),
    ],
    [
      "in kubectl's copy of an object",
      manifest(
        "ConfigMap",
        ...both((x) => ({ metadata: { annotations: { "kubectl.kubernetes.io/last-applied-configuration": x } } })),
      ),
    ],
    [
      "in a variable with a telling name",
      manifest("Deployment", ...both((value) => containers({ name: "c", env: [{ name: "DB_PASSWORD", value }] }))),
    ],
    [
      "after a telling flag",
      manifest("Deployment", ...both((x) => containers({ name: "c", args: ["--token", x, `--api-key=${x}`] }))),
    ],
    [
      "in a URL or a file",
      manifest("ConfigMap", ...both((x) => ({ data: { url: `pg://me:${x}@db`, ini: `a=1\npassword = ${x}\nb=2` } }))),
    ],
    [
      "from a sensitive variable",
      planned("a_b.c", { x: "" }, { x: `-${Buffer.from(SECRET).toString("base64")}-${SECRET}` }),
      {
        variables: { v: { value: SECRET } },
        configuration: { root_module: { variables: { v: { sensitive: true } } } },
      },
    ],
  ])("%s", (_, change, ...[rest]) => {
    const { before: _before, ...created } = (change as { change: { before: unknown } }).change;
    const creation = { ...change, change: { ...created, actions: ["create"] } };
    const review = reviewOf([change, creation], { resource_drift: [change], ...rest });
    const output = markdownReport(review)() + reviewJson(review);
    expect(output).not.toContain(SECRET);
    expect(output).not.toContain(Buffer.from(SECRET).toString("base64"));
    expect(output).toContain("**Update**");
  });

  test("but that it changes does", () => {
    expect(diffOf(manifest("Secret", { stringData: { k: "a" } }, { stringData: { k: "b" } }))).toEqual([
      "! stringData: (hidden, changed)",
    ]);
  });
});

test("list items are matched by name, so an insertion is one line of change", () => {
  const env = (...names: string[]) => containers({ name: "c", env: names.map((name) => ({ name, value: "1" })) });
  expect(diffOf(manifest("Deployment", env("A", "C"), env("A", "B", "C")))).toEqual([
    "+ spec.template.spec.containers[c].env[B]:",
    '+   name: "B"',
    '+   value: "1"',
  ]);
});

test("a file shows its changed lines, and Helm values their changed fields", () => {
  const file = (line: string) => ({ data: { "app.conf": `a\n${line}\nz\n` } });
  expect(diffOf(manifest("ConfigMap", file("old"), file("new")))).toEqual([
    '! data["app.conf"]:',
    "-    2  old",
    "+    2  new",
  ]);
  const release = (tag: string) => ({ name: "a", values: [`image:\n  tag: "${tag}"\nreplicas: 1\n`] });
  expect(diffOf(planned("helm_release.a", release("1"), release("2")))).toEqual([
    '- values.image.tag: "1"',
    '+ values.image.tag: "2"',
  ]);
});

test("a refresh that finds only a new resource version or zero values is not an outside change", () => {
  const service = (resource_version: string, labels: unknown) => ({
    metadata: [{ name: "a", resource_version, labels }],
  });
  const resource_drift = [
    planned("kubernetes_service_v1.a", service("1", null), service("2", {})),
    planned("aws_vpc.a", { tags: null, name: null }, { tags: {}, name: "" }),
    planned("aws_vpc.gone", {}, null),
  ];
  expect(reportOf([], { resource_drift }).match(/^\*\*\w+ outside.*/gm)).toEqual([
    "**Deleted outside Terraform** `aws_vpc.gone`",
  ]);
});
