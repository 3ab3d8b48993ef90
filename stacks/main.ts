// KEELSON_ENV chooses among the files in environments/: one name, several with commas, or "all". Only the chosen ones
// are loaded, because a cloud's bindings take longer to load than the rest takes to run.
import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { App } from "cdktf";
import { Stack } from "keelson";

interface Environment {
  define(app: App): void;
}

const DEFAULT_ENVIRONMENT = "local";
const folder = join(__dirname, "environments");

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function chosenEnvironments(choice: string): string[] {
  const known = readdirSync(folder)
    .filter((file) => file.endsWith(".js"))
    .map((file) => parse(file).name)
    .toSorted();
  const wanted = choice.split(",").map((name) => name.trim());
  const unknown = wanted.find((name) => name !== "all" && !known.includes(name));
  if (unknown !== undefined) {
    fail(`KEELSON_ENV or --env names "${unknown}", which is not an environment. Use ${known.join(", ")} or all.`);
  }
  return known.filter((name) => wanted.includes(name) || wanted.includes("all"));
}

const app = new App();
for (const name of chosenEnvironments(process.env.KEELSON_ENV || DEFAULT_ENVIRONMENT)) {
  const { define }: Partial<Environment> = require(join(folder, `${name}.js`));
  if (!define) fail(`stacks/environments/${name}.ts must export define(app). Keep shared code outside that folder.`);
  define(app);
}

// `npm run destroy -- --release-data` sets this, for that one run.
if (process.env.KEELSON_RELEASE_DATA === "all") {
  for (const construct of app.node.findAll()) if (construct instanceof Stack) construct.releaseAllData();
}

app.synth();
