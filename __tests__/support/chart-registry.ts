import { createHash } from "node:crypto";
import { createServer, type Server } from "node:https";
import { scratchDirectory } from "./scratch";
import { closeServer, listener, listenOnLoopback, Refusal, selfSigned } from "./stand-in";

const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

const digestOf = (content: Buffer) => `sha256:${createHash("sha256").update(content).digest("hex")}`;
const descriptor = (mediaType: string, content: Buffer) => ({
  mediaType,
  digest: digestOf(content),
  size: content.length,
});

/** A read-only OCI registry that serves one Helm chart over TLS, to one user. */
export class ChartRegistry {
  private constructor(
    private readonly server: Server,
    readonly chart: string,
    readonly certificateFile: string,
  ) {}

  static async start(name: string, version: string, archive: Buffer, login: { username: string; password: string }) {
    const config = Buffer.from(JSON.stringify({ apiVersion: "v2", name, version }));
    const manifest = Buffer.from(
      JSON.stringify({
        schemaVersion: 2,
        config: descriptor("application/vnd.cncf.helm.config.v1+json", config),
        layers: [descriptor("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)],
      }),
    );
    const contents = new Map<string, Buffer>([
      ["/v2/", Buffer.from("{}")],
      [`/v2/${name}/tags/list`, Buffer.from(JSON.stringify({ name, tags: [version] }))],
      ...[version, digestOf(manifest)].map((id) => [`/v2/${name}/manifests/${id}`, manifest] as const),
      ...[config, archive].map((blob) => [`/v2/${name}/blobs/${digestOf(blob)}`, blob] as const),
    ]);
    const { key, cert, file } = selfSigned(scratchDirectory("registry"), "IP:127.0.0.1");
    const handler = listener(
      ({ path, headers }) => {
        if (headers.authorization !== `Basic ${btoa(`${login.username}:${login.password}`)}`) {
          return { status: 401, headers: { "www-authenticate": 'Basic realm="charts"' } as Record<string, string> };
        }
        const body = contents.get(path);
        if (!body) throw new Refusal(404, path);
        const type = body === manifest ? MANIFEST_TYPE : "application/octet-stream";
        const size = String(body.length);
        return {
          body,
          headers: { "content-type": type, "content-length": size, "docker-content-digest": digestOf(body) },
        };
      },
      ({ message }) => ({ errors: [{ code: "NAME_UNKNOWN", message }] }),
    );
    const server = createServer({ key, cert }, handler);
    return new ChartRegistry(server, `oci://127.0.0.1:${await listenOnLoopback(server)}/${name}`, file);
  }

  stop(): Promise<void> {
    return closeServer(this.server);
  }
}
