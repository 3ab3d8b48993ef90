import { Refusal, type Reply, type StandInRequest } from "../stand-in";

interface StoredObject {
  readonly content: Buffer;
  readonly generation: string;
}

/** As much of Cloud Storage as Terraform's `gcs` backend uses. Every bucket exists. */
export class StorageApi {
  /** By `<bucket>/<object name>`. */
  readonly objects = new Map<string, StoredObject>();
  private generations = 0;

  put(key: string, content: string | Buffer): void {
    this.objects.set(key, { content: Buffer.from(content), generation: String(++this.generations) });
  }

  handle(request: StandInRequest): Reply {
    const json = /^(?:\/upload)?\/storage\/v1\/b\/([^/]+)\/o(?:\/(.+))?$/.exec(request.path);
    // Downloads go through the XML API, whose path is just the bucket and the name.
    if (json === null) return this.download(decodeURIComponent(request.path.slice(1)));
    const [, bucket, name] = json;
    if (request.method === "POST") return this.upload(`${bucket}/${request.query.get("name")}`, request);
    if (name === undefined) {
      const prefix = `${bucket}/${request.query.get("prefix") ?? ""}`;
      const keys = [...this.objects.keys()].filter((key) => key.startsWith(prefix));
      return { body: { items: keys.map((key) => this.describe(key)) } };
    }
    const key = `${bucket}/${decodeURIComponent(name)}`;
    const description = this.describe(key);
    if (request.method !== "DELETE") return { body: description };
    this.checkGeneration(key, request);
    this.objects.delete(key);
    return { status: 204 };
  }

  private find(key: string): StoredObject {
    const object = this.objects.get(key);
    if (object === undefined) throw new Refusal(404, `No such object: ${key}`);
    return object;
  }

  private download(key: string): Reply {
    const { content, generation } = this.find(key);
    return { body: content, headers: { "x-goog-generation": generation } };
  }

  private describe(key: string): object {
    const [bucket, ...name] = key.split("/");
    const { content, generation } = this.find(key);
    return { bucket, name: name.join("/"), generation, size: String(content.length) };
  }

  /** The backend's lock is an object that is written on condition that it does not exist. */
  private checkGeneration(key: string, request: StandInRequest): void {
    const wanted = request.query.get("ifGenerationMatch");
    if (wanted !== null && wanted !== (this.objects.get(key)?.generation ?? "0")) {
      throw new Refusal(412, "At least one of the pre-conditions you specified did not hold.");
    }
  }

  private upload(key: string, request: StandInRequest): Reply {
    this.checkGeneration(key, request);
    const boundary = /boundary=(.+)$/.exec(request.headers["content-type"] ?? "")?.[1];
    const media = request.body.toString().split(`\r\n--${boundary}`)[1] ?? "";
    this.put(key, media.slice(media.indexOf("\r\n\r\n") + 4));
    return { body: this.describe(key) };
  }
}
