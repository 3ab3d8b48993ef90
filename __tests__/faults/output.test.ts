import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { planned } from "../cli/review/plans";
import { builtCommand, Project } from "../support/project";
import { describeWith, needs } from "../support/requirements";

const MANY = Array.from({ length: 2000 }, (_, index) => `item-${index}`);
const COMMANDS = [
  ["review --plan plan.json --json --output report.md", 2],
  ["import --context dev objects.json", 0],
  ["network --manifests pods.json", 0],
] as const;

function largeInputs(): Project {
  const objects = (kind: string, names: string[]) =>
    JSON.stringify(names.map((name) => ({ apiVersion: "v1", kind, metadata: { name } })));
  const changes = MANY.map((name) => planned(`aws_s3_bucket.${name}`, { bucket: name }, null));
  return new Project({
    files: {
      "plan.json": JSON.stringify({ format_version: "1.2", resource_changes: changes }),
      "objects.json": objects("ConfigMap", MANY),
      "pods.json": objects("Pod", MANY.slice(0, 100)),
    },
  });
}

async function redirected(project: Project, command: string, to: string) {
  const script = `"$0" "$1" ${command} ${to}`;
  return project.run(["bash", "-o", "pipefail", "-c", script, process.execPath, await builtCommand()]);
}

describeWith([needs.linux(), needs.programs("bash")], "standard output", () => {
  test.each(COMMANDS)("`keelson %s | head` ends as it would have", async (command, status) => {
    const result = await redirected(largeInputs(), command, "| head -c 1");
    expect(result).toMatchObject({ status, stderr: expect.not.stringContaining("EPIPE") });
  });

  test("a review that is piped to `head` still writes its file", async () => {
    const project = largeInputs();
    await redirected(project, COMMANDS[0][0], "| head -c 1");
    expect(readFileSync(project.path("report.md"), "utf8")).toContain("item-1999");
  });

  test.each(COMMANDS)("`keelson %s` on a full disk fails, and says why", async (command) => {
    const { status, stderr } = await redirected(largeInputs(), command, "> /dev/full");
    expect(status).toBe(1);
    expect(stderr.match(/^.*ENOSPC/gm)).toEqual(["keelson: Cannot write the output: ENOSPC"]);
  });
});
