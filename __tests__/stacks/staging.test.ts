import { define as defineBootstrap } from "../../stacks/environments/bootstrap";
import { account, define, domain } from "../../stacks/environments/staging";
import { awsRequirements, xmlValues } from "../support/aws";
import { type AwsSite, expectValid, startAwsSite, withoutNodesOrCharts } from "../support/aws/environment";
import { findingsInState, OPEN_EGRESS, PUBLIC_ENDPOINT } from "../support/aws/scan";
import type { Project } from "../support/project";
import { describeWith, needs } from "../support/requirements";

const BUCKET = `keelson-state-${account.id}-${account.region}`;

describeWith(
  [...awsRequirements(), needs.controlPlane(), needs.programs("trivy", "openssl")],
  "staging, from an empty account to the shop",
  () => {
    let site: AwsSite;
    let project: Project;

    async function valuesOf(release: string): Promise<unknown> {
      return JSON.parse((await site.plane.get("configmap", release, "kube-system")).data?.values ?? "");
    }

    beforeAll(async () => {
      site = await startAwsSite(account);
      project = site.aws.project({ ...site.aws.env("platform-admin"), PATH: site.endpoint.pathWithCli });
      project.synth((app) => {
        defineBootstrap(app);
        define(app);
        withoutNodesOrCharts(app);
      });
      for (const name of ["bootstrap-staging", "staging-cluster", "staging-operators"])
        await project.stack(name).apply();
    }, 1_200_000);
    afterAll(() => site.stop());

    test("deploys the shop from a plan whose token has since expired", async () => {
      const shop = project.stack("staging-shop");
      expect((await shop.tryPlan()).status).toBe(0);
      await site.endpoint.expireTokens();
      await shop.apply({ args: ["plan"] });
      const workloads = await site.plane.list("deployments,statefulsets", "shop");
      expect(workloads.map(({ metadata }) => metadata.name)).toEqual(["api", "web", "db"]);
    });

    test("serves it over HTTPS on its host name, and lets in only the load balancer's subnets", async () => {
      expect(await site.plane.get("ingress", "web", "shop")).toMatchObject({
        metadata: { annotations: { "alb.ingress.kubernetes.io/ssl-redirect": "443" } },
        spec: { ingressClassName: "alb", rules: [{ host: `shop.${domain}` }] },
      });
      const policies = JSON.stringify(await site.plane.list("networkpolicies", "shop"));
      expect(policies.match(/(?<="cidr":")[^"]+/g)).toEqual(["10.0.192.0/22", "10.0.196.0/22"]);

      const filter = { "Filter.1.Name": "tag:kubernetes.io/role/elb", "Filter.1.Value.1": "1" };
      const subnets = await site.aws.query("ec2", { Action: "DescribeSubnets", ...filter });
      expect(xmlValues(subnets, "cidrBlock").toSorted()).toEqual(["10.0.192.0/22", "10.0.196.0/22"]);
      expect(await valuesOf("aws-load-balancer-controller")).toMatchObject({
        vpcId: xmlValues(subnets, "vpcId")[0],
        ingressClassParams: {
          spec: {
            certificateArn: [expect.stringMatching(/^arn:aws:acm:eu-west-1:111111111111:certificate\//)],
            subnets: { ids: expect.arrayContaining(xmlValues(subnets, "subnetId")) },
          },
        },
      });
      expect(await valuesOf("external-dns")).toMatchObject({
        domainFilters: [domain],
        txtPrefix: "owner-%{record_type}.",
      });
    });

    test("gives each controller's service account its role, and has a default encrypted storage class", async () => {
      const associations = site.aws.eks.list("clusters/staging/pod-identity-associations");
      expect(associations.map(({ serviceAccount }) => String(serviceAccount)).toSorted()).toEqual([
        "aws-load-balancer-controller",
        "aws-node",
        "cluster-autoscaler",
        "ebs-csi-controller-sa",
        "external-dns",
      ]);
      expect(await valuesOf("cluster-autoscaler")).toMatchObject({
        rbac: { serviceAccount: { name: "cluster-autoscaler" } },
        image: { tag: expect.stringMatching(/^v1\.34\./) },
      });
      expect(await site.plane.get("storageclass", "gp3")).toMatchObject({
        metadata: { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
        parameters: { encrypted: "true" },
      });
    });

    test("keeps its state in the bootstrap's bucket, which is versioned and wants TLS", async () => {
      expect(JSON.parse(site.aws.bucketPolicies.get(BUCKET) ?? "").Statement).toMatchObject([
        { Effect: "Deny", Condition: { Bool: { "aws:SecureTransport": "false" } } },
      ]);
      expect(xmlValues(await site.aws.rest("s3", "GET", `/${BUCKET}?versioning`), "Status")).toEqual(["Enabled"]);
      expect(xmlValues(await site.aws.rest("s3", "GET", `/${BUCKET}?list-type=2`), "Key")).toEqual(
        ["cluster", "operators", "shop"].map((layer) => `staging-${layer}.tfstate`),
      );
    });

    test.each([
      ["bootstrap-staging", []],
      ["staging-cluster", [...PUBLIC_ENDPOINT, OPEN_EGRESS]],
      ["staging-operators", undefined],
      ["staging-shop", undefined],
    ])(
      "%s is valid, plans nothing more for the read-only role, and has only accepted findings",
      async (name, accepted) => {
        const stack = project.stack(name);
        await expectValid(stack);
        await stack.expectEmptyPlan({ env: site.aws.env("keelson-plan") });
        expect(accepted && (await findingsInState(project, name))).toEqual(accepted);
      },
    );

    test("refuses a deploy of the shop with another account's credentials", async () => {
      const result = await project
        .stack("staging-shop")
        .tryApply({ env: site.aws.env("platform-admin", "222222222222") });
      expect(result.status).toBe(1);
      expect(result.output).toMatch(/account ID not allowed: 222222222222/);
    });
  },
);
