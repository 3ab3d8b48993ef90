// cdktf's `app`: one process that compiles what changed and then runs the stacks.
import { createRequire } from "node:module";
import { compile } from "./compile.mjs";

await compile();
createRequire(import.meta.url)("../dist/stacks/main.js");
