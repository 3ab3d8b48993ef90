import { createServer } from "node:http";
import type { Server } from "node:net";
import { join } from "node:path";
import { closeServer, listener, listenOnLoopback, Refusal, type Reply, type StandInRequest } from "../stand-in";
import { Discovery } from "./discovery";
import { GkeOnPremApi } from "./gke-onprem";
import { StorageApi } from "./storage";

export interface GoogleCloud {
  readonly gke: GkeOnPremApi;
  readonly storage: StorageApi;
  /** The number of each project that the credentials can see, by id. */
  readonly projects: Map<string, string>;
  /** Servers that answer in place of a public `<host>:<port>`, to clients that obey `HTTPS_PROXY`. */
  readonly hosts: Map<string, Server>;
  readonly port: number;
  /** Points the Google provider and the `gcs` backend at the stand-in, with made-up credentials. */
  readonly env: Readonly<Record<string, string>>;
  stop(): Promise<void>;
}

export const ACCESS_TOKEN = "stand-in-access-token";

/** Starts a stand-in for the Google APIs that Keelson's stacks use. It needs `KEELSON_REFERENCE`. */
export async function startGoogleCloud(projectNumbers: Readonly<Record<string, string>> = {}): Promise<GoogleCloud> {
  const document = join(process.env.KEELSON_REFERENCE ?? "", "schemas/gkeonprem-v1-discovery.json");
  const gke = new GkeOnPremApi(new Discovery(document));
  const storage = new StorageApi();
  const projects = new Map(Object.entries(projectNumbers));

  function handle(request: StandInRequest): Reply {
    if (request.headers.authorization !== `Bearer ${ACCESS_TOKEN}`) throw new Refusal(401, "Invalid credentials");
    const [, projectId, rest] = /^\/v1\/projects\/([^/]+)(.*)$/.exec(request.path) ?? [];
    if (projectId === undefined) return storage.handle(request);
    const projectNumber = projects.get(projectId);
    if (projectNumber === undefined) throw new Refusal(403, `The caller does not have permission on ${projectId}`);
    if (rest === "") return { body: { projectId, projectNumber, name: projectId, lifecycleState: "ACTIVE" } };
    return rest === "/billingInfo" ? { body: { projectId } } : gke.handle(request);
  }

  const server = createServer(listener(handle, ({ status, message }) => ({ error: { code: status, message } })));
  const hosts = new Map<string, Server>();
  server.on("connect", ({ url = "" }, socket) => {
    socket.on("error", () => {});
    const host = hosts.get(url);
    // The provider asks a fixed Google URL who the user is, and retries for ever unless it is refused outright.
    if (host) socket.write("HTTP/1.1 200 OK\r\n\r\n", () => host.emit("connection", socket));
    else socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const port = await listenOnLoopback(server);
  const origin = `http://127.0.0.1:${port}`;
  const env = {
    GOOGLE_OAUTH_ACCESS_TOKEN: ACCESS_TOKEN,
    GOOGLE_GKEONPREM_CUSTOM_ENDPOINT: `${origin}/v1/`,
    // The clients of these two APIs add the version themselves.
    GOOGLE_RESOURCE_MANAGER_CUSTOM_ENDPOINT: `${origin}/`,
    GOOGLE_CLOUD_BILLING_CUSTOM_ENDPOINT: `${origin}/`,
    GOOGLE_STORAGE_CUSTOM_ENDPOINT: `${origin}/storage/v1/`,
    HTTPS_PROXY: origin,
    https_proxy: origin,
    NO_PROXY: "",
    no_proxy: "",
  };
  return { gke, storage, projects, hosts, port, env, stop: () => closeServer(server) };
}
