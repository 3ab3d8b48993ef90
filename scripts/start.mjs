// `npm start`: from a fresh clone to the example shop on a real control plane.
import { chooseTarget, prepareCdktf, scriptCommand, synthesize } from "./deployment.mjs";
import { load, main } from "./setup.mjs";

/** @type {typeof import("../cli/shared/kubernetes-object.js")} */
const { objectFromConfig } = load("./cli/shared/kubernetes-object.js");

/** @param {string[][]} rows */
function columns(rows) {
  const width = Math.max(...rows.map(([first = ""]) => first.length));
  return rows.map(([first = "", second]) => `  ${first.padEnd(width)}  ${second}`);
}

/** @param {import("./deployment.mjs").ProjectStack} stack */
function contentsOf({ name, config }) {
  const rows = Object.entries(config.resource ?? {}).flatMap(([type, resources]) => {
    const objects = Object.values(resources).flatMap((resource) => objectFromConfig(type, resource) ?? []);
    const names = objects.map(({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join("/"));
    return objects[0] ? [[objects[0].kind, names.join(", ")]] : [];
  });
  return [`Deployed the stack ${name}:`, ...columns(rows), ""];
}

/** @param {string | undefined} context */
function nextSteps(context) {
  if (context === undefined) {
    return [
      "The sandbox is a real control plane with no nodes: it validates and stores all this, but no pods run there.",
      "To run them, use a local cluster such as kind: npm start -- --context kind-kind",
      "",
      "Try next:",
      ...columns([
        ["npm run kubectl -- get all --namespace shop", "see the objects"],
        ["npm run diff", "after an edit to stacks/shop.ts; then npm run deploy"],
        ["npm run keelson -- network", "who can reach whom"],
        ["npm run keelson -- drift", "what was changed by hand"],
        ["npm run destroy -- --release-data", "remove the shop, with its data"],
        ["npm run keelson -- sandbox down", "stop the sandbox"],
      ]),
    ];
  }
  return [
    "Try next:",
    ...columns([
      [`kubectl --context ${context} --namespace shop port-forward service/web 8080`, "then open localhost:8080"],
      [`npm run diff -- --context ${context}`, "after an edit to stacks/shop.ts"],
      [`KEELSON_CONTEXT=${context} npm run keelson -- drift`, "what was changed by hand"],
      [`npm run destroy -- --context ${context} --release-data`, "remove the shop, with its data"],
    ]),
  ];
}

const { context } = scriptCommand("npm start").parse().opts();

await main(async () => {
  chooseTarget({ env: "local", context });
  const stacks = await synthesize([]);
  const cdktf = await prepareCdktf(stacks);
  const status = await cdktf("deploy", ...stacks.map(({ name }) => name), "--auto-approve");
  if (status === 0) console.log(["", ...stacks.flatMap(contentsOf), ...nextSteps(context)].join("\n"));
  return status;
});
