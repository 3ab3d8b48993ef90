import type { App } from "cdktf";
import { AwsStack, EksCluster, type EksClusterProps, type NodeGroupProps, Vpc, WorkloadIdentity } from "keelson/eks";
import { parse } from "yaml";
import { awsRequirements, AwsStandIn, xmlValues } from "../../support/aws";
import { type Project, type ProjectStack } from "../../support/project";
import { describeWith } from "../../support/requirements";

const account = { id: "123456789012", region: "eu-west-1" };
const role = (name: string) => `arn:aws:iam::${account.id}:role/${name}`;
const HOME_PREFIX = "arn:aws:s3:::reports/${aws:PrincipalTag/team}/*";

const GROUPS = {
  general: { instanceTypes: ["m7i.large"], size: { min: 2, max: 6 }, labels: { team: "shop" } },
  fixed: { instanceTypes: ["m7i.large", "m6i.large"], size: 2, os: "bottlerocket", spot: true },
  gpu: { instanceTypes: ["g6.xlarge"], size: { min: 0, max: 4 }, version: "1.33", release: "1.33.5-20251103" },
  own: {
    instanceTypes: ["m7g.large"],
    size: { min: 1, max: 3 },
    selfManaged: true,
    labels: { pool: "arm" },
    taints: [{ key: "arm", value: "only" }],
  },
} satisfies Record<string, NodeGroupProps>;

const RESIZED = {
  general: { ...GROUPS.general, size: { min: 4, max: 8 } },
  fixed: { ...GROUPS.fixed, size: 3 },
  gpu: { ...GROUPS.gpu, diskSizeGib: 200 },
  own: { ...GROUPS.own, size: { min: 1, max: 5 } },
};

function define(app: App, changes: Partial<EksClusterProps> = {}): AwsStack {
  const backend = { kind: "s3", bucket: "state", region: account.region } as const;
  const stack = new AwsStack(app, "cluster", { account, backend, tags: { owner: "platform" } });
  const cluster = new EksCluster(stack, "main", {
    version: "1.33",
    addonsVersion: "1.33",
    vpc: new Vpc(stack, "main-vpc", {
      zones: ["eu-west-1a", "eu-west-1b"],
      podCidr: "100.64.0.0/16",
      natGateways: "single",
    }),
    admins: [role("keelson-apply")],
    access: [{ principal: role("team"), level: "edit", namespaces: ["shop"], groups: ["shop"] }],
    nodeGroups: GROUPS,
    fargateProfiles: { batch: { namespaces: ["batch"], withoutNetworkPolicy: true } },
    vpcCni: { prefixDelegation: true, warmPrefixTarget: 2 },
    repositories: ["web"],
    ...changes,
  });
  const statements = [{ actions: ["s3:GetObject"], resources: [HOME_PREFIX] }];
  new WorkloadIdentity(stack, "web", { cluster, namespace: "shop", statements });
  new WorkloadIdentity(stack, "legacy", { cluster, namespace: "shop", statements, kind: "irsa" });
  return stack;
}

describeWith(awsRequirements(), "an EKS cluster, with the real provider on a stand-in for AWS", () => {
  let aws: AwsStandIn;
  let project: Project;
  let stack: ProjectStack;

  const cluster = () => aws.eks.list("clusters")[0];
  const addon = (name: string) => aws.eks.list("clusters/main/addons").find(({ addonName }) => addonName === name);
  const group = (name: string) =>
    aws.eks.list("clusters/main/node-groups").find(({ nodegroupName }) => String(nodegroupName).startsWith(`${name}-`));
  const autoscale = (name: string, desiredSize: number) =>
    Object.assign(group(name)?.scalingConfig ?? {}, { desiredSize });
  const selfManaged = () => aws.query("autoscaling", { Action: "DescribeAutoScalingGroups" });
  const template = (id: unknown) =>
    aws.query("ec2", {
      Action: "DescribeLaunchTemplateVersions",
      LaunchTemplateId: String(id),
      "LaunchTemplateVersion.1": "$Latest",
    });
  const selfManagedTemplate = async () => template(xmlValues(await selfManaged(), "LaunchTemplateId")[0]);

  function expectInOrder(...waves: RegExp[]): void {
    const places = waves.map((wave) => aws.eks.changes.flatMap((change, at) => (wave.test(change) ? [at] : [])));
    for (const [index, wave] of places.entries()) {
      expect(wave).not.toEqual([]);
      expect(Math.min(...wave)).toBeGreaterThan(Math.max(-1, ...(places[index - 1] ?? [])));
    }
  }

  beforeAll(async () => {
    aws = await AwsStandIn.start(account.id, account.region);
    await aws.createBucket("state");
    project = aws.project();
    stack = project.stack("cluster");
    project.synth(define);
    await stack.apply();
  }, 900_000);
  afterAll(() => aws.stop());

  test("comes up in the order cluster, CNI and kube-proxy, nodes, CoreDNS and CSI", () => {
    expectInOrder(
      /create clusters/,
      /create addons (vpc-cni|kube-proxy|eks-pod-identity-agent)/,
      /create node-groups/,
      /create addons (coredns|aws-ebs-csi-driver)/,
    );
    expectInOrder(/create addons eks-pod-identity-agent/, /create addons vpc-cni/);
  });

  test("keeps its state in S3, under a lock", () => {
    expect(aws.s3Writes.at(0)).toBe("PUT /state/cluster.tfstate.tflock");
    expect(aws.s3Writes).toContain("PUT /state/cluster.tfstate");
    expect(aws.s3Writes.at(-1)).toBe("DELETE /state/cluster.tfstate.tflock");
  });

  test("is private, encrypted, audited and protected, and gives its creator nothing", () => {
    expect(cluster()?.request).toMatchObject({
      resourcesVpcConfig: { endpointPrivateAccess: true, endpointPublicAccess: false },
      encryptionConfig: [{ provider: { keyArn: expect.stringMatching(/^arn:aws:kms:/) } }],
      logging: {
        clusterLogging: expect.arrayContaining([{ enabled: true, types: expect.arrayContaining(["audit"]) }]),
      },
      deletionProtection: true,
      accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: false },
      bootstrapSelfManagedAddons: false,
    });
    const entries = aws.eks.list("clusters/main/access-entries").map(({ principalArn }) => principalArn);
    expect(entries.toSorted()).toEqual([role("keelson-apply"), role("main-self-managed-nodes"), role("team")]);
    expect(
      aws.eks.list(`clusters/main/access-entries/${encodeURIComponent(role("team"))}/access-policies`),
    ).toMatchObject([
      { policyArn: expect.stringMatching(/EditPolicy$/), accessScope: { type: "namespace", namespaces: ["shop"] } },
    ]);
  });

  test("enforces policies, and has an ENIConfig for each zone's pod subnet", async () => {
    const values = JSON.parse(String(addon("vpc-cni")?.configurationValues));
    expect(values).toMatchObject({
      enableNetworkPolicy: "true",
      env: { ENABLE_PREFIX_DELEGATION: "true", WARM_PREFIX_TARGET: "2", AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "true" },
    });
    const subnet = await aws.query("ec2", {
      Action: "DescribeSubnets",
      "SubnetId.1": values.eniConfig.subnets["eu-west-1b"].id,
    });
    expect(xmlValues(subnet, "availabilityZone")).toEqual(["eu-west-1b"]);
    expect(xmlValues(subnet, "cidrBlock")).toEqual(["100.64.32.0/19"]);
  });

  test("has nodes of the right image, with encrypted disks and IMDSv2 at one hop", async () => {
    expect(group("general")).toMatchObject({ amiType: "AL2023_x86_64_STANDARD", labels: { team: "shop" } });
    expect(group("gpu")).toMatchObject({ amiType: "AL2023_x86_64_NVIDIA", taints: [{ key: "nvidia.com/gpu" }] });
    expect(group("fixed")).toMatchObject({ amiType: "BOTTLEROCKET_x86_64", capacityType: "SPOT" });
    const bottlerocket = await template((group("fixed")?.launchTemplate as { id: string } | undefined)?.id);
    expect(xmlValues(bottlerocket, "encrypted")).toEqual(["true", "true"]);
    expect(xmlValues(bottlerocket, "httpTokens")).toEqual(["required"]);
    expect(xmlValues(bottlerocket, "httpPutResponseHopLimit")).toEqual(["1"]);
  });

  test("tells a self-managed node how to join", async () => {
    const [userData = ""] = xmlValues(await selfManagedTemplate(), "userData");
    const [, , document = ""] = Buffer.from(userData, "base64").toString().split("\n\n");
    expect(parse(document).spec).toMatchObject({
      cluster: { name: "main", apiServerEndpoint: cluster()?.endpoint, cidr: "172.20.0.0/16" },
      kubelet: {
        config: { maxPods: 110, registerWithTaints: [{ key: "arm", value: "only", effect: "NoSchedule" }] },
        flags: ["--node-labels=pool=arm"],
      },
    });
  });

  test("lets only one service account have a workload's role, and keeps IAM's own variables", async () => {
    expect(await aws.rolePolicy("main.shop.web", "keelson")).toHaveProperty("Statement.0.Resource", [HOME_PREFIX]);
    expect(aws.eks.list("clusters/main/pod-identity-associations")).toContainEqual(
      expect.objectContaining({ namespace: "shop", serviceAccount: "web", roleArn: role("main.shop.web") }),
    );
    const trust = await aws.rolePolicy("main.shop.legacy");
    expect(trust).toHaveProperty("Statement.0.Condition", {
      StringEquals: { "oidc.eks.invalid/id/main:aud": "sts.amazonaws.com" },
      StringLike: { "oidc.eks.invalid/id/main:sub": ["system:serviceaccount:shop:legacy"] },
    });
  });

  test("plans nothing for another role, after autoscaling, and after AWS publishes new images and add-ons", async () => {
    autoscale("general", 3);
    autoscale("gpu", 3);
    aws.eks.publication++;
    await stack.expectEmptyPlan({ env: aws.env("keelson-plan") });
  });

  test("refuses credentials of another account", async () => {
    const result = await stack.tryApply({ env: aws.env("admin", "999999999999") });
    expect(result.status).toBe(1);
    expect(result.output).toMatch(/account ID not allowed: 999999999999/);
  });

  test("refuses to move add-ons in the same deploy as the control plane", async () => {
    const nodeGroups = { general: GROUPS.general };
    project.synth((app) => define(app, { version: "1.34", addonsVersion: "1.34", nodeGroups }));
    expect((await stack.tryPlan()).output).toMatch(/Add-ons move last/);
  });

  describe("upgraded and resized", () => {
    const upgraded = { version: "1.34", nodeGroups: RESIZED, publicAccessCidrs: ["203.0.113.0/24"] };

    beforeAll(async () => {
      aws.eks.changes.length = 0;
      project.synth((app) => define(app, upgraded));
      await stack.apply();
    }, 900_000);

    test("moves the control plane, then the nodes, and no add-on", async () => {
      expectInOrder(/update-version clusters/, /update-version node-groups/);
      expect(group("general")).toMatchObject({ version: "1.34" });
      expect(xmlValues(await selfManagedTemplate(), "imageId")).toEqual(["ami-34000002"]);
      expect(aws.instanceRefreshes).toBe(1);
      expect(aws.eks.changes.filter((change) => change.includes("addons"))).toEqual([]);
    });

    test("raises a minimum above the live size, and resizes a fixed group", async () => {
      expect(group("general")?.scalingConfig).toEqual({ minSize: 4, desiredSize: 4, maxSize: 8 });
      expect(group("fixed")?.scalingConfig).toEqual({ minSize: 3, desiredSize: 3, maxSize: 3 });
      expect(xmlValues(await selfManaged(), "MaxSize")).toEqual(["5"]);
    });

    test("keeps a held group's release and live size when its disks change, and starts its successor first", () => {
      expectInOrder(/create node-groups gpu/, /delete node-groups gpu/);
      expect(group("gpu")).toMatchObject({ releaseVersion: "1.33.5-20251103", scalingConfig: { desiredSize: 3 } });
    });

    test("plans nothing more", () => stack.expectEmptyPlan());

    test("moves the add-ons when asked, and is destroyed once it is released", async () => {
      const { gpu: _, ...nodeGroups } = RESIZED;
      const last = { ...upgraded, nodeGroups, addonsVersion: "1.34", deletionProtection: false };
      project.synth((app) => define(app, last).releaseAllData());
      await stack.apply();
      expect(addon("kube-proxy")).toMatchObject({ addonVersion: "v1.34.2-eksbuild.1" });

      await stack.destroy();
      expect(cluster()).toBeUndefined();
      expect(await aws.query("ec2", { Action: "DescribeVpcs" })).not.toContain("main-vpc");
      expect(JSON.parse(await stack.state()).resources).toEqual([]);
    }, 900_000);
  });
});
