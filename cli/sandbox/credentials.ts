import { generateKeyPairSync, randomBytes, X509Certificate } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const SANDBOX_CONTEXT = "keelson-sandbox";

const RENEWAL_MILLISECONDS = 30 * 24 * 60 * 60 * 1000;

/** Owner-only, and whole or absent even if the command is killed. */
export function writePrivateFile(path: string, content: string): void {
  writeFileSync(`${path}.new`, content, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

/** The keys, token and kubeconfig of one sandbox. */
export class Credentials {
  readonly tokenFile: string;
  readonly serviceAccountKey: string;
  readonly certificateDirectory: string;
  /** The API server makes this when it is missing: its certificate, then the authority that signed it. */
  readonly certificate: string;
  readonly kubeconfig: string;

  constructor(directory: string) {
    this.tokenFile = join(directory, "tokens.csv");
    this.serviceAccountKey = join(directory, "service-account.key");
    this.certificateDirectory = join(directory, "serving");
    this.certificate = join(this.certificateDirectory, "apiserver.crt");
    this.kubeconfig = join(directory, "kubeconfig");
  }

  get token(): string {
    return readFileSync(this.tokenFile, "utf8").split(",")[0] ?? "";
  }

  get caBundle(): string {
    return readFileSync(this.certificate, "utf8");
  }

  /** Makes what is missing and keeps the rest, so that a copied kubeconfig outlives a restart. */
  prepare(): void {
    if (!existsSync(this.tokenFile)) {
      writePrivateFile(this.tokenFile, `${randomBytes(32).toString("hex")},admin,admin,system:masters\n`);
    }
    if (!existsSync(this.serviceAccountKey)) {
      const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
      writePrivateFile(this.serviceAccountKey, privateKey.export({ type: "sec1", format: "pem" }).toString());
    }
    if (!this.certificateLasts()) rmSync(this.certificateDirectory, { recursive: true, force: true });
  }

  writeKubeconfig(endpoint: string): void {
    const name = SANDBOX_CONTEXT;
    const authority = Buffer.from(this.caBundle).toString("base64");
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": name,
      clusters: [{ name, cluster: { server: endpoint, "certificate-authority-data": authority } }],
      users: [{ name, user: { token: this.token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
    };
    writePrivateFile(this.kubeconfig, `${JSON.stringify(kubeconfig, undefined, 2)}\n`);
  }

  private certificateLasts(): boolean {
    try {
      return Date.parse(new X509Certificate(this.caBundle).validTo) > Date.now() + RENEWAL_MILLISECONDS;
    } catch {
      return false;
    }
  }
}
