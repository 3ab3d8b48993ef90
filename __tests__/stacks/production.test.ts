import { define as defineBootstrap } from "../../stacks/environments/bootstrap";
import { account, backend, define, domain } from "../../stacks/environments/production";
import { awsRequirements } from "../support/aws";
import { type AwsSite, expectValid, startAwsSite, withoutNodesOrCharts } from "../support/aws/environment";
import { findingsInState, OPEN_EGRESS } from "../support/aws/scan";
import type { Project } from "../support/project";
import { describeWith, needs } from "../support/requirements";
import { TerraformCloud } from "../support/terraform-cloud";

const STACKS = ["production-cluster", "production-operators", "production-shop"];

describeWith(
  [...awsRequirements(), needs.controlPlane(), needs.programs("trivy", "openssl")],
  "production, in remote runs on a worker with no AWS CLI",
  () => {
    let site: AwsSite;
    let cloud: TerraformCloud;
    let project: Project;

    beforeAll(async () => {
      [site, cloud] = await Promise.all([startAwsSite(account), TerraformCloud.start()]);
      const { aws } = site;
      await aws.network.admit(cloud.port);
      // The stand-in's workers must be inside the network too.
      process.env.TERRAFORM_BINARY_NAME = aws.network.wrap("terraform");
      const env = { ...aws.env("keelson-apply"), GOGC: "400" };
      for (const name of STACKS) cloud.workspace(name, { remoteRuns: true, env, sharedWith: STACKS });

      project = aws.project(cloud.env);
      Object.assign(backend, { hostname: cloud.hostname, organization: cloud.organization });
      project.synth((app) => {
        defineBootstrap(app);
        define(app);
        withoutNodesOrCharts(app);
      });
      for (const name of ["bootstrap-production", "production-cluster", "production-operators"])
        await project.stack(name).apply();
    }, 1_200_000);
    afterAll(async () => {
      delete process.env.TERRAFORM_BINARY_NAME;
      await Promise.all([cloud.stop(), site.stop()]);
    });

    test("has a cluster with no public endpoint, and the platform's charts", async () => {
      expect(await site.plane.exists("configmap", "aws-load-balancer-controller", "kube-system")).toBe(true);
      expect(site.aws.eks.list("clusters")).toMatchObject([{ resourcesVpcConfig: { endpointPublicAccess: false } }]);
    });

    test("deploys the shop from a saved plan whose token has since expired, and keeps no token", async () => {
      const shop = project.stack("production-shop");
      expect(await shop.tryPlan()).toMatchObject({ status: 0 });
      await site.endpoint.expireTokens();
      await shop.apply({ args: ["plan"] });

      expect(await site.plane.get("ingress", "web", "shop")).toHaveProperty("spec.rules.0.host", `shop.${domain}`);
      const stored = [...cloud.workspace("production-shop").states, ...cloud.runs.map(({ planJson }) => planJson)];
      expect(stored.join()).toContain("kubernetes_deployment_v1");
      expect(stored.join()).not.toContain("k8s-aws-v1");
    }, 600_000);

    test("trusts plans and applies with separate roles", async () => {
      const subjects = async (role: string) =>
        JSON.stringify(await site.aws.rolePolicy(role)).match(/(repo|organization):[^"]+/g);
      const run = "organization:acme:project:Default Project:workspace:production-*:run_phase";
      expect(await subjects("keelson-apply")).toEqual([
        expect.stringMatching(/:environment:production$/),
        `${run}:apply`,
      ]);
      expect(await subjects("keelson-plan")).toEqual([
        expect.stringMatching(/:pull_request$/),
        expect.stringMatching(/:ref:refs\/heads\/main$/),
        `${run}:plan`,
      ]);
    });

    test("has only accepted findings in the cluster's stack", async () => {
      expect(await findingsInState(project, "production-cluster")).toEqual([OPEN_EGRESS]);
    });

    test.each(["bootstrap-production", ...STACKS])("%s passes terraform validate", (name) =>
      expectValid(project.stack(name)),
    );
  },
);
