import { compile } from "./compile.mjs";
import { installPackages } from "./packages.mjs";

// As `prepare`, this is itself a step of an install.
if (process.env.npm_lifecycle_event === "build") await installPackages();
await compile();
