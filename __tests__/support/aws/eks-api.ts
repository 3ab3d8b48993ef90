import { randomUUID } from "node:crypto";
import { type Ec2, xmlValues } from "./moto-mends";

/** A JSON object of the EKS API. */
export type EksObject = Record<string, unknown>;

/** The error that the API sends, by the name of its exception. */
export class EksError extends Error {
  constructor(
    readonly type: "ResourceNotFound" | "ResourceInUse" | "InvalidParameter" | "InvalidRequest",
    message: string,
  ) {
    super(message);
  }
}

/** What a new cluster reports as its API server. */
export interface ApiServerAddress {
  readonly url: string;
  readonly caPem: string;
}

/** For each collection in a path: the member's wrapper in replies, the field that names it, and the list's wrapper. */
const COLLECTIONS: Record<string, { one: string; key: string; many: string }> = {
  clusters: { one: "cluster", key: "name", many: "clusters" },
  "node-groups": { one: "nodegroup", key: "nodegroupName", many: "nodegroups" },
  addons: { one: "addon", key: "addonName", many: "addons" },
  "fargate-profiles": { one: "fargateProfile", key: "fargateProfileName", many: "fargateProfileNames" },
  "access-entries": { one: "accessEntry", key: "principalArn", many: "accessEntries" },
  "access-policies": { one: "associatedAccessPolicy", key: "policyArn", many: "associatedAccessPolicies" },
  "pod-identity-associations": { one: "association", key: "associationId", many: "associations" },
};

const minor = (version: unknown) => Number(String(version).split(".")[1]);

/**
 * EKS in memory, because moto's drops fields and lacks add-ons, access entries and Pod Identity. Everything is ready
 * at once. It refuses what EKS is documented to refuse, and what would hang there, such as nodes with no CNI.
 */
export class EksApi {
  /** Every change, in order, like `create addons vpc-cni` or `update-version node-groups general-…`. */
  readonly changes: string[] = [];
  /** Raising it publishes a newer AMI and newer add-ons. */
  publication = 1;
  endpoint: ApiServerAddress = { url: "https://127.0.0.1:1", caPem: "no API server" };

  /** By path, such as `clusters/staging/addons/coredns`, with each name URL-encoded. */
  private readonly objects = new Map<string, EksObject>();

  constructor(
    private readonly arnPrefix: string,
    private readonly ec2: Ec2,
  ) {}

  /** The members of a collection, such as `clusters/staging/addons`. They are live: a test may play the autoscaler. */
  list(collection: string): EksObject[] {
    return [...this.objects].filter(([path]) => path.slice(0, path.lastIndexOf("/")) === collection).map(([, o]) => o);
  }

  addonVersion(kubernetesVersion: unknown): string {
    return `v${String(kubernetesVersion)}.${this.publication}-eksbuild.1`;
  }

  async handle(method: string, url: URL, body: EksObject): Promise<EksObject> {
    const parts = url.pathname.split("/").slice(1).map(decodeURIComponent);
    const pathOf = (words: string[]) => words.map(encodeURIComponent).join("/");
    const last = parts.at(-1) ?? "";
    if (parts[0] === "addons") return this.supportedVersions(url.searchParams);
    if (parts[0] === "tags") return this.tag(last, body, url.searchParams.getAll("tagKeys"));
    if (parts[2] === "updates" && method === "GET") return { update: { id: last, status: "Successful" } };
    const cluster = parts.length > 1 ? this.get(pathOf(parts.slice(0, 2))) : body;

    if (parts.length % 2 === 0) {
      const [path, kind] = [pathOf(parts), parts.at(-2) ?? ""];
      const object = this.get(path);
      if (method !== "GET") this.changes.push(`${method === "POST" ? "update" : "delete"} ${kind} ${last}`);
      if (method === "POST") Object.assign(object, body);
      if (method === "DELETE") await this.delete(path, object);
      return { [COLLECTIONS[kind]!.one]: object };
    }
    const collection = COLLECTIONS[last];
    if (collection === undefined) {
      this.update(last, this.get(pathOf(parts.slice(0, -1))), body, cluster);
      this.changes.push(`${last === "updates" ? "update-version" : last} ${parts.at(-3)} ${parts.at(-2)}`);
      return { update: { id: randomUUID(), status: "InProgress" } };
    }
    if (method === "GET") {
      const members = this.list(pathOf(parts));
      return { [collection.many]: last === "access-policies" ? members : members.map((o) => o[collection.key]) };
    }
    const now = Math.floor(Date.now() / 1000);
    const times = { createdAt: now, modifiedAt: now, associatedAt: now };
    const object: EksObject = { status: "ACTIVE", clusterName: cluster.name, tags: {}, ...times, ...body };
    Object.assign(object, await this.created(last, body, cluster));
    const name = String(object[collection.key]);
    const path = pathOf([...parts, name]);
    if (this.objects.has(path)) throw new EksError("ResourceInUse", `${path} already exists`);
    const arnField = last === "clusters" ? "arn" : `${collection.one}Arn`;
    object[arnField] = `${this.arnPrefix}:${collection.one.toLowerCase()}/${last === "clusters" ? name : randomUUID()}`;
    this.objects.set(path, object);
    this.changes.push(`create ${last} ${name}`);
    return { [collection.one]: object };
  }

  private get(path: string): EksObject {
    const object = this.objects.get(path);
    if (object === undefined) throw new EksError("ResourceNotFound", `${path} does not exist`);
    return object;
  }

  /** The fields that EKS fills in. */
  private async created(kind: string, body: EksObject, cluster: EksObject): Promise<EksObject> {
    const base = `clusters/${String(cluster.name)}`;
    switch (kind) {
      case "clusters":
        return this.newCluster(body);
      case "node-groups":
        for (const addon of ["vpc-cni", "kube-proxy"]) {
          if (!this.objects.has(`${base}/addons/${addon}`)) refuse(`Nodes never become ready without ${addon}`);
        }
        checkScaling(body.scalingConfig);
        return {
          ...this.nodeVersion(body, cluster),
          launchTemplate: { name: "template", ...(body.launchTemplate as EksObject) },
          resources: { autoScalingGroups: [{ name: `eks-${String(body.nodegroupName)}` }] },
        };
      case "addons": {
        const isDeployment = body.addonName === "coredns" || body.addonName === "aws-ebs-csi-driver";
        const selfManaged = this.list(`${base}/access-entries`).filter(({ type }) => type === "EC2_LINUX");
        const hasNodes = [...this.list(`${base}/node-groups`), ...selfManaged].length > 0;
        if (isDeployment && !hasNodes) refuse("Degraded: no node to run on");
        return { addonVersion: this.addonVersion(cluster.version), ...this.addonFields(body, base) };
      }
      case "access-entries":
        return { username: body.username ?? `${String(body.principalArn)}/{{SessionName}}` };
      case "pod-identity-associations":
        return { associationId: `a-${randomUUID()}`, externalId: "external", disableSessionTags: false };
      default:
        return {};
    }
  }

  private async newCluster(body: EksObject): Promise<EksObject> {
    const vpc = body.resourcesVpcConfig as { subnetIds: string[] };
    const network = body.kubernetesNetworkConfig as EksObject;
    const group = await this.newSecurityGroup(`eks-cluster-sg-${String(body.name)}`, vpc.subnetIds[0] ?? "");
    return {
      endpoint: this.endpoint.url,
      certificateAuthority: { data: Buffer.from(this.endpoint.caPem).toString("base64") },
      identity: { oidc: { issuer: `https://oidc.eks.invalid/id/${String(body.name)}` } },
      platformVersion: "eks.1",
      resourcesVpcConfig: { publicAccessCidrs: [], ...vpc, vpcId: group.vpcId, clusterSecurityGroupId: group.id },
      kubernetesNetworkConfig: {
        ...network,
        ...(network.ipFamily === "ipv6" && { serviceIpv6Cidr: "fd12:3456:789a::/108" }),
        elasticLoadBalancing: { enabled: false },
      },
      // EKS does not report bootstrapClusterCreatorAdminPermissions, so the request is kept for tests to read.
      accessConfig: { authenticationMode: (body.accessConfig as EksObject).authenticationMode },
      request: body,
    };
  }

  private async newSecurityGroup(name: string, subnetId: string): Promise<{ id: string; vpcId: string }> {
    const [vpcId = ""] = xmlValues(await this.ec2({ Action: "DescribeSubnets", "SubnetId.1": subnetId }), "vpcId");
    const group = { Action: "CreateSecurityGroup", GroupName: name, GroupDescription: name, VpcId: vpcId };
    const [id = ""] = xmlValues(await this.ec2(group), "groupId");
    return { id, vpcId };
  }

  private nodeVersion(body: EksObject, cluster: EksObject): EksObject {
    const version = body.version ?? cluster.version;
    if (minor(version) > minor(cluster.version)) refuse("Nodes cannot be newer than the control plane");
    return { version, releaseVersion: body.releaseVersion ?? `${String(version)}.0-2025010${this.publication}` };
  }

  /** An add-on owns its Pod Identity associations, and reports only their ARNs. */
  private addonFields({ podIdentityAssociations: wanted, ...fields }: EksObject, base: string): EksObject {
    if (wanted === undefined) return fields;
    const podIdentityAssociations = (wanted as EksObject[]).map((association) => {
      const associationId = `a-${String(association.serviceAccount)}`;
      const object = { ...association, associationId, namespace: "kube-system", ownerArn: "addon" };
      this.objects.set(`${base}/pod-identity-associations/${associationId}`, object);
      return `${this.arnPrefix}:podidentityassociation/${base.split("/")[1]}/${associationId}`;
    });
    return { ...fields, podIdentityAssociations };
  }

  private update(action: string, object: EksObject, body: EksObject, cluster: EksObject): void {
    if (action === "updates") {
      if (minor(body.version) !== minor(object.version) + 1) refuse("Unsupported Kubernetes minor version update");
      object.version = body.version;
    } else if (action === "update-version") {
      const launchTemplate = { ...(object.launchTemplate as EksObject), ...(body.launchTemplate as EksObject) };
      Object.assign(object, this.nodeVersion(body, cluster), { launchTemplate });
    } else if (action === "update") {
      Object.assign(object, this.addonFields(body, `clusters/${String(cluster.name)}`));
    } else {
      const { labels, resourcesVpcConfig, scalingConfig, taints, ...plain } = body;
      if (taints !== undefined) refuse("The stand-in cannot change taints");
      if (scalingConfig !== undefined) object.scalingConfig = checkScaling(scalingConfig);
      if (resourcesVpcConfig !== undefined) Object.assign(object.resourcesVpcConfig as EksObject, resourcesVpcConfig);
      if (labels !== undefined) {
        const change = labels as { addOrUpdateLabels?: EksObject; removeLabels?: string[] };
        object.labels = edited(object.labels, change.addOrUpdateLabels, change.removeLabels);
      }
      Object.assign(object, plain);
    }
  }

  private async delete(path: string, object: EksObject): Promise<void> {
    if (object.deletionProtection === true) throw new EksError("InvalidRequest", "Deletion protection is on");
    if (this.list(`${path}/node-groups`).length > 0) throw new EksError("ResourceInUse", "It has node groups");
    for (const key of this.objects.keys()) if (key === path || key.startsWith(`${path}/`)) this.objects.delete(key);
    const GroupId = (object.resourcesVpcConfig as EksObject | undefined)?.clusterSecurityGroupId;
    if (typeof GroupId === "string") await this.ec2({ Action: "DeleteSecurityGroup", GroupId });
  }

  private tag(arn: string, body: EksObject, removed: string[]): EksObject {
    const object = [...this.objects.values()].find((candidate) => Object.values(candidate).includes(arn));
    if (object === undefined) throw new EksError("ResourceNotFound", `${arn} does not exist`);
    object.tags = edited(object.tags, body.tags, removed);
    return { tags: object.tags };
  }

  private supportedVersions(query: URLSearchParams): EksObject {
    const clusterVersion = query.get("kubernetesVersion");
    const compatibilities = [{ clusterVersion, defaultVersion: true }];
    const addonVersions = [{ addonVersion: this.addonVersion(clusterVersion), compatibilities }];
    return { addons: [{ addonName: query.get("addonName"), addonVersions }] };
  }
}

function refuse(message: string): never {
  throw new EksError("InvalidParameter", message);
}

function checkScaling(config: unknown): unknown {
  const { minSize, maxSize, desiredSize } = config as { minSize: number; maxSize: number; desiredSize: number };
  if (minSize > desiredSize) refuse(`Minimum capacity ${minSize} can't be greater than desired size ${desiredSize}`);
  if (desiredSize > maxSize) refuse(`Desired capacity ${desiredSize} can't be greater than max size ${maxSize}`);
  return config;
}

function edited(map: unknown, added: unknown, removed: readonly string[] = []): EksObject {
  const entries = Object.entries({ ...(map as EksObject), ...(added as EksObject) });
  return Object.fromEntries(entries.filter(([key]) => !removed.includes(key)));
}
