import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { AwsStack, EksCluster, Vpc } from "keelson/eks";
import { GoogleStack, VmwareNodePool } from "keelson/gke-onprem";
import { PROJECT, REGION } from "../../constructs/gke-onprem/fixtures";
import { awsRequirements, AwsStandIn, xmlValues } from "../../support/aws";
import {
  type GoogleProjectUnderTest,
  isolatedGoogleProject,
  needsGoogleCloud,
} from "../../support/google-cloud/isolated";
import type { Project } from "../../support/project";
import { describeWith } from "../../support/requirements";
import { drift, expectClean, follow } from "./support";

describeWith(needsGoogleCloud(), "drift in GKE on-prem, with state in GCS", () => {
  const cluster = `${REGION}/vmwareClusters/main`;
  let site: GoogleProjectUnderTest;

  beforeAll(async () => {
    site = await isolatedGoogleProject({ [PROJECT.id]: PROJECT.number });
    site.google.gke.add(cluster);
    site.project.synth((app) => {
      const stack = new GoogleStack(app, "fleet", {
        backend: { kind: "gcs", bucket: "acme-state", prefix: "keelson" },
        project: PROJECT,
      });
      new VmwareNodePool(stack, "fixed", { parent: cluster, replicas: 2 });
      new VmwareNodePool(stack, "scaled", { parent: cluster, autoscaling: { minReplicas: 2, maxReplicas: 9 } });
      new VmwareNodePool(stack, "lost", { parent: cluster });
    });
    await site.project.stack("fleet").apply();
  });
  afterAll(() => site.stop());

  test("a resized and a deleted node pool are found, an autoscaled one is not, and a deploy mends them", async () => {
    const { google, project } = site;
    for (const pool of ["fixed", "scaled"])
      google.gke.edit(`${cluster}/vmwareNodePools/${pool}`, { config: { replicas: 7 } });
    google.gke.resources.delete(`${cluster}/vmwareNodePools/lost`);
    const { findings } = await drift(project);
    expect(findings).toMatchObject([
      {
        type: "changed",
        kind: "google_gkeonprem_vmware_node_pool",
        name: "fixed",
        fields: [{ path: "config[0].replicas", expected: 2, live: 7 }],
      },
      { type: "deleted", name: "lost" },
    ]);
    await follow(
      project,
      findings.map(({ remedy }) => remedy),
    );
    await expectClean(project);
  });
});

describeWith(awsRequirements(), "drift in EKS, with state in S3", () => {
  const account = { id: "123456789012", region: "eu-west-1" };
  let aws: AwsStandIn;
  let project: Project;

  beforeAll(async () => {
    aws = await AwsStandIn.start(account.id, account.region);
    await aws.createBucket("state");
    project = aws.project();
    project.synth((app) => {
      const stack = new AwsStack(app, "cluster", {
        account,
        backend: { kind: "s3", bucket: "state", region: account.region },
      });
      const instanceTypes = ["m7i.large"];
      new EksCluster(stack, "main", {
        version: "1.33",
        addonsVersion: "1.33",
        vpc: new Vpc(stack, "main-vpc", { zones: ["eu-west-1a", "eu-west-1b"], natGateways: "single" }),
        admins: [`arn:aws:iam::${account.id}:role/keelson-apply`],
        nodeGroups: { scaled: { instanceTypes, size: { min: 2, max: 6 } }, fixed: { instanceTypes, size: 2 } },
      });
    });
    await project.stack("cluster").apply();
  }, 900_000);
  afterAll(() => aws.stop());

  test("among a whole cluster's resources, only a resized group, an added rule and an added policy are found", async () => {
    for (const { nodegroupName, scalingConfig } of aws.eks.list("clusters/main/node-groups")) {
      Object.assign(
        scalingConfig ?? {},
        { desiredSize: 5 },
        String(nodegroupName).startsWith("fixed") && { maxSize: 5 },
      );
    }
    const groups = await aws.query("ec2", {
      Action: "DescribeSecurityGroups",
      "Filter.1.Name": "group-name",
      "Filter.1.Value.1": "*nodes*",
    });
    const [GroupId = ""] = xmlValues(groups, "groupId");
    const rule = { IpProtocol: "tcp", FromPort: "22", ToPort: "22", "IpRanges.1.CidrIp": "0.0.0.0/0" };
    const permission = Object.fromEntries(
      Object.entries(rule).map(([key, value]) => [`IpPermissions.1.${key}`, value]),
    );
    await aws.query("ec2", { Action: "AuthorizeSecurityGroupIngress", GroupId, ...permission });
    const [RoleName = ""] = xmlValues(await aws.query("iam", { Action: "ListRoles" }), "RoleName");
    const PolicyArn = "arn:aws:iam::aws:policy/AdministratorAccess";
    await aws.query("iam", { Action: "AttachRolePolicy", RoleName, PolicyArn });
    const writes = aws.s3Writes.length;

    const { findings } = await drift(project);
    expect(findings.map(({ kind, fields }) => [kind, ...fields.map(({ path }) => path)])).toEqual([
      ["aws_eks_node_group", "scaling_config[0].desired_size", "scaling_config[0].max_size"],
      ["aws_iam_role", `managed_policy_arns[${PolicyArn}]`],
      ["aws_security_group", "ingress[tcp 22-22 0.0.0.0/0]"],
    ]);
    const permissions = JSON.stringify([
      { IpProtocol: "tcp", FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: "0.0.0.0/0" }] },
    ]);
    expect(findings.flatMap(({ remedy }) => remedy.commands)).toEqual([
      "npx cdktf deploy cluster --skip-provider-lock",
      `aws iam detach-role-policy --role-name ${RoleName} --policy-arn ${PolicyArn}`,
      `aws ec2 revoke-security-group-ingress --group-id ${GroupId} --ip-permissions '${permissions}' --region eu-west-1`,
    ]);
    // Neither a lock nor a state.
    expect(aws.s3Writes).toHaveLength(writes);

    // The toolchain has no AWS CLI, so these are the requests that its commands stand for.
    await aws.query("iam", { Action: "DetachRolePolicy", RoleName, PolicyArn });
    await aws.query("ec2", { Action: "RevokeSecurityGroupIngress", GroupId, ...permission });
    await project.stack("cluster").apply();
    await expectClean(project);
  }, 900_000);
});
