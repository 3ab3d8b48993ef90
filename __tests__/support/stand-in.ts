import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage, RequestListener, Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

export interface StandInRequest {
  readonly method: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingMessage["headers"];
  readonly body: Buffer;
}

export interface Reply {
  /** @default 200 */
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** A buffer is sent as it is, and anything else as JSON. */
  readonly body?: unknown;
}

/** Thrown by a handler to answer with an error status. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** `describe` gives a refusal the body that the imitated API would give it. */
export function listener(
  handle: (request: StandInRequest) => Reply | Promise<Reply>,
  describe: (refusal: Refusal) => unknown,
): RequestListener {
  return async (incoming, response) => {
    let reply: Reply;
    try {
      const { pathname, searchParams } = new URL(incoming.url ?? "/", "http://localhost");
      const { method = "GET", headers } = incoming;
      reply = await handle({ method, path: pathname, query: searchParams, headers, body: await buffer(incoming) });
    } catch (error) {
      // Clients retry a 500 for minutes, which would hide a fault in the stand-in.
      const refusal = error instanceof Refusal ? error : new Refusal(400, `The stand-in failed: ${String(error)}`);
      reply = { status: refusal.status, body: describe(refusal) };
    }
    response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
    response.end(Buffer.isBuffer(reply.body) ? reply.body : JSON.stringify(reply.body));
  };
}

/** Returns the port. */
export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export async function closeServer(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  server.closeAllConnections();
  await closed;
}

export interface Certificate {
  readonly key: Buffer;
  readonly cert: Buffer;
  readonly keyFile: string;
  /** It suits `SSL_CERT_FILE`. */
  readonly file: string;
}

/** Makes a key and a certificate for a subject such as `/CN=checker`. It signs itself unless `flags` name an authority. */
export function certificate(directory: string, subject: string, ...flags: string[]): Certificate {
  const stem = join(directory, subject.replace(/\W/g, ""));
  const [keyFile, file] = [`${stem}.key`, `${stem}.crt`];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ");
  execFileSync("openssl", [...request, "-subj", subject, "-keyout", keyFile, "-out", file, ...flags], {
    stdio: "pipe",
  });
  return { key: readFileSync(keyFile), cert: readFileSync(file), keyFile, file };
}

/** For a server of a name such as `IP:127.0.0.1`. */
export function selfSigned(directory: string, name: string): Certificate {
  return certificate(directory, "/CN=stand-in", "-addext", `subjectAltName=${name}`);
}
