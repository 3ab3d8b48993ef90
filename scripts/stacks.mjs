// `npm run diff`, `deploy` and `destroy`: cdktf, with the toolchain and the choice of environment.
import { chooseTarget, environmentOption, prepareCdktf, scriptCommand, synthesize } from "./deployment.mjs";
import { errors, main } from "./setup.mjs";

const [action = "", ...args] = process.argv.slice(2);
const command = scriptCommand(`npm run ${action}`)
  .argument("[stacks...]", "names or globs; all of the environment's if none is given")
  .addOption(environmentOption())
  .addHelpText("after", "\nFor cdktf's other flags, use `npm run cdktf -- …`.");
if (action !== "diff") command.option("--auto-approve", "do not ask before changing anything");
if (action === "destroy") command.option("--release-data", "also delete guarded data, such as claims, for good");
const flags = command.parse(args, { from: "user" }).opts();

/** @param {import("./deployment.mjs").ProjectStack[]} stacks */
function refuseToDestroyData(stacks) {
  const guarded = stacks.flatMap(({ name, file }) => (file?.guardedData ?? []).map(({ key }) => `  ${name}: ${key}`));
  if (guarded.length === 0) return;
  const again = ["npm run destroy --", ...args.map((arg) => (/^[\w=,.:@/-]+$/.test(arg) ? arg : `'${arg}'`))].join(" ");
  throw new errors.UserError(
    ["Nothing was destroyed, because these hold data:", ...guarded, "To delete them for good:"].join("\n") +
      `\n  ${again} --release-data`,
  );
}

async function perform() {
  const stacks = await synthesize(command.args);
  if (action === "destroy" && !flags.releaseData) refuseToDestroyData(stacks);
  if (action !== "diff" && !flags.autoApprove && !process.stdin.isTTY) {
    throw new errors.UserError("There is no terminal to ask for approval on. Add --auto-approve.");
  }
  const cdktf = await prepareCdktf(stacks);
  const names = stacks.map(({ name }) => name);
  if (action !== "diff") {
    // Upstream stacks that were not named are read from their state. A destroy keeps cdktf's check for dependents.
    const partial = action === "deploy" && command.args.length > 0 ? ["--ignore-missing-stack-dependencies"] : [];
    return cdktf(action, ...names, ...partial, ...(flags.autoApprove ? ["--auto-approve"] : []));
  }
  // cdktf compares one stack at a time.
  for (const name of names) {
    const status = await cdktf("diff", name);
    if (status !== 0) return status;
  }
  return 0;
}

await main(async () => {
  chooseTarget(flags);
  if (!flags.releaseData) return perform();
  process.env.KEELSON_RELEASE_DATA = "all";
  try {
    return await perform();
  } finally {
    // A later command with --skip-synth must not find the guard switched off.
    delete process.env.KEELSON_RELEASE_DATA;
    await synthesize([]);
  }
});
