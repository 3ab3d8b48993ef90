import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type IncomingMessage, type OutgoingHttpHeaders, createServer, request } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { IsolatedNetwork, whyNoIsolation } from "../isolated-network";
import { Project } from "../project";
import { needs, type Requirement } from "../requirements";
import { scratchDirectory } from "../scratch";
import { closeServer, listenOnLoopback } from "../stand-in";
import { EksApi, EksError } from "./eks-api";
import { Ec2Mends, xmlValues } from "./moto-mends";

export { xmlValues };

interface Reply {
  readonly status: number;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer | string;
}

export const awsRequirements = (): Requirement[] => [
  needs.programs("terraform", "moto_server", "setpriv"),
  whyNoIsolation(),
];

/** An access key names its owner, as `<account>-<role>`, so that a test can change who is calling. */
export function roleOfKey(accessKey: string): { account: string; role: string } {
  return { account: accessKey.slice(0, 12), role: accessKey.slice(13) };
}

/** AWS for the real provider: moto inside an isolated network, behind a server that supplies what moto lacks. */
export class AwsStandIn {
  readonly eks: EksApi;
  /** Each write to S3, like `PUT /bucket/key`. */
  readonly s3Writes: string[] = [];
  readonly bucketPolicies = new Map<string, string>();
  /** How often an Auto Scaling group was told to replace its instances, which moto cannot do. */
  instanceRefreshes = 0;

  private readonly socket = join(scratchDirectory("aws"), "moto");
  private port = 0;
  private readonly mends = new Ec2Mends((parameters) => this.query("ec2", parameters));
  private moto?: ChildProcess;
  private readonly front = createServer((incoming, response) => {
    this.answer(incoming).then(
      ({ status, headers, body }) => response.writeHead(status, headers).end(body),
      // Not 500, which the provider would retry for many minutes.
      (error: unknown) => response.writeHead(400).end(JSON.stringify({ message: `Stand-in: ${String(error)}` })),
    );
  });

  private constructor(
    readonly network: IsolatedNetwork,
    readonly account: string,
    readonly region: string,
  ) {
    this.eks = new EksApi(`arn:aws:eks:${region}:${account}`, (parameters) => this.query("ec2", parameters));
  }

  static async start(account: string, region: string): Promise<AwsStandIn> {
    const network = await IsolatedNetwork.start();
    const aws = new AwsStandIn(network, account, region);
    const command = network.command("moto_server", ["--host", `unix://${aws.socket}`]).flat();
    // It must not outlive a test process that is killed.
    const moto = spawn("setpriv", ["--pdeathsig", "KILL", ...command], {
      env: {
        PATH: process.env.PATH,
        MOTO_ACCOUNT_ID: account,
        MOTO_IAM_LOAD_MANAGED_POLICIES: "true",
        MOTO_ACM_VALIDATION_WAIT: "0",
        MOTO_EC2_LOAD_DEFAULT_AMIS: "false",
      },
      stdio: "ignore",
    });
    aws.moto = moto;
    await once(moto, "spawn");
    while (!existsSync(aws.socket)) {
      if (moto.exitCode !== null) throw new Error(`moto_server ended with status ${moto.exitCode}`);
      await sleep(100);
    }
    aws.port = await listenOnLoopback(aws.front);
    await network.admit(aws.port);
    return aws;
  }

  /** A project whose commands run inside the network, as the role `keelson-apply`. */
  project(env: NodeJS.ProcessEnv = {}): Project {
    const [program, args] = this.network.command("env");
    return new Project({ prefix: [program, ...args], env: { ...this.env("keelson-apply"), ...env } });
  }

  /** Variables that send Terraform's provider and S3 backend here, as the given role. */
  env(role: string, account = this.account): Record<string, string> {
    return {
      AWS_ENDPOINT_URL: `http://127.0.0.1:${this.port}`,
      // S3 Control puts the account's id before the host, which makes a name that only a proxy can serve.
      HTTP_PROXY: `http://127.0.0.1:${this.port}`,
      AWS_ACCESS_KEY_ID: `${account}-${role}`,
      AWS_SECRET_ACCESS_KEY: "not-a-secret",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: "/dev/null",
      AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
      AWS_MAX_ATTEMPTS: "2",
    };
  }

  /** Calls one of the APIs that take a form and answer in XML: EC2, IAM and Auto Scaling. */
  async query(service: string, parameters: Record<string, string>): Promise<string> {
    return this.rest(service, "POST", "/", new URLSearchParams(parameters).toString());
  }

  async createBucket(name: string): Promise<void> {
    const location = `<LocationConstraint>${this.region}</LocationConstraint>`;
    await this.rest("s3", "PUT", `/${name}`, `<CreateBucketConfiguration>${location}</CreateBucketConfiguration>`);
  }

  /** A role's trust policy, or with `policy` one of its inline policies. */
  async rolePolicy(RoleName: string, policy?: string): Promise<unknown> {
    const call = policy ? { Action: "GetRolePolicy", RoleName, PolicyName: policy } : { Action: "GetRole", RoleName };
    const reply = await this.query("iam", call as Record<string, string>);
    const [text = ""] = xmlValues(reply, policy ? "PolicyDocument" : "AssumeRolePolicyDocument");
    return JSON.parse(decodeURIComponent(text).replaceAll(/&(quot|#34);/g, '"'));
  }

  async rest(service: string, method: string, path: string, body = ""): Promise<string> {
    const scope = `${this.account}-test/20250101/${this.region}/${service}/aws4_request`;
    const headers = {
      authorization: `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0`,
      "content-type": path === "/" ? "application/x-www-form-urlencoded" : "application/xml",
    };
    const reply = await this.toMoto(method, path, headers, Buffer.from(body));
    if (reply.status >= 300)
      throw new Error(`${service} ${path} ${body}: ${reply.body.toString()}`, { cause: reply.body });
    return reply.body.toString();
  }

  async stop(): Promise<void> {
    await closeServer(this.front);
    if (this.moto?.kill("SIGKILL")) await once(this.moto, "exit");
    await this.network.stop();
  }

  private async answer(incoming: IncomingMessage): Promise<Reply> {
    const { method = "GET", url = "/", headers } = incoming;
    const body = await buffer(incoming);
    const [key = "", , , service] = /Credential=([^,]+)/.exec(headers.authorization ?? "")?.[1]?.split("/") ?? [];
    if (service === "eks") return this.answerEks(method, url, body);
    if (url.includes("/v20180820/tags/")) return { status: 200, headers: {}, body: "<ListTagsForResourceResult/>" };
    if (service === "s3" && /\?policy=?$/.test(url)) return this.bucketPolicy(method, url, body);
    if (service === "sts") return callerIdentity(key);
    if (service === "ssm") return this.imageParameter(body);
    if (service === "autoscaling" && body.includes("Action=StartInstanceRefresh")) {
      this.instanceRefreshes++;
      return xml("StartInstanceRefresh", "<InstanceRefreshId>1</InstanceRefreshId>");
    }
    if (service === "s3" && method !== "GET" && method !== "HEAD") this.s3Writes.push(`${method} ${url.split("?")[0]}`);
    const mended = service === "ec2" && this.mends.answer(Object.fromEntries(new URLSearchParams(body.toString())));
    if (!mended) return this.toMoto(method, url, headers, body);
    return mended.then(
      (text) => ({ status: 200, headers: {}, body: text }),
      (error: Error) => ({ status: 400, headers: {}, body: String(error.cause) }),
    );
  }

  private async answerEks(method: string, url: string, body: Buffer): Promise<Reply> {
    try {
      return json(await this.eks.handle(method, new URL(url, "http://eks"), JSON.parse(body.toString() || "{}")));
    } catch (error) {
      if (!(error instanceof EksError)) throw error;
      const status = error.type === "ResourceNotFound" ? 404 : 400;
      const headers = { "x-amzn-errortype": `${error.type}Exception` };
      return { ...json({ message: error.message }), status, headers };
    }
  }

  /** Stored and not enforced: the stand-in speaks plain HTTP, which a state bucket's policy denies. */
  private bucketPolicy(method: string, url: string, body: Buffer): Reply {
    const bucket = url.split(/[/?]/)[1] ?? "";
    if (method === "PUT") this.bucketPolicies.set(bucket, body.toString());
    const policy = this.bucketPolicies.get(bucket);
    if (policy === undefined)
      return { status: 404, headers: {}, body: "<Error><Code>NoSuchBucketPolicy</Code></Error>" };
    return { status: 200, headers: {}, body: method === "GET" ? policy : "" };
  }

  /** moto has no parameters for EKS images. The id here holds the Kubernetes minor version and the publication. */
  private imageParameter(body: Buffer): Reply {
    const { Name } = JSON.parse(body.toString()) as { Name: string };
    const Value = `ami-${/1\.(\d+)/.exec(Name)?.[1]}00000${this.eks.publication}`;
    return json({ Parameter: { Name, Value, Type: "String", Version: this.eks.publication, ARN: Name } });
  }

  private async toMoto(method: string, path: string, given: OutgoingHttpHeaders, body: Buffer): Promise<Reply> {
    const { "transfer-encoding": _, expect: __, ...headers } = given;
    const options = { socketPath: this.socket, method, path, headers: { ...headers, "content-length": body.length } };
    const [reply] = (await once(request(options).end(body), "response")) as [IncomingMessage];
    const { statusCode = 500 } = reply;
    return { status: statusCode < 500 ? statusCode : 400, headers: reply.headers, body: await buffer(reply) };
  }
}

function json(value: unknown): Reply {
  return { status: 200, headers: { "content-type": "application/json" }, body: JSON.stringify(value) };
}

function callerIdentity(accessKey: string): Reply {
  const { account, role } = roleOfKey(accessKey);
  const result = `<Account>${account}</Account><Arn>arn:aws:sts::${account}:assumed-role/${role}/test</Arn><UserId>test</UserId>`;
  return xml("GetCallerIdentity", result);
}

function xml(action: string, result: string): Reply {
  const body = `<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`;
  return { status: 200, headers: { "content-type": "text/xml" }, body };
}
