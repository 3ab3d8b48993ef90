import { Construct } from "constructs";
import fc from "fast-check";
import { IPv4 } from "ipaddr.js";
import { Deployment, KubernetesStack, Namespace, ServiceAccount } from "keelson";
import * as eks from "keelson/eks";
import { vpcCniValues } from "../../../constructs/eks/addons/vpc-cni";
import { amiTypeOf, imageFor, imageParameter } from "../../../constructs/eks/compute/node-image";
import { overlaps, planSubnets } from "../../../constructs/eks/network/address-plan";
import { Project } from "../../support/project";

const account = { id: "123456789012", region: "eu-west-1" };
const backend = { kind: "local", directory: ".state" } as const;
const general = { instanceTypes: ["m7i.large"], size: 2 };
const admin = `arn:aws:iam::${account.id}:role/admin`;

type Changes = Partial<Omit<eks.EksClusterProps, "vpc">> & { vpc?: Partial<eks.VpcProps> };
type Blocks = Record<string, Record<string, Record<string, unknown>>>;

function clusterIn(scope: Construct, { vpc, ...changes }: Changes = {}): eks.EksCluster {
  return new eks.EksCluster(scope, "main", {
    version: "1.34",
    vpc: new eks.Vpc(scope, "net", { zones: ["eu-west-1a", "eu-west-1b"], ...vpc }),
    admins: [admin],
    nodeGroups: { general },
    ...changes,
  });
}

function synth(changes: Changes, more?: (cluster: eks.EksCluster, stack: eks.AwsStack) => void): Project {
  const project = new Project({ files: { "server.ts": "console.log(1);" } });
  project.synth((app) => {
    const stack = new eks.AwsStack(app, "cluster", { account, backend });
    const cluster = clusterIn(stack, changes);
    more?.(cluster, stack);
  });
  return project;
}

const resourcesOf = (project: Project, stack: string) => project.stack(stack).json<{ resource: Blocks }>().resource;
const group = (changes: object): Changes => ({ nodeGroups: { general, other: { ...general, ...changes } } });

function appStack(cluster: eks.EksCluster, on: eks.EksCluster | eks.EksPlatform = cluster): Namespace {
  return new Namespace(new KubernetesStack(cluster.node.root as Construct, "app", { cluster: on, backend }), "shop");
}

describe("bad input is refused at synth", () => {
  test.each<[string, Changes, RegExp]>([
    ["Amazon Linux 2", group({ os: "al2" }), /nodeGroups\.other\] os is "al2"\. Amazon Linux 2 has no image for 1\.33/],
    ["no administrator", { admins: [] }, /admins is empty/],
    ["a session for a role", { admins: [`arn:aws:sts::${account.id}:assumed-role/a/b`] }, /not a session's/],
    ["one principal twice", { access: [{ principal: admin, level: "view" }] }, /given access twice/],
    ["no namespaces", { access: [{ principal: `${admin}2`, level: "edit", namespaces: [] }] }, /must be one or more/],
    ["a patch version", { version: "1.34.1" }, /version is "1\.34\.1"/],
    ["nodes ahead of the control plane", group({ version: "1.35" }), /ahead of the control plane/],
    ["nodes too far behind", group({ version: "1.30" }), /more than 3 behind/],
    ["add-ons ahead of nodes", { ...group({ version: "1.33" }), addonsVersion: "1.34" }, /ahead of a node group/],
    ["kube-proxy ahead", { addons: { "kube-proxy": { version: "v1.35.0-eksbuild.1" } } }, /ahead of the control/],
    ["a release of another version", group({ release: "1.33.5-20251103" }), /release of al2023 for 1\.34/],
    ["x86 and Arm in one group", group({ instanceTypes: ["m7i.large", "m7g.large"] }), /need different images/],
    ["x86 and Arm with no taint", group({ instanceTypes: ["m7g.large"] }), /mix x86 and Arm/],
    ["bounds upside down", group({ size: { min: 3, max: 2 } }), /size\.max is 2/],
    ["a label that the kubelet refuses", group({ labels: { "node-role.kubernetes.io/web": "" } }), /cannot join/],
    ["a zone with no subnet", group({ zones: ["eu-west-1c"] }), /Choose from the VPC's/],
    ["nowhere for CoreDNS", { nodeGroups: { gpu: { instanceTypes: ["g6.xlarge"], size: 1 } } }, /CoreDNS/],
    ["an empty public list, which AWS reads as everyone", { publicAccessCidrs: [] }, /publicAccessCidrs is empty/],
    ["a Service range inside the VPC", { serviceCidr: "10.0.128.0/20" }, /overlaps the VPC's/],
    ["one zone", { vpc: { zones: ["eu-west-1a"] } }, /two or more zones/],
    ["another region's zone", { vpc: { zones: ["eu-west-1a", "us-east-1b"] } }, /zones has "us-east-1b"/],
    ["host bits", { vpc: { cidr: "10.0.0.1/16" } }, /Did you mean "10\.0\.0\.0\/16"/],
    ["a target that is ignored", { vpcCni: { warmIpTarget: 5, warmEniTarget: 2 } }, /warmEniTarget is ignored/],
    ["a minimum that is also a cap", { vpcCni: { minimumIpTarget: 20 } }, /Set warmIpTarget too/],
    ["an MTU too small for IPv6", { vpc: { ipFamily: "ipv6" }, vpcCni: { mtu: 1000 } }, /from 1280 to 9001/],
    ["pod subnets on IPv6", { vpc: { ipFamily: "ipv6", podCidr: "100.64.0.0/16" } }, /do not work on IPv6/],
    [
      "more pods than addresses",
      { ...group({ selfManaged: true }), vpc: { podCidr: "100.64.0.0/16" } },
      /more pods than it has addresses/,
    ],
    [
      "Fargate, unless its lack of policies is accepted",
      { fargateProfiles: { jobs: { namespaces: ["jobs"] } as unknown as eks.FargateProfileProps } },
      /Fargate ignores NetworkPolicy/,
    ],
  ])("%s", (_, changes, message) => {
    expect(() => synth(changes)).toThrow(message);
  });

  test("a built image with no repository", () => {
    const build = (cluster: eks.EksCluster) =>
      void new Deployment(appStack(cluster), "web", { containers: [{ main: { path: "server.ts", name: "web" } }] });
    expect(() => synth({}, build)).toThrow(/The image "web" is built for this cluster\. Add it to repositories/);
    expect(
      JSON.stringify(
        synth({ repositories: ["web"] }, build)
          .stack("app")
          .json(),
      ),
    ).toContain("123456789012.dkr.ecr.eu-west-1.amazonaws.com/main/web:");
  });

  test("a pattern that would trust other people's repositories", () => {
    const github = { repository: "acme/*", environment: "production" };
    expect(() => synth({}, (_, stack) => void new eks.AwsBootstrap(stack, "account", { github }))).toThrow(
      /Give one repository/,
    );
  });
});

describe("a workload with an identity", () => {
  function egressOf(changes: Changes, kind?: "irsa"): unknown {
    const project = synth(changes, (cluster, stack) => {
      const identity = new eks.WorkloadIdentity(stack, "web", { cluster, namespace: "shop", kind });
      const shop = appStack(cluster);
      const serviceAccount = new ServiceAccount(shop, "web", { identity });
      new Deployment(shop, "web", { serviceAccount, containers: [{ image: "web:1" }] });
    });
    const { kubernetes_network_policy_v1: policies } = resourcesOf(project, "app");
    return JSON.stringify(policies)
      .match(/(?<="cidr":")[^"]+|(?<="port":"?)(?!53\b)\d+/g)
      ?.toSorted();
  }

  test("reaches the Pod Identity agent and nothing more", () => {
    expect(egressOf({})).toEqual(["169.254.170.23/32", "80"]);
    expect(egressOf({ vpc: { ipFamily: "ipv6" } })).toEqual(["80", "fd00:ec2::23/128"]);
  });

  test("with IRSA, reaches the subnets that hold only STS", () => {
    expect(new Set(egressOf({}, "irsa") as string[])).toEqual(new Set(["10.0.224.128/28", "10.0.224.144/28", "443"]));
  });
});

test("regrouping a cluster changes no address", () => {
  const nested = new Project();
  nested.synth((app) => clusterIn(new Construct(new eks.AwsStack(app, "cluster", { account, backend }), "group")));
  const addresses = (project: Project) =>
    Object.values(resourcesOf(project, "cluster")).map((type) => Object.keys(type));
  expect(addresses(nested)).toEqual(addresses(synth({})));
});

test("the cluster, its key, its logs and its images are guarded as data", () => {
  const { guardedData } = synth({ repositories: ["web"] })
    .stack("cluster")
    .json("keelson.json");
  expect(guardedData).toEqual([
    { key: "EcrRepository/main/web", addresses: ["aws_ecr_repository.main_web"] },
    {
      key: "EksCluster/main",
      addresses: ["aws_eks_cluster.main", "aws_cloudwatch_log_group.main", "aws_kms_key.main"],
    },
  ]);
});

test("the platform installs what the node groups need, and later stacks wait for it", () => {
  const gpu = { instanceTypes: ["g6.xlarge"], size: { min: 0, max: 2 } };
  const releasesWith = (changes: Changes) => {
    const project = synth(changes, (cluster) => {
      const operators = new KubernetesStack(cluster.node.root as Construct, "operators", { cluster, backend });
      const shop = appStack(cluster, new eks.EksPlatform(operators, "platform", { cluster }));
      expect(KubernetesStack.of(shop).dependsOn(operators)).toBe(true);
    });
    return Object.values(resourcesOf(project, "operators").helm_release ?? {}).map(({ name }) => name);
  };
  expect(releasesWith({})).toEqual(["aws-load-balancer-controller", "metrics-server"]);
  expect(releasesWith({ nodeGroups: { general, gpu } })).toEqual(
    expect.arrayContaining(["cluster-autoscaler", "nvidia-device-plugin"]),
  );
});

test("subnets lie inside the VPC, never overlap, and stay put when zones change", () => {
  const zones = fc.shuffledSubarray(
    [..."abcdef"].map((letter) => `eu-west-1${letter}`),
    { minLength: 2 },
  );
  const property = fc.property(zones, fc.nat(255), fc.integer({ min: 16, max: 20 }), (chosen, octet, bits) => {
    const cidr = `172.${octet}.0.0/${bits}`;
    const subnets = planSubnets("eu-west-1", chosen, cidr);
    expect(subnets.filter((subnet) => !IPv4.parseCIDR(subnet.cidr)[0].match(IPv4.parseCIDR(cidr)))).toEqual([]);
    const clash = (a: (typeof subnets)[number]) =>
      subnets.some((b) => a !== b && (overlaps(a.cidr, b.cidr) || a.ipv6Index === b.ipv6Index));
    expect(subnets.filter(clash)).toEqual([]);
    expect(subnets).toEqual(expect.arrayContaining(planSubnets("eu-west-1", chosen.slice(0, 2), cidr)));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test.each([
  ["al2023", "c7gn.xlarge", "AL2023_ARM_64_STANDARD", "amazon-linux-2023/arm64/standard/recommended"],
  ["al2023", "m7i-flex.large", "AL2023_x86_64_STANDARD", "amazon-linux-2023/x86_64/standard/recommended"],
  ["al2023", "g5g.xlarge", "AL2023_ARM_64_NVIDIA", "amazon-linux-2023/arm64/nvidia/recommended"],
  ["bottlerocket", "p5.48xlarge", "BOTTLEROCKET_x86_64_NVIDIA", "aws-k8s-1.34-nvidia/x86_64/latest"],
  ["bottlerocket", "im4gn.large", "BOTTLEROCKET_ARM_64", "aws-k8s-1.34/arm64/latest"],
])("%s on %s is %s", (os, instanceType, amiType, parameter) => {
  const image = imageFor(os, [instanceType]);
  expect(amiTypeOf(image)).toBe(amiType);
  expect(imageParameter(image, "1.34")).toContain(`/${parameter}/image_id`);
});

test("each setting of the CNI reaches the variable that it documents, zero and false included", () => {
  const settings = { warmIpTarget: 0, podEnis: true, externalSnat: false, mtu: 1500, policyEventLogs: true };
  const context = { ipv6: false, region: "eu-west-1", podSubnetIds: {}, nodeSecurityGroupId: "sg-1" };
  expect(vpcCniValues({ ...settings, logLevel: "warn", pluginLogLevel: "error" }, context)).toEqual({
    enableNetworkPolicy: "true",
    nodeAgent: { enablePolicyEventLogs: "true" },
    env: {
      WARM_IP_TARGET: "0",
      ENABLE_POD_ENI: "true",
      POD_SECURITY_GROUP_ENFORCING_MODE: "standard",
      AWS_VPC_K8S_CNI_EXTERNALSNAT: "false",
      AWS_VPC_ENI_MTU: "1500",
      AWS_VPC_K8S_CNI_LOGLEVEL: "WARN",
      AWS_VPC_K8S_PLUGIN_LOG_LEVEL: "ERROR",
    },
  });
});
