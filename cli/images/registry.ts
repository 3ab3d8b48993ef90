import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { ImageBuild } from "../../constructs/terraform/formats/image-builds";
import { UserError } from "../shared/errors";
import { type Finished, run } from "../shared/subprocess";

/** Holds a Docker configuration and the credential helper that it names. */
const HELPER_FOLDER = join(dirname(require.resolve("keelson/package.json")), "assets", "images");
const NOT_FOUND = /MANIFEST_UNKNOWN|NAME_UNKNOWN|NOT_FOUND|404 Not Found/;
const REFUSED = /UNAUTHORIZED|DENIED|401 Unauthorized|403 Forbidden/;

/** The cluster's registry, through crane. */
export class Registry {
  private readonly host: string;
  private readonly env: NodeJS.ProcessEnv;

  constructor(private readonly build: Pick<ImageBuild, "server" | "login">) {
    this.host = build.server.replace(/\/.*/, "");
    this.env = { ...process.env, ...this.loginEnvironment() };
  }

  /** Docker Hub and others answer for a repository that does not exist yet as they do for a wrong password. */
  async has(reference: string, { refusalMeansNo }: { refusalMeansNo: boolean }): Promise<boolean> {
    const { status, stderr } = await this.attempt(["manifest", reference]);
    if (status === 0) return true;
    if (NOT_FOUND.test(stderr) || (refusalMeansNo && REFUSED.test(stderr))) return false;
    throw this.failure(`look for ${reference}`, stderr);
  }

  /** Runs crane and returns its standard output. `purpose` completes "Cannot …". */
  async crane(purpose: string, args: readonly string[]): Promise<string> {
    const { status, stdout, stderr } = await this.attempt(args);
    if (status !== 0) throw this.failure(purpose, stderr);
    return stdout;
  }

  private attempt(args: readonly string[]): Promise<Finished> {
    const ifMissing = "Install crane, from go-containerregistry: Keelson pushes images with it.";
    return run("crane", args, { env: this.env, ifMissing });
  }

  private failure(purpose: string, stderr: string): UserError {
    const { login } = this.build;
    const cause = /^Error: ([^]*)/m.exec(stderr)?.[1] ?? stderr;
    const remedy = login
      ? `Check that ${login.username}, with the password in TF_VAR_${login.passwordVariable}, may push there.`
      : `Sign in with "crane auth login ${this.host}" or "docker login", or give the cluster's registry credentials.`;
    const refused = REFUSED.test(cause) && cause.includes(this.host);
    return new UserError(`Cannot ${purpose}: ${cause.trim()}${refused ? `\n${remedy}` : ""}`);
  }

  private loginEnvironment(): NodeJS.ProcessEnv {
    const { login } = this.build;
    if (!login) return {};
    const variable = `TF_VAR_${login.passwordVariable}`;
    const password = process.env[variable];
    if (!password) throw new UserError(`Set ${variable} in the environment: it is the password for ${this.host}.`);
    return {
      PATH: [HELPER_FOLDER, process.env["PATH"]].join(delimiter),
      DOCKER_CONFIG: HELPER_FOLDER,
      KEELSON_MACHINE_DOCKER_CONFIG: process.env["DOCKER_CONFIG"] || join(homedir(), ".docker"),
      KEELSON_REGISTRY_HOST: this.host === "docker.io" ? "index.docker.io" : this.host,
      KEELSON_REGISTRY_LOGIN: JSON.stringify({ Username: login.username, Secret: password }),
    };
  }
}
