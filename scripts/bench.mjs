import { join } from "node:path";
import { root, run } from "./process.mjs";
import { installTestToolchain, main } from "./setup.mjs";

await main(async () => {
  await installTestToolchain();
  return run([process.execPath, join(root, "dist", "bench", "main.js"), ...process.argv.slice(2)]);
});
