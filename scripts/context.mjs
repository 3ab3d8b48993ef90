import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { say } from "./process.mjs";
import { errors, load, toolEnvironment } from "./setup.mjs";

/**
 * @param {string} file
 * @returns {string[]}
 */
function contextsIn(file) {
  if (!existsSync(file)) return [];
  try {
    const kubeconfig = load("yaml").parse(readFileSync(file, "utf8"), { prettyErrors: false, logLevel: "error" });
    return (kubeconfig?.contexts ?? []).map((/** @type {{ name: unknown }} */ { name }) => String(name));
  } catch (error) {
    throw new errors.UserError(`${file} is not a kubeconfig: ${errors.messageOf(error)}`);
  }
}

/**
 * The variables that point stacks/environments/local.ts at a context of the user's kubeconfig.
 * @param {string} context
 * @returns {NodeJS.ProcessEnv}
 */
export function contextSettings(context) {
  const given = process.env.KEELSON_KUBECONFIG || process.env.KUBECONFIG || join(homedir(), ".kube", "config");
  // npm runs scripts in the project's folder, wherever the user is.
  const files = given.split(delimiter).flatMap((file) => (file ? resolve(process.env.INIT_CWD ?? "", file) : []));
  const kubeconfig = files.find((file) => contextsIn(file).includes(context));
  if (!kubeconfig) {
    const known = files.flatMap(contextsIn).join(", ") || "(none)";
    throw new errors.UserError(`There is no context "${context}" in ${files.join(", ")}. The contexts are: ${known}.`);
  }
  const flags = [`--kubeconfig=${kubeconfig}`, `--context=${context}`, "--request-timeout=10s", "--output=name"];
  const nodes = spawnSync("kubectl", ["get", "nodes", ...flags], { env: toolEnvironment(), encoding: "utf8" });
  const hasNoNodes = nodes.status === 0 && nodes.stdout.trim() === "";
  if (hasNoNodes) say(`The cluster of "${context}" has no nodes, so no pods run there and a deploy waits for none.`);
  return { KEELSON_CONTEXT: context, KEELSON_KUBECONFIG: kubeconfig, ...(hasNoNodes && { KEELSON_NO_WAIT: "1" }) };
}
