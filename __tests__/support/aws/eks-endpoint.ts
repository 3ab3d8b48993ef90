import { writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { createServer, request, type Server } from "node:https";
import { delimiter, join } from "node:path";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { ControlPlane } from "../control-plane";
import { scratchDirectory } from "../scratch";
import { closeServer, listenOnLoopback, selfSigned } from "../stand-in";
import { type AwsStandIn, roleOfKey } from "./index";

/** Prints a token of the form that `aws eks get-token` does, for the access key in the environment. */
const AWS_CLI = `#!/bin/sh
[ "$1 $2" = "eks get-token" ] || exit 2
url="https://sts/?X-Amz-Credential=$AWS_ACCESS_KEY_ID&X-Amz-Date=$(date -u +%Y%m%dT%H%M%SZ)"
token="k8s-aws-v1.$(printf %s "$url" | basenc --base64url --wrap=0)"
echo '{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"'$token'"}}'
`;

const amzDate = () => new Date().toISOString().replaceAll(/[-:]|\.\d+/g, "");

/**
 * What EKS puts in front of an API server. It reads the role out of a token, refuses the token if it has expired or the
 * role has no access entry, and lets only a cluster administrator write. It does not check signatures.
 */
export class EksEndpoint {
  /** A PATH that has a stand-in for the AWS CLI. */
  readonly pathWithCli: string;
  private expiredBefore = "";
  private readonly server: Server;
  private readonly caPem: string;

  private constructor(
    private readonly aws: AwsStandIn,
    plane: ControlPlane,
  ) {
    const directory = scratchDirectory("eks-endpoint");
    writeFileSync(join(directory, "aws"), AWS_CLI, { mode: 0o755 });
    this.pathWithCli = directory + delimiter + process.env.PATH;
    const tls = selfSigned(directory, "IP:127.0.0.1");
    this.caPem = tls.cert.toString();
    this.server = createServer(tls, (incoming, response) => {
      const refusal = this.refusalOf(incoming);
      if (refusal !== undefined) return void response.writeHead(refusal).end();
      const headers = { ...incoming.headers, authorization: `Bearer ${plane.token}` };
      const forwarded = request(plane.endpoint + incoming.url, {
        method: incoming.method,
        headers,
        ca: plane.caBundle,
      });
      forwarded.on("response", (reply) =>
        pipeline(reply, response.writeHead(reply.statusCode!, reply.headers), () => {}),
      );
      return void pipeline(incoming, forwarded, (error) => error && response.destroy());
    });
  }

  /** Clusters that are made from now on report this endpoint, with `plane` behind it. */
  static async start(aws: AwsStandIn, plane: ControlPlane): Promise<EksEndpoint> {
    const endpoint = new EksEndpoint(aws, plane);
    const port = await listenOnLoopback(endpoint.server);
    await aws.network.admit(port);
    aws.eks.endpoint = { url: `https://127.0.0.1:${port}`, caPem: endpoint.caPem };
    return endpoint;
  }

  /** Has the effect of a wait of more than fifteen minutes: no token that exists works any longer. */
  async expireTokens(): Promise<void> {
    // A token's date is in whole seconds.
    await sleep(1100);
    this.expiredBefore = amzDate();
  }

  stop(): Promise<void> {
    return closeServer(this.server);
  }

  private refusalOf({ method, headers }: IncomingMessage): number | undefined {
    const [, encoded] = /^Bearer k8s-aws-v1\.(.+)/.exec(headers.authorization ?? "") ?? [];
    if (encoded === undefined) return 401;
    const query = new URL(Buffer.from(encoded, "base64url").toString()).searchParams;
    if ((query.get("X-Amz-Date") ?? "") < this.expiredBefore) return 401;
    const { account, role } = roleOfKey(query.get("X-Amz-Credential")?.split("/")[0] ?? "");
    const entry = encodeURIComponent(`arn:aws:iam::${account}:role/${role}`);
    const [cluster] = this.aws.eks.list("clusters");
    const [policy] = this.aws.eks.list(`clusters/${String(cluster?.name)}/access-entries/${entry}/access-policies`);
    if (policy === undefined) return 401;
    return method === "GET" || String(policy.policyArn).endsWith("ClusterAdminPolicy") ? undefined : 403;
  }
}
