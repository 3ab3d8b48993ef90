import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  MANIFEST_LIMITS,
  parseManifests,
  readManifests,
} from "../../../../constructs/terraform/formats/manifest-files";
import { needs, testWith } from "../../../support/requirements";
import { output } from "../../../support/run";

const object = (name: string, rest = "") => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const parse = (text: string) => parseManifests(text, "a.yaml");
const names = (text: string) => parse(text).map((entry) => entry.object.metadata.name);
const valueOf = (yaml: string) => parse(object("a", `value: ${yaml}\n`))[0]?.object.value;

describe("documents", () => {
  const text = `---\n# nothing\n---\n${object("a", "text: |\n  one\n  two\n")}---\n---\n${object("b")}---\n`;

  test("empty ones are skipped, and each object knows its line", () => {
    expect(parse(text).map((entry) => entry.location)).toEqual(["a.yaml:4", "a.yaml:13"]);
  });

  test("byte order marks and CRLF change nothing", () => {
    expect(parse(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(parse(text));
    expect(names(`\uFEFF${object("a")}---\n\uFEFF${object("b")}`)).toEqual(["a", "b"]);
  });

  test("lists give their items, which take their kind from a typed list", () => {
    const pods = { apiVersion: "v1", kind: "PodList", items: [{ metadata: { name: "p" } }] };
    expect(parse(JSON.stringify({ apiVersion: "v1", kind: "List", items: [pods] }))).toEqual([
      { object: { apiVersion: "v1", kind: "Pod", metadata: { name: "p" } }, location: "a.yaml, item 1, item 1" },
    ]);
    expect(names("apiVersion: v1\nkind: List\nitems:\n")).toEqual([]);
  });

  test("a stream of JSON objects is read", () => {
    const json = (name: string) => JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name } }, null, 2);
    expect(names(`${json("a")}\n${json("b")}\n`)).toEqual(["a", "b"]);
  });

  test("with a warning callback, other documents are skipped and the last of two keys counts", () => {
    const warnings: string[] = [];
    const entries = parseManifests(`replicas: 1\n---\n${object("a", "x: 1\nx: 2\n")}`, "a.yaml", {
      warn: (message) => warnings.push(message),
    });
    expect(entries.map((entry) => entry.object.x)).toEqual([2]);
    expect(warnings).toEqual([expect.stringMatching(/^a.yaml:8: a key/), expect.stringMatching(/^a.yaml:1: .*kind/)]);
  });
});

const SCALARS: [yaml: string, value: unknown][] = [
  ["0644", 420],
  ["0o17", 15],
  ["-0x1F", -31],
  ["1_000", 1000],
  ["1e3", 1000],
  ["089", 89],
  ["yes", true],
  ["Off", false],
  ['"no"', "no"],
  ["!!str 1.10", "1.10"],
  ["1:30", "1:30"],
  ["2024-01-02", "2024-01-02"],
  ["1.2.3", "1.2.3"],
  ["~", null],
  ['[\n"a",\n]', ["a"]],
  ["{ a: &a { x: 1, z: 1 }, b: { <<: *a, z: 2 } }", { a: { x: 1, z: 1 }, b: { x: 1, z: 2 } }],
];

test.each(SCALARS)("%j is read as %j", (yaml, expected) => {
  expect(valueOf(yaml)).toEqual(expected);
});

testWith([needs.programs("kubectl")], "kubectl reads them all the same way", async () => {
  const input = object("a", SCALARS.map(([yaml], index) => `v${index}: ${yaml}\n`).join(""));
  const command = ["kubectl", "--kubeconfig=/dev/null", "label", "--local", "-f", "-", "-o=json", "a=b"];
  const read = JSON.parse(await output(command, { input }));
  expect(SCALARS.map((_, index) => read[`v${index}`])).toEqual(SCALARS.map(([, value]) => value));
});

const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`).join("");

test.each([
  ["bad syntax", object("a", "x: y: z\n"), /^a.yaml:5: this is not valid YAML/],
  ["a tab", object("a", "x:\n\ty: 1\n  z: 2\n"), /^a.yaml:[67]: .*not tabs/],
  ["bad JSON", '{\n"kind": "Pod"\n"x": 1}', /^a.yaml:3: /],
  ["a forgotten separator", object("a") + object("b"), /^a.yaml:5: a key is given twice/],
  ["no kind", "apiVersion: v1\n", /^a.yaml:1: .* no kind/],
  ["a number as a name", object("12"), /^a.yaml:1: metadata.name reads as 12/],
  ["a template", object("{{ .Values.name }}"), /^a.yaml:4: .*Render/],
  ["infinity", object("a", "x: .inf\n"), /no number Infinity/],
  ["deep YAML", `a: ${"[".repeat(50_000)}`, /nested more than 100/],
  ["deep JSON", "[".repeat(500) + "]".repeat(500), /nested more than 100/],
  ["an alias inside itself", "a: &a [*a]", /contains itself/],
  ["aliases that multiply", `a0: &a0 lol\n${laughs}`, /aliases add more than/],
])("%s is refused with its place", (_, text, message) => {
  expect(() => parse(text)).toThrow(message);
});

describe("files", () => {
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), "keelson-manifests-"));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  test("a folder is read in order and once, without hidden or other files", () => {
    mkdirSync(join(folder, "b"));
    writeFileSync(join(folder, "c.YML"), object("c"));
    writeFileSync(join(folder, "b", "x.yaml"), object("b"));
    writeFileSync(join(folder, ".hidden.yaml"), object("hidden"));
    writeFileSync(join(folder, "README.md"), "a: b: c");
    symlinkSync(folder, join(folder, "b", "loop"));
    expect(readManifests(folder).map((entry) => entry.object.metadata.name)).toEqual(["b", "c"]);
  });

  test("a missing path, an empty folder, another encoding and a huge file are named", () => {
    const file = join(folder, "a.yaml");
    expect(() => readManifests(file)).toThrow(/a.yaml does not exist/);
    expect(() => readManifests(folder)).toThrow(/holds no .yaml/);
    writeFileSync(file, `\uFEFF${object("a")}`, "utf16le");
    expect(() => readManifests(file)).toThrow(/a.yaml is not UTF-8/);
    truncateSync(file, MANIFEST_LIMITS.bytes + 1);
    expect(() => readManifests(folder)).toThrow(/more than 256 MiB/);
  });
});
