import { writeFileSync } from "node:fs";
import { createServer, request } from "node:https";
import { delimiter, join } from "node:path";
import { pipeline } from "node:stream";
import type { ControlPlane } from "../control-plane";
import { scratchDirectory } from "../scratch";
import { selfSigned } from "../stand-in";
import { ACCESS_TOKEN, type GoogleCloud } from "./index";

const HOST = "connectgateway.googleapis.com";

/**
 * Adds Connect Gateway to the stand-in, with `plane` behind one membership. Returns the environment in which a client
 * trusts it and finds a stand-in for `gke-gcloud-auth-plugin`.
 */
export function addConnectGateway(
  google: GoogleCloud,
  membership: string,
  plane: ControlPlane,
): Record<string, string> {
  const directory = scratchDirectory("gateway");
  const tls = selfSigned(directory, `DNS:${HOST}`);
  const prefix = `/v1/${membership}`;
  const gateway = createServer(tls, (incoming, response) => {
    const { method, url = "", headers } = incoming;
    if (headers.authorization !== `Bearer ${ACCESS_TOKEN}` || !url.startsWith(`${prefix}/`)) {
      response.writeHead(403).end();
      return;
    }
    const { host: _host, ...passed } = headers;
    const options = { method, ca: plane.caBundle, headers: { ...passed, authorization: `Bearer ${plane.token}` } };
    const upstream = request(plane.endpoint + url.slice(prefix.length), options, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {}),
    );
    incoming.pipe(upstream).on("error", () => response.destroy());
  });
  google.hosts.set(`${HOST}:443`, gateway);

  const apiVersion = "client.authentication.k8s.io/v1beta1";
  const credential = JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token: ACCESS_TOKEN } });
  writeFileSync(join(directory, "gke-gcloud-auth-plugin"), `#!/bin/sh\necho '${credential}'\n`, { mode: 0o755 });
  return { SSL_CERT_FILE: tls.file, PATH: directory + delimiter + process.env.PATH };
}
