import type { ImageBuild } from "../../constructs/terraform/formats/image-builds";
import type { OutputReference } from "../../constructs/terraform/formats/stack-file";
import { UserError } from "../shared/errors";
import type { ProjectStack } from "../shared/project";
import { readState, resolveOutputs } from "../shared/state";

const UPSTREAM_OUTPUT = /\$\{data\.terraform_remote_state\.([\w-]+)\.outputs\.([\w-]+)\}/g;

/** A stack's images, with the values that only a deploy knows, such as an ECR server, filled in. */
export function buildsOf(stack: ProjectStack): Promise<ImageBuild[]> {
  return Promise.all(
    (stack.file?.images ?? []).map(async (build) => {
      const server = await fromUpstream(stack, build.server);
      const login = build.login && { ...build.login, username: await fromUpstream(stack, build.login.username) };
      return resolveOutputs<ImageBuild>(stack, { ...build, server, login });
    }),
  );
}

/** Images are pushed ahead of the stack's first run, when only the stacks before it have any state to read. */
async function fromUpstream(stack: ProjectStack, value: string | OutputReference): Promise<string | OutputReference> {
  if (typeof value === "string") return value;
  let text = String(stack.config.output?.[value.$output]?.["value"]);
  for (const [expression, input = "", output = ""] of text.matchAll(UPSTREAM_OUTPUT)) {
    const [upstream] = stack.dependencies
      .filter(({ name, config }) => config.output?.[output] && input.endsWith(name))
      .toSorted((a, b) => b.name.length - a.name.length);
    if (!upstream) return value;
    const found = (await readState(upstream)).outputs[output];
    if (!found) {
      throw new UserError(`The registry of ${stack.name} is not known yet. First: cdktf deploy ${upstream.name}`);
    }
    text = text.replace(expression, () => String(found.value));
  }
  return text.includes("${") ? value : text;
}
