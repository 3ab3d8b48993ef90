import type { Project } from "../project";
import { highFindings } from "../trivy";

type Values = Readonly<Record<string, unknown>>;

interface State {
  readonly resources: readonly { mode: string; type: string; name: string; instances: { attributes: Values }[] }[];
}

/** Accepted: nodes pull images and call AWS from anywhere. For pods, NetworkPolicy denies egress by default. */
export const OPEN_EGRESS = "AWS-0104";
/** Accepted in staging: it is deployed from workstations, and only the office's range may connect. */
export const PUBLIC_ENDPOINT = ["AWS-0040", "AWS-0041"];

const isBlockList = (value: unknown): value is Values[] =>
  Array.isArray(value) && value.every((item) => typeof item === "object");

/** trivy joins a rule to its group, or a setting to its bucket, only by a reference. So ids become references. */
function asHcl({ resources }: State): string {
  const managed = resources.flatMap(({ mode, type, name, instances: [first] }) =>
    mode === "managed" && first ? [{ type, name, values: first.attributes }] : [],
  );
  const parents = managed.filter(({ type }) => ["aws_security_group", "aws_s3_bucket", "aws_vpc"].includes(type));
  const references = new Map(parents.map(({ type, name, values }) => [values["id"], `${type}.${name}.id`]));
  const body = (values: Values, ownId: unknown): string =>
    Object.entries(values)
      .filter(([key, value]) => value !== null && key !== "id")
      .flatMap(([key, value]) => {
        if (isBlockList(value)) return value.map((block) => `${key} {\n${body(block, ownId)}\n}`);
        const reference = value === ownId ? undefined : references.get(value);
        return `${key} = ${reference ?? JSON.stringify(value).replace(/([$%])\{/g, "$1$1{")}`;
      })
      .join("\n");
  return managed
    .map(({ type, name, values }) => {
      const ownId = parents.some((parent) => parent.values === values) ? values["id"] : undefined;
      return `resource "${type}" "${name}" {\n${body(values, ownId)}\n}\n`;
    })
    .join("");
}

/**
 * The ids of trivy's high findings in what a stack has deployed. In `cdk.tf.json` trivy takes nested blocks for absent,
 * and in a plan it skips what is unknown or unchanged, so it gets the state, written as HCL.
 */
export async function findingsInState(project: Project, stack: string): Promise<string[]> {
  const state: State = JSON.parse(await project.stack(stack).state());
  const findings = await highFindings(project, `scan/${stack}`, { "main.tf": asHcl(state) });
  return [...new Set(findings.map(({ id }) => id))].toSorted();
}
