import { AwsStack, EksCluster, ExistingVpc, Vpc } from "keelson/eks";
import { awsRequirements, AwsStandIn, xmlValues } from "../../support/aws";
import type { ProjectStack } from "../../support/project";
import { describeWith } from "../../support/requirements";

const account = { id: "123456789012", region: "eu-west-1" };
const common = { version: "1.34", admins: [`arn:aws:iam::${account.id}:role/admin`] };

describeWith(awsRequirements(), "clusters on IPv6 and in an existing VPC, with the real provider on a stand-in", () => {
  let aws: AwsStandIn;
  let stack: ProjectStack;
  const privateSubnets: Record<string, string> = {};
  const ec2 = (Action: string, parameters: Record<string, string> = {}) => aws.query("ec2", { Action, ...parameters });

  beforeAll(async () => {
    aws = await AwsStandIn.start(account.id, account.region);
    const [vpcId = ""] = xmlValues(await ec2("CreateVpc", { CidrBlock: "10.9.0.0/16" }), "vpcId");
    const zones = ["eu-west-1a", "eu-west-1b"];
    for (const [index, zone] of zones.entries()) {
      const subnet = await ec2("CreateSubnet", {
        VpcId: vpcId,
        AvailabilityZone: zone,
        CidrBlock: `10.9.${index}.0/24`,
      });
      privateSubnets[zone] = xmlValues(subnet, "subnetId")[0] ?? "";
    }
    const project = aws.project();
    project.synth((app) => {
      const scope = new AwsStack(app, "clusters", { account, backend: { kind: "local", directory: ".state" } });
      const six = new EksCluster(scope, "six", {
        ...common,
        vpc: new Vpc(scope, "dual", { zones, ipFamily: "ipv6" }),
        nodeGroups: {
          own: { instanceTypes: ["m7i.large"], size: 2, os: "bottlerocket", selfManaged: true, spot: true },
        },
      });
      const guest = new EksCluster(scope, "guest", {
        ...common,
        vpc: new ExistingVpc(scope, "shared", { vpcId, privateSubnets }),
        nodeGroups: { general: { instanceTypes: ["m7g.large"], size: 1, zones: ["eu-west-1b"] } },
      });
      for (const { name, cluster } of [six, guest])
        scope.addBlock(["output", name], { value: cluster.network.apiServer?.addresses });
    });
    stack = project.stack("clusters");
    await stack.apply();
  }, 900_000);
  afterAll(() => aws.stop());

  test("the IPv6 cluster's CNI has prefixes, and no way round its policies", () => {
    const cni = aws.eks.list("clusters/six/addons").find(({ addonName }) => addonName === "vpc-cni");
    expect(JSON.parse(String(cni?.configurationValues)).env).toEqual({
      ENABLE_PREFIX_DELEGATION: "true",
      ENABLE_V4_EGRESS: "false",
    });
  });

  test("each zone has a NAT gateway, which also carries NAT64", async () => {
    expect(xmlValues(await ec2("DescribeNatGateways"), "natGatewayId")).toHaveLength(2);
    const destinations = xmlValues(await ec2("DescribeRouteTables"), "destinationIpv6CidrBlock");
    expect(destinations.filter((cidr) => cidr === "64:ff9b::/96")).toHaveLength(2);
  });

  test("a self-managed Bottlerocket node is told the IPv6 address of DNS", async () => {
    const [id = ""] = xmlValues(
      await aws.query("autoscaling", { Action: "DescribeAutoScalingGroups" }),
      "LaunchTemplateId",
    );
    const [userData = ""] = xmlValues(
      await ec2("DescribeLaunchTemplateVersions", { LaunchTemplateId: id }),
      "userData",
    );
    expect(Buffer.from(userData, "base64").toString()).toContain('"cluster-dns-ip" = "fd12:3456:789a::a"\n');
  });

  test("the existing VPC's cluster uses the given subnets", () => {
    expect(aws.eks.list("clusters/guest/node-groups")).toMatchObject([
      { subnets: [privateSubnets["eu-west-1b"]], amiType: "AL2023_ARM_64_STANDARD" },
    ]);
  });

  test("each profile has the API server's Service address and subnets", async () => {
    const subnet = expect.stringMatching(/^[\da-f:]+\/64$/);
    expect(await stack.outputs()).toMatchObject({
      six: ["fd12:3456:789a::1/128", subnet, subnet],
      guest: ["172.20.0.1/32", "10.9.0.0/24", "10.9.1.0/24"],
    });
  });

  test("a second plan is empty", () => stack.expectEmptyPlan());
});
