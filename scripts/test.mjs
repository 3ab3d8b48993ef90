// `npm test`: set-up, build, lint and Jest. Arguments go to Jest, and skip the lint.
import { packageCommand, run, say } from "./process.mjs";
import { installTestToolchain, main } from "./setup.mjs";

const args = process.argv.slice(2);

await main(async () => {
  await installTestToolchain();
  const lint = args.length > 0 ? 0 : await run(["npm", "run", "--silent", "lint"]);
  if (lint > 128) return lint;
  // A stray space should not hide what the tests have to say.
  const tests = await run([...packageCommand("jest"), ...args]);
  if (lint !== 0) say("The lint failed. `npm run lint` shows why, and `npm run format` mends the layout.");
  return tests || lint;
});
